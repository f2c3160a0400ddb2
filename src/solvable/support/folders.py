"""Find, walk and hash folders, within stated limits."""

import contextlib
import hashlib
import os
import stat
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from solvable.errors import UsageError

MAX_DEPTH = 32
MAX_ENTRIES = 100_000
MAX_BYTES = 4 << 30
_KERNEL_FOLDERS = (Path("/dev"), Path("/proc"), Path("/sys"))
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


def files_reached(roots: Iterable[Path], enters: Callable[[Path], bool]) -> Iterator[Path]:
    """Every file among or under `roots`, through links too, in the folders that it `enters`."""
    seen: set[tuple[int, int]] = set()
    for root in roots:
        if os.path.isfile(root):
            yield root
        for parent, folders, names in os.walk(root, followlinks=True):
            status = os.stat(parent)
            if (status.st_dev, status.st_ino) in seen:
                folders.clear()
                continue
            seen.add((status.st_dev, status.st_ino))
            is_deep = len(Path(parent).parts) - len(root.parts) > MAX_DEPTH
            folders[:] = [name for name in folders if not is_deep and enters(Path(parent, name))]
            yield from (Path(parent, name) for name in names)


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


def linked_fingerprints(folder: Path) -> list[str]:
    """Of what the links in `folder` lead to outside it, and so on from there.

    A link that is meant for a container may lead nowhere here, or to nothing that can be read.
    """
    found, covered = [], [Path(os.path.realpath(folder))]
    for root in covered:
        for link in filter(Path.is_symlink, walk(root, follow_links=False)):
            target = Path(os.path.realpath(link))
            if any(target.is_relative_to(known) for known in (*covered, *_KERNEL_FOLDERS)):
                continue
            with contextlib.suppress(OSError, UsageError):
                if target.is_dir():
                    found.append(fingerprint(target))
                    covered.append(target)
                elif target.is_file():
                    with target.open("rb") as file:
                        found.append(hashlib.file_digest(file, "sha256").hexdigest())
    return found


def repository_root() -> Path:
    """Where our tasks, images and toolchains are: in an installed wheel, or the checkout."""
    package = Path(__file__).resolve().parent.parent
    packaged = package / "data"
    return packaged if packaged.is_dir() else package.parent.parent
