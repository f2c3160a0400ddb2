"""The folders that runs leave: runs/TASK/DATE-TIME-ID."""

import contextlib
import fcntl
import json
import os
import re
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from solvable.errors import UsageError, full_disk, is_full_disk
from solvable.support.folders import make_runs_folder

_STAMP = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")


@contextlib.contextmanager
def new_run_folder(runs_dir: Path, task_name: str) -> Iterator[Path]:
    folder = runs_dir / task_name / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
    try:
        make_runs_folder(runs_dir)
        folder.mkdir(parents=True)
    except OSError as error:
        if is_full_disk(error):
            raise full_disk(folder) from error
        raise UsageError(
            f"cannot make {folder}: {error.strerror}; run from a folder that you can write to"
        ) from error
    with held(folder):
        yield folder


def run_folders(runs_dir: Path, task_name: str) -> list[Path]:
    """Newest first."""
    folders = [
        path
        for path in (runs_dir / task_name).glob("*")
        if _STAMP.fullmatch(path.name) and path.is_dir() and not path.is_symlink()
    ]
    return sorted(folders, key=lambda path: (path.name[:15], path.stat().st_mtime), reverse=True)


@contextlib.contextmanager
def held(folder: Path, how: int = fcntl.LOCK_SH) -> Iterator[None]:
    """Mark a folder as in use. The kernel ends the mark with the process."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def is_held(folder: Path) -> bool:
    try:
        with held(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
            return False
    except BlockingIOError:
        return True


def read_record(path: Path) -> dict[str, Any]:
    """One of our JSON files; empty if it is missing or damaged."""
    try:
        document = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}
