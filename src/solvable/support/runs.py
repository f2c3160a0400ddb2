"""The folders that runs leave: runs/TASK/DATE-TIME-ID."""

import contextlib
import fcntl
import json
import os
import re
import secrets
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from solvable.errors import UsageError, full_disk, is_full_disk
from solvable.support.folders import make_runs_folder

NOT_RUN_SUFFIX = ".not-run.json"  # Of the files beside them that say why there was no run.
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
    """Newest first, by what each run wrote down: copying a folder changes its files' times."""
    folders = [
        path
        for path in (runs_dir / task_name).glob("*")
        if is_run_name(path.name) and path.is_dir() and not path.is_symlink()
    ]

    def last_used_s(folder: Path) -> float:
        told = read_record(folder / "batch.json").get("updated_at")
        return time_of_run_s(told, folder) or 0

    return sorted(folders, key=lambda path: (last_used_s(path), path.stat().st_mtime), reverse=True)


def is_run_name(name: str) -> bool:
    return bool(_STAMP.fullmatch(name))


def now() -> str:
    return time_text(time.time())


def time_text(since_1970_s: float) -> str:
    """As our files give a time; empty for one that no calendar holds."""
    try:
        return datetime.fromtimestamp(since_1970_s, UTC).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        return ""


def time_of_run_s(told: object, *paths: Path) -> float | None:
    """Since 1970: the time `told`, or else the local one in the name of a run among `paths`."""
    stamps = (
        part[:15].replace("-", "T") for path in paths for part in path.parts if is_run_name(part)
    )
    for text in (told, *stamps):
        with contextlib.suppress(ValueError, OverflowError):
            return datetime.fromisoformat(str(text)).timestamp()
    return None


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
