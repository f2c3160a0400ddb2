"""Write a file so that a reader sees all of it or none."""

import json
import secrets
from pathlib import Path


def write_json(path: Path, document: object) -> None:
    """Replace `path` with `document` as strict JSON."""
    text = json.dumps(document, indent=2, allow_nan=False) + "\n"
    partial = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
