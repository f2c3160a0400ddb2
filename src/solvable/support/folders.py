"""Find, walk and hash folders, within stated limits."""

import hashlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from solvable.errors import UsageError

MAX_DEPTH = 32
MAX_ENTRIES = 100_000
MAX_BYTES = 4 << 30
_RUNS_MARK = ".solvable-runs"
_CACHES = frozenset(
    {"__pycache__", ".DS_Store", ".hypothesis", ".mypy_cache", ".pytest_cache", ".ruff_cache"}
)


def make_runs_folder(folder: Path) -> None:
    """Marked, since the current folder may also be the task, the solution or the data."""
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        return  # It may be the user's own, which must not be hidden.
    (folder / _RUNS_MARK).touch()


def is_runs_folder(path: Path) -> bool:
    return os.path.exists(path / _RUNS_MARK)


def walk(folder: Path, *, follow_links: bool) -> list[Path]:
    """Everything under `folder` but tools' caches and our own runs, sorted, parents first."""
    paths: list[Path] = []
    size_bytes = 0
    try:
        for path, status in _descend(folder, follow_links, (folder.stat(),)):
            paths.append(path)
            size_bytes += status.st_size
            if len(paths) > MAX_ENTRIES or size_bytes > MAX_BYTES:
                raise UsageError(
                    f"{folder}: holds over {MAX_ENTRIES} files or {MAX_BYTES >> 30} GB; "
                    "leave out what is not needed"
                )
    except OSError as error:
        raise UsageError(f"{error.filename}: cannot be read: {error.strerror}") from error
    return paths


def _descend(
    folder: Path, follow_links: bool, ancestors: tuple[os.stat_result, ...]
) -> Iterator[tuple[Path, os.stat_result]]:
    if len(ancestors) - 1 > MAX_DEPTH:
        raise UsageError(f"{folder}: nested over {MAX_DEPTH} folders deep; flatten it")
    for path in sorted(folder.iterdir()):
        if path.name in _CACHES or is_runs_folder(path):
            continue
        if follow_links and path.is_symlink() and not path.exists():
            raise UsageError(f"{path}: links to {path.readlink()}, which is missing; remove it")
        status = path.stat(follow_symlinks=follow_links)
        if stat.S_IFMT(status.st_mode) not in (stat.S_IFDIR, stat.S_IFREG, stat.S_IFLNK):
            raise UsageError(f"{path}: is a pipe, socket or device; remove it")
        if any(os.path.samestat(status, ancestor) for ancestor in ancestors):
            raise UsageError(f"{path}: links to a folder that holds it; remove the link")
        yield path, status
        if stat.S_ISDIR(status.st_mode):
            yield from _descend(path, follow_links, (*ancestors, status))


def fingerprint(folder: Path, *, follow_links: bool = False) -> str:
    """A hash of names, contents and run bits; not of dates, owners or where the folder is."""
    digest = hashlib.sha256()
    for path in walk(folder, follow_links=follow_links):
        digest.update(os.fsencode(path.relative_to(folder)) + b"\0")
        if path.is_symlink() and not follow_links:
            digest.update(b"l" + os.fsencode(path.readlink()) + b"\0")
        elif path.is_file():
            digest.update(b"x" if path.stat().st_mode & stat.S_IXUSR else b"f")
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def repository_root() -> Path:
    """Where our tasks, images and toolchains are: in an installed wheel, or the checkout."""
    package = Path(__file__).resolve().parent.parent
    packaged = package / "data"
    return packaged if packaged.is_dir() else package.parent.parent
