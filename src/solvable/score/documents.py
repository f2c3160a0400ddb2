"""Read other programs' JSON, trusting no field to be there or to have its type."""

import codecs
import json
import os
import stat
from typing import Any

from pydantic_core import from_json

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
        descriptor = os.open(path, os.O_RDONLY)  # Half the system calls of a file object.
        try:
            content = os.read(descriptor, status.st_size)
            while len(content) < status.st_size and (more := os.read(descriptor, 1 << 20)):
                content += more
        finally:
            os.close(descriptor)
    except OSError as error:
        raise ValueError(f"cannot be read: {error.strerror}") from error
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        content = content.decode("utf-16", errors="replace").encode()
    if not content or content.isspace():
        raise ValueError("is empty")
    try:
        document = from_json(content.removeprefix(codecs.BOM_UTF8))
    except ValueError:
        document = _read_leniently(content)
    if not isinstance(document, dict):
        raise ValueError("holds no JSON object")
    return document


def _read_leniently(content: bytes) -> object:
    """Terminal output in a trajectory can hold bad bytes and half a surrogate pair."""
    try:
        return json.loads(content.decode("utf-8-sig", errors="replace"))
    except RecursionError:
        raise ValueError("is nested too deep") from None
    except ValueError as error:
        raise ValueError(f"is not valid JSON: {error}") from error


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
