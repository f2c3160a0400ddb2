"""Read every file that an image has ever held: in any layer, archive or git object."""

import contextlib
import io
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from solvable.engine.client import Engine, answer_timeout_s, raise_if_outage, silence
from solvable.engine.process import PatientReader, spawn
from solvable.errors import InfrastructureError

_GIT_OBJECT = re.compile(r"(.*)/objects/(pack/[\w-]+\.(?:pack|idx)|[0-9a-f]{2}/[0-9a-f]{38})")
_ARCHIVE = re.compile(r"(?!/usr/|/var/).*\.(?:zip|tar|tgz|tar\.[gx]z|tar\.bz2)")
_TREE_ENTRY = re.compile(rb"\d+ ([^\0]+)\0(.{20})", re.DOTALL)
_IN_HISTORY = "git object "
_MAX_ARCHIVE_BYTES = 16 << 20
_SAVE_PATIENCE = 4  # An engine is silent while it gathers a large image.

Wanted = Callable[[int], bool]


@dataclass(frozen=True)
class Found:
    """`path` is in the image; `within` names a member of it, or a git object."""

    path: str
    within: str
    content: bytes

    @property
    def is_in_history(self) -> bool:
        return self.within.startswith(_IN_HISTORY)


def image_files(engine: Engine, image: str, wanted: Wanted, scratch: Path) -> Iterator[Found]:
    """Those whose size in bytes is `wanted`."""
    repositories: dict[str, Path] = {}
    for path, entry, stream in _layer_entries(engine, image):
        if git := _GIT_OBJECT.fullmatch(path):
            folder = repositories.setdefault(git[1], scratch / f"git-{len(repositories)}")
            (folder / "objects" / git[2]).parent.mkdir(parents=True, exist_ok=True)
            with (folder / "objects" / git[2]).open("wb") as file:
                shutil.copyfileobj(stream, file)
        elif _ARCHIVE.fullmatch(path) and entry.size <= _MAX_ARCHIVE_BYTES:
            content = stream.read()
            yield Found(path, "", content)
            yield from (Found(path, name, data) for name, data in _members(content, wanted))
        elif wanted(entry.size):
            yield Found(path, "", stream.read())
    for path, folder in repositories.items():
        yield from (Found(path, name, data) for name, data in _blobs(folder, wanted))


def _layer_entries(engine: Engine, image: str) -> Iterator[tuple[str, tarfile.TarInfo, IO[bytes]]]:
    timeout_s = _SAVE_PATIENCE * answer_timeout_s()
    with (
        tempfile.TemporaryFile() as complaints,
        spawn(engine.argv("save", image), stderr=complaints) as process,
    ):
        try:
            stream = io.BufferedReader(PatientReader(process, timeout_s), 1 << 20)
            with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as saved:
                for member in saved:
                    if member.isreg() and (layer := saved.extractfile(member)):
                        yield from _entries(layer)
        except TimeoutError:
            raise silence(engine.name, timeout_s) from None
        except tarfile.TarError as error:
            complaints.seek(0)
            complaint = complaints.read().decode(errors="replace").strip() or str(error)
            raise_if_outage(complaint)
            raise InfrastructureError(f"cannot read the layers of {image}: {complaint}") from error


def _entries(layer: IO[bytes]) -> Iterator[tuple[str, tarfile.TarInfo, IO[bytes]]]:
    try:
        archive = tarfile.open(fileobj=layer, mode="r|*", bufsize=1 << 16)  # noqa: SIM115
    except tarfile.ReadError:
        return  # One of the image's JSON files.
    with archive:
        for entry in archive:
            if entry.isreg() and (stream := archive.extractfile(entry)):
                yield "/" + entry.name.removeprefix("./").lstrip("/"), entry, stream


def _members(content: bytes, wanted: Wanted) -> Iterator[tuple[str, bytes]]:
    damaged = (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, OSError, RuntimeError)
    with contextlib.suppress(*damaged):
        if zipfile.is_zipfile(io.BytesIO(content)):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                members = [member for member in archive.infolist() if wanted(member.file_size)]
                yield from ((member.filename, archive.read(member)) for member in members)
        else:
            entries = _entries(io.BytesIO(content))
            yield from ((path, stream.read()) for path, e, stream in entries if wanted(e.size))


def _blobs(folder: Path, wanted: Wanted) -> Iterator[tuple[str, bytes]]:
    """Only the objects were copied, so git reads no setting or hook from the image."""
    if not shutil.which("git"):
        raise InfrastructureError("the image holds a git history; install git to search it")
    (folder / "refs").mkdir()
    (folder / "HEAD").write_text("ref: refs/heads/main\n")
    file_names = {
        digest.hex(): name.decode(errors="replace")
        for _, tree in _objects(folder, "tree", lambda size: size <= _MAX_ARCHIVE_BYTES)
        for name, digest in _TREE_ENTRY.findall(tree)
    }
    for name, content in _objects(folder, "blob", wanted):
        yield f"{_IN_HISTORY}{name[:12]} ({file_names.get(name, 'in no commit')})", content


def _objects(folder: Path, wanted_kind: str, wanted: Wanted) -> Iterator[tuple[str, bytes]]:
    argv = ["git", f"--git-dir={folder}", "cat-file", "--batch-all-objects", "--batch"]
    env = {"PATH": os.environ.get("PATH", os.defpath)}
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env) as git:
        assert git.stdout is not None
        while header := git.stdout.readline().decode().split():
            if len(header) != 3:
                continue  # A damaged object, which has no content.
            name, kind, size_bytes = header[0], header[1], int(header[2])
            if kind == wanted_kind and wanted(size_bytes):
                yield name, git.stdout.read(size_bytes + 1)[:-1]
            else:
                for done in range(0, size_bytes + 1, 1 << 20):
                    git.stdout.read(min(1 << 20, size_bytes + 1 - done))
