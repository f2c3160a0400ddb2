"""Pack host folders into the archive that an engine copies into a container."""

import stat
import tarfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

from solvable.errors import UsageError
from solvable.support.folders import walk


@dataclass(frozen=True)
class Upload:
    """`source` at `target`, owned by root. No source makes an empty folder.

    With no `folder_mode`, a folder that is there keeps its owner and mode. `verbatim` is for
    what came out of a container: all of it goes, whatever its size, with its modes and times, and
    it belongs to `owner`. `links` are made too, from paths in the container to their targets.
    """

    source: Path | None
    target: str
    folder_mode: int | None = 0o755
    follow_links: bool = False
    verbatim: bool = False
    owner: tuple[int, int] = (0, 0)
    links: Mapping[str, str] = field(default_factory=dict)


def pack(uploads: Iterable[Upload], file: IO[bytes]) -> None:
    with tarfile.open(fileobj=file, mode="w") as archive:
        for upload in uploads:
            target = PurePosixPath(upload.target).relative_to("/")
            source = upload.source
            if source and upload.verbatim:
                _add_verbatim(archive, source, target, upload)
                continue
            if source and not source.is_dir():
                _add(archive, source, target, follow_links=True)
                continue
            if upload.folder_mode is not None:
                _add_folder(archive, target, upload.folder_mode)
            if source:
                for path in walk(source, follow_links=upload.follow_links):
                    _add(archive, path, target / path.relative_to(source), upload.follow_links)


def _add_verbatim(
    archive: tarfile.TarFile, source: Path, target: PurePosixPath, upload: Upload
) -> None:
    def owned(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        (entry.uid, entry.gid), entry.uname, entry.gname = upload.owner, "", ""
        entry.mtime = int(entry.mtime)
        if entry.isdir():
            entry.mode = (entry.name == str(target) and upload.folder_mode) or 0o755
        return entry

    archive.add(source, str(target), filter=owned)
    for path, destination in upload.links.items():
        link = tarfile.TarInfo(path.lstrip("/"))
        link.type, link.linkname, link.mode = tarfile.SYMTYPE, destination, 0o777
        archive.addfile(owned(link))


def _add_folder(archive: tarfile.TarFile, name: PurePosixPath, mode: int) -> None:
    entry = tarfile.TarInfo(str(name))
    entry.type, entry.mode = tarfile.DIRTYPE, mode
    archive.addfile(entry)


def _add(archive: tarfile.TarFile, path: Path, name: PurePosixPath, follow_links: bool) -> None:
    status = path.stat(follow_symlinks=follow_links)
    entry = tarfile.TarInfo(str(name))
    entry.mtime = int(status.st_mtime)
    if stat.S_ISDIR(status.st_mode):
        _add_folder(archive, name, 0o755)
    elif stat.S_ISLNK(status.st_mode):
        entry.type, entry.linkname = tarfile.SYMTYPE, str(path.readlink())
        archive.addfile(entry)
    else:
        try:
            content = path.open("rb")
        except OSError as error:
            raise UsageError(f"{path}: cannot be read: {error.strerror}") from error
        with content:
            runs = status.st_mode & stat.S_IXUSR or path.suffix == ".sh" or content.read(2) == b"#!"
            entry.size, entry.mode = status.st_size, 0o755 if runs else 0o644
            content.seek(0)
            archive.addfile(entry, content)
