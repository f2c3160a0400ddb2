"""Name containers and scratch folders after their process, so that orphans can be told apart."""

import contextlib
import functools
import hashlib
import os
import re
import secrets
import shutil
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path


@functools.cache
def name_prefix() -> str:
    """Shared by the runs whose process ids we can look up: one host, one pid namespace."""
    namespace = Path("/proc/self/ns/pid")
    scope = f"{socket.gethostname()} {namespace.readlink() if namespace.exists() else ''}"
    return f"solvable-{hashlib.sha256(scope.encode()).hexdigest()[:8]}-"


def new_name() -> str:
    return f"{name_prefix()}{os.getpid()}-{secrets.token_hex(4)}"


def _parse(name: str) -> re.Match[str] | None:
    return re.fullmatch(
        rf"(?P<own>{name_prefix()}(?P<pid>\d{{1,9}})-[0-9a-f]{{8}})(?P<part>[-_].+)?", name
    )


def stack_of(name: str) -> str | None:
    """A stack has a `new_name`, and its parts add to that."""
    match = _parse(name)
    return match["own"] if match and match["part"] else None


def is_orphan(name: str) -> bool:
    """Whether `name` came from `new_name` in a process that has ended."""
    match = _parse(name)
    if not match:
        return False
    try:
        os.kill(int(match["pid"]), 0)
    except ProcessLookupError:
        return True
    except PermissionError:
        pass  # Alive, and another user's.
    return False


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private temporary folder. Making one removes those that killed runs left."""
    parent = Path(tempfile.gettempdir())
    for leftover in parent.glob(f"{name_prefix()}*"):
        if is_orphan(leftover.name):
            shutil.rmtree(leftover, ignore_errors=True)
    folder = parent / new_name()
    try:
        folder.mkdir(0o700)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def cache_folder(name: str) -> Path:
    """A folder of this user's that outlasts the run."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "solvable" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
