"""Read other programs' JSON, trusting no field to be there or to have its type."""

import json
import os
import stat
from typing import Any

MAX_BYTES = 256 << 20
Table = dict[str, Any]


def read_json(path: str) -> Table:
    """Raises ValueError with the reason."""
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise ValueError("is no plain file")
        if status.st_size > MAX_BYTES:
            raise ValueError(f"is over {MAX_BYTES >> 20} MB")
        with open(path, "rb", buffering=0) as file:
            content = file.readall()
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from error
    # Terminal output in a trajectory can hold bad bytes.
    source = content.decode(json.detect_encoding(content), errors="replace")
    if not source or source.isspace():
        raise ValueError("is empty")
    try:
        document = json.loads(source)
    except RecursionError:
        raise ValueError("is nested too deep") from None
    except ValueError as error:
        raise ValueError(f"is not valid JSON: {error}") from error
    if not isinstance(document, dict):
        raise ValueError("holds no JSON object")
    return document


def table(document: object, *keys: str) -> Table:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document if isinstance(document, dict) else {}


def tables(document: Table, key: str) -> list[Table]:
    items = document.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def text(document: Table, key: str) -> str:
    value = document.get(key)
    return value.strip() if isinstance(value, str) else ""
