"""Read the folder that a user gave as `DATA=`."""

import os
import sys
from collections.abc import Callable
from pathlib import Path


class DataError(Exception):
    """Lists each problem with its file, its place and its fix."""


def data_label(folder: Path) -> str:
    """The folder as its user named it, since the container has it elsewhere."""
    return os.environ.get("SOLVABLE_DATA_LABEL", str(folder)).rstrip("/")


def data_files(folder: Path, *suffixes: str) -> list[Path]:
    """Those directly in it with one of these suffixes in any letter case, but for hidden ones."""
    paths = [it for it in sorted(folder.iterdir()) if it.is_file() and not it.name.startswith(".")]
    return [path for path in paths if path.suffix.lower() in suffixes]


def read_data_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line_number = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(f"line {line_number} is not UTF-8; save the file as UTF-8") from None
    if "\0" in text:
        raise DataError("holds NUL bytes; save the file as UTF-8")
    return text


def run_data_check(check: Callable[[Path], object]) -> int:
    """The exit code of a `check_data` hook. `check` raises DataError to refuse the folder."""
    try:
        check(Path(os.environ["SOLVABLE_DATA"]))
    except DataError as refusal:
        print(refusal, file=sys.stderr)
        return 2
    return 0
