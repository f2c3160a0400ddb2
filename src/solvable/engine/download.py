"""Unpack an archive from a container as plain files, trusting nothing in it."""

import contextlib
import os
import posixpath
import shutil
import stat
import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO

from solvable.support.folders import MAX_DEPTH

_MAX_PATH_BYTES = 1024
_MAX_LINK_HOPS = 8


class DownloadRefusedError(Exception):
    """The container's files break a rule. The message names the file and the rule."""


class MissingPathError(DownloadRefusedError):
    """There is nothing at the path in the container."""


@dataclass
class Allowance:
    """The size that one or more downloads may take between them."""

    limit_mb: float
    limit_entries: int = 20_000
    used_bytes: int = 0
    used_entries: int = 0

    def take(self, path: PurePosixPath, size_bytes: int) -> None:
        self.used_bytes += size_bytes
        self.used_entries += 1
        if self.used_bytes > self.limit_mb * 2**20:
            raise DownloadRefusedError(f"{path} brings the size over {self.limit_mb:g} MB")
        if self.used_entries > self.limit_entries:
            raise DownloadRefusedError(f"{path} brings the count over {self.limit_entries} files")


def unpack(
    stream: IO[bytes],
    source: PurePosixPath,
    target: Path,
    allowance: Allowance,
    *,
    strict: bool,
    exclude: Sequence[str] = (),
    verbatim: bool = False,
) -> dict[str, str]:
    """Write the archive of `source` to `target`.

    A link to a file within `source` becomes a copy. Other links and special files are refused,
    or left out unless `strict`. Returns the targets of the links left out, by path.
    `exclude` holds patterns as tar takes them. Times are kept.

    With `verbatim`, permissions are kept too, and every symbolic link is left out and returned
    as it was written.
    """
    files: dict[PurePosixPath, Path] = {}
    links: dict[PurePosixPath, PurePosixPath] = {}
    left_out: dict[str, str] = {}
    times_s: dict[Path, float] = {}
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for entry in archive:
            path = _container_path(source, entry.name)
            if _is_excluded(path.relative_to(source), exclude):
                continue
            local = target / path.relative_to(source)
            allowance.take(path, entry.size)
            if entry.isdir():
                local.mkdir(parents=True, exist_ok=True)
                times_s[local] = entry.mtime
            elif entry.isreg() and (content := archive.extractfile(entry)):
                local.parent.mkdir(parents=True, exist_ok=True)
                with local.open("wb") as file:
                    shutil.copyfileobj(content, file)
                plain_mode = 0o755 if entry.mode & stat.S_IXUSR else 0o644
                local.chmod(entry.mode & 0o755 | 0o600 if verbatim else plain_mode)
                files[path], times_s[local] = local, entry.mtime
            elif entry.issym() and verbatim:
                left_out[str(path)] = entry.linkname
            elif entry.issym():
                links[path] = PurePosixPath(posixpath.normpath(path.parent / entry.linkname))
            elif entry.islnk():
                links[path] = _container_path(source, entry.linkname)
            elif strict:
                raise DownloadRefusedError(f"{path} is a pipe or a device, not a plain file")
    for path, destination in links.items():
        for _ in range(_MAX_LINK_HOPS):
            destination = links.get(destination, destination)
        if original := files.get(destination):
            allowance.take(path, original.stat().st_size)
            shutil.copy(original, target / path.relative_to(source))
            times_s[target / path.relative_to(source)] = times_s[original]
        elif strict:
            raise DownloadRefusedError(
                f"{path} links to {destination}, which is not a file within {source}"
            )
        elif not verbatim:
            left_out[str(path)] = str(links[path])
    for local, time_s in times_s.items():  # Last, since a new file changes its folder's time.
        with contextlib.suppress(OverflowError):
            os.utime(local, (time_s, time_s))
    return left_out


def _is_excluded(path: PurePosixPath, patterns: Sequence[str]) -> bool:
    return any(
        fnmatchcase(f"/{path}/", f"*/{pattern.removeprefix('./').strip('/')}/*")
        for pattern in patterns
    )


def _container_path(source: PurePosixPath, entry_name: str) -> PurePosixPath:
    # Engines name entries from the last component of the path that was asked for.
    parts = PurePosixPath(entry_name.lstrip("/")).parts[1:]
    if ".." in parts:
        raise DownloadRefusedError(f"{entry_name} leads out of {source}")
    if len(parts) > MAX_DEPTH or len(entry_name.encode(errors="replace")) > _MAX_PATH_BYTES:
        raise DownloadRefusedError(
            f"{source} has a path over {MAX_DEPTH} levels or {_MAX_PATH_BYTES} bytes"
        )
    return source.joinpath(*parts)
