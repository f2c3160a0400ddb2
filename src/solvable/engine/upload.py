"""Pack host folders into the archive that an engine copies into a container."""

import stat
import tarfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from solvable.errors import UsageError
from solvable.support.folders import walk


@dataclass(frozen=True)
class Upload:
    """`source` at `target`, owned by root. No source makes an empty folder.

    With no `folder_mode`, a folder that is there keeps its owner and mode.
    """

    source: Path | None
    target: str
    folder_mode: int | None = 0o755
    follow_links: bool = False


def pack(uploads: Iterable[Upload], file: IO[bytes]) -> None:
    with tarfile.open(fileobj=file, mode="w") as archive:
        for upload in uploads:
            target = PurePosixPath(upload.target).relative_to("/")
            source = upload.source
            if source and not source.is_dir():
                _add(archive, source, target, follow_links=True)
                continue
            if upload.folder_mode is not None:
                _add_folder(archive, target, upload.folder_mode)
            if source:
                for path in walk(source, follow_links=upload.follow_links):
                    _add(archive, path, target / path.relative_to(source), upload.follow_links)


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
