"""Write a file so that a reader sees all of it or none.

The kit has a writer of its own, since an edit to the kit changes every task's fingerprint.
"""

import json
import secrets
from pathlib import Path


def write_json(path: Path, document: object) -> None:
    write_text(path, json_text(document))


def json_text(document: object) -> str:
    """Strict JSON, as all our files have it."""
    return json.dumps(document, indent=2, allow_nan=False) + "\n"


def write_text(path: Path, text: str) -> None:
    """Replace `path`, keeping its permissions and the line ends of `text`."""
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        partial.write_bytes(text.encode(errors="backslashreplace"))
        if path.is_file():
            partial.chmod(path.stat().st_mode & 0o777)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
