"""Save a container's files together with the loop's state, and put them back in a new container.

A checkpoint is one SQLite file, changed in one transaction. It holds the last version of each file
that differs from the image, and each save copies only what has changed since the one before.
"""

import contextlib
import io
import os
import re
import sqlite3
import subprocess
import tarfile
import tempfile
import zlib
from collections.abc import Collection, Iterator
from importlib import resources
from pathlib import Path
from typing import IO, NamedTuple

from solvable.engine.client import answer_timeout_s, call, raise_if_outage, silence
from solvable.engine.container import Command, Container
from solvable.engine.process import PatientReader, spawn
from solvable.errors import InfrastructureError, UsageError, full_disk

MAX_FILES_GB = 16
_MAX_LISTING_BYTES = 512 << 20
_CHUNK_BYTES = 1 << 20
_SCRIPT = resources.files(__package__).joinpath("checkpoint.sh").read_text(encoding="utf-8")
_REMOVE = 'while IFS= read -r -d "" path; do rm -rf -- "$path" || exit; done'
_RECORD = re.compile(rb"(\S+) (\d+) (([\d.]+) (\d+) (.)\S* \d+ \d+ \S+) (/.*)", re.DOTALL)
# The engine writes this as it makes a container, so whatever is older came with the image.
_BIRTH_MARK = b"/etc/hostname"
_ENGINES_OWN = frozenset(
    (b"/", b"/proc", b"/sys", b"/dev", b"/dev/shm", b"/.dockerenv", b"/run/.containerenv")
) | {_BIRTH_MARK, b"/etc/hosts", b"/etc/resolv.conf"}
_SCHEMA = """
    PRAGMA auto_vacuum = FULL;
    CREATE TABLE IF NOT EXISTS facts (name TEXT PRIMARY KEY, value BLOB);
    CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, kind BLOB, header BLOB);
    CREATE TABLE IF NOT EXISTS chunks (path BLOB, number INTEGER, data BLOB, UNIQUE (path, number));
    CREATE TABLE IF NOT EXISTS removed (path BLOB PRIMARY KEY);
"""
_HARD_LINK = b"h"
_IN_MEMORY = b"/dev/shm/"  # An engine cannot copy into it.


class UnsavedError(InfrastructureError):
    """The container's files cannot be saved now. The last checkpoint stands."""


class _Entry(NamedTuple):
    """`kind` is as `ls -l` shows it. A hard link has the first name of its file as `link`."""

    kind: bytes
    size_bytes: int
    changed_at_s: float
    signature: bytes
    link: bytes = b""


_Listing = dict[bytes, _Entry]


class Checkpoint:
    """`start` comes before any `save`."""

    def __init__(self, path: Path, container: Container) -> None:
        self._path, self._container = path, container
        self._image: _Listing = {}  # What needs no saving while it stays as it is.
        self._saved: _Listing = {}
        self._first_processes: frozenset[int] = frozenset()
        with self._faults():
            self._database = sqlite3.connect(path)
            self._database.executescript(_SCHEMA)

    def close(self) -> None:
        self._database.close()

    @property
    def state(self) -> bytes | None:
        """What the last `save` was given."""
        return self._fact("state")

    @property
    def had_jobs(self) -> bool:
        """Whether processes ran at the last `save` that had not at the start."""
        return self._fact("had jobs") == b"1"

    def _fact(self, name: str) -> bytes | None:
        with self._faults():
            query = self._database.execute("SELECT value FROM facts WHERE name = ?", (name,))
            return next((bytes(value) for (value,) in query), None)

    def start(self) -> None:
        """Learn what the new container holds, and put the last checkpoint's files in it."""
        with _Scan.of(self._container) as scan:
            fresh, self._first_processes = scan.listing, scan.processes
        # A file keeps the part that it had in the first container, whatever its age in this one.
        paths = self._fact("image")
        known = set(zlib.decompress(paths).split(b"\0")) if paths else set()
        self._image = {p: e for p, e in fresh.items() if e.changed_at_s < scan.born_s or p in known}
        if self.state is not None:
            with self._faults():
                self._restore(fresh)

    def save(self, state: bytes) -> None:
        with self._faults(), self._database as database:
            with _Scan.of(self._container) as scan:
                own = self._own(scan.listing)
                if sum(e.size_bytes for e in own.values() if not e.link) > MAX_FILES_GB << 30:
                    raise UnsavedError(f"over {MAX_FILES_GB} GB of files have changed")
                changed = {p: e for p, e in own.items() if self._saved.get(p) != e}
                stored = [path for (path,) in database.execute("SELECT path FROM files")]
                stale = [(path,) for path in stored if path in changed or path not in own]
                database.executemany("DELETE FROM files WHERE path = ?", stale)
                database.executemany("DELETE FROM chunks WHERE path = ?", stale)
                self._store(scan, changed)
            database.execute("DELETE FROM removed")
            removed = ((path,) for path in self._image.keys() - scan.listing.keys())
            database.executemany("INSERT INTO removed VALUES (?)", removed)
            had_jobs = bool(scan.processes - self._first_processes)
            facts = {"state": state, "had jobs": b"%d" % had_jobs}
            if not self._saved:
                facts["image"] = zlib.compress(b"\0".join(self._image), 1)
            database.executemany("REPLACE INTO facts VALUES (?, ?)", facts.items())
        # Where times are whole seconds, a file of this second may change again unseen.
        self._saved = {
            path: entry
            for path, entry in own.items()
            if entry.changed_at_s % 1 or entry.changed_at_s < scan.now_s - 1
        }

    def _own(self, listing: _Listing) -> _Listing:
        """What is not the image's. A link to one of the image's files is saved as a copy."""
        own = {path: entry for path, entry in listing.items() if self._image.get(path) != entry}
        return {p: e if e.link in own else e._replace(link=b"") for p, e in own.items()}

    def _store(self, scan: "_Scan", changed: _Listing) -> None:
        add_file = "INSERT INTO files VALUES (?, ?, ?)"
        wanted = {path for path, entry in changed.items() if not entry.link}
        for member, content in scan.fetch(sorted(wanted)):
            path = b"/" + os.fsencode(member.name).removeprefix(b"./")
            if path not in wanted:
                continue
            wanted.remove(path)
            self._database.execute(add_file, (path, changed[path].kind, _header(member, path)))
            number = 0
            while content and (chunk := content.read(_CHUNK_BYTES)):
                # A sparse file's holes are kept as lengths, which `bytes` turns back into zeros.
                data = len(chunk) if chunk == bytes(len(chunk)) else chunk
                self._database.execute("INSERT INTO chunks VALUES (?, ?, ?)", (path, number, data))
                number += 1
        if wanted:
            raise UnsavedError(f"{os.fsdecode(min(wanted))} cannot be read")
        for path, entry in changed.items():
            if entry.link:
                self._database.execute(add_file, (path, _HARD_LINK, entry.link))

    def _restore(self, fresh: _Listing) -> None:
        """No folder is removed to be made again: on fuse-overlayfs its old files can come back."""
        kinds = dict(self._database.execute("SELECT path, kind FROM files"))
        removed = {path for (path,) in self._database.execute("SELECT path FROM removed")}

        def is_in_the_way(path: bytes, entry: _Entry) -> bool:
            if path in kinds:
                return bool(kinds[path].replace(_HARD_LINK, b"-") != entry.kind)
            return path in removed or path not in self._image

        doomed = {path for path, entry in fresh.items() if is_in_the_way(path, entry)}
        topmost = sorted(path for path in doomed if os.path.dirname(path) not in doomed)
        with tempfile.TemporaryFile() as names:
            names.write(b"".join(path + b"\0" for path in topmost))
            names.seek(0)
            remove = Command(["bash", "-c", _REMOVE], user=0, workdir="/")
            call(self._container.exec_argv(remove, "--interactive"), stdin=names)
        # By the engine, since the files may replace the libraries that the container's tar needs.
        engine = self._container.engine
        keep_owners = ["--archive=false"] if engine.name == "podman" else []
        copy = engine.argv("cp", *keep_owners, "-", f"{self._container.name}:/")
        self._unpack(copy, {path for path in kinds if not path.startswith(_IN_MEMORY)})
        untar = self._container.exec_argv(
            Command(["tar", "-xpf", "-"], {}, 0, "/"), "--interactive"
        )
        self._unpack(untar, {path for path in kinds if path.startswith(_IN_MEMORY)})

    def _unpack(self, argv: list[str], paths: set[bytes]) -> None:
        """Folders come before their files, and files before the hard links to them."""
        files = "SELECT path, kind, header FROM files ORDER BY kind = ?, path"
        chunks = "SELECT data FROM chunks WHERE path = ? ORDER BY number"
        if not paths:
            return
        with tempfile.TemporaryFile(dir=self._path.parent) as archive:
            for path, kind, header in self._database.execute(files, (_HARD_LINK,)):
                if path in paths:
                    archive.write(self._link_header(path, header) if kind == _HARD_LINK else header)
                    rows = self._database.execute(chunks, (path,))
                    archive.writelines(bytes(data) for (data,) in rows)
                    archive.write(bytes(-archive.tell() % tarfile.BLOCKSIZE))
            archive.write(bytes(2 * tarfile.BLOCKSIZE))
            timeout_s = answer_timeout_s() * (1 + (archive.tell() >> 30))
            archive.seek(0)
            call(argv, stdin=archive, timeout_s=timeout_s)

    def _link_header(self, path: bytes, target: bytes) -> bytes:
        """With its file's owner, mode and time, which an engine sets again through the link."""
        query = self._database.execute("SELECT header FROM files WHERE path = ?", (target,))
        with tarfile.open(fileobj=io.BytesIO(query.fetchone()[0]), mode="r|") as archive:
            member = archive.next()
        assert member
        member.type, member.linkname, member.size = tarfile.LNKTYPE, os.fsdecode(target[1:]), 0
        return _header(member, path)

    @contextlib.contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_FULL:
                raise full_disk(self._path) from error
            if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise UsageError(f"{self._path} is damaged; remove it to start anew") from error
            raise InfrastructureError(f"{self._path}: {error}") from error


def _header(member: tarfile.TarInfo, path: bytes) -> bytes:
    """Owners go by number, and a time keeps its nanoseconds."""
    member.name, member.uname, member.gname = os.fsdecode(path[1:]), "", ""
    member.pax_headers = {key: v for key, v in member.pax_headers.items() if key == "mtime"}
    return member.tobuf(tarfile.PAX_FORMAT)


class _Scan:
    """One run of checkpoint.sh, during which the container holds still."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process = process
        self._stream = io.BufferedReader(PatientReader(process, answer_timeout_s()), _CHUNK_BYTES)
        self._has_asked = False
        printed = bytearray()
        while not printed.endswith(b"\0\0"):
            if not (chunk := self._stream.read1()) or len(printed) > _MAX_LISTING_BYTES:
                raise UnsavedError("the files cannot be listed")
            printed += chunk
        heading, *records = bytes(printed).split(b"\0")
        self.now_s, *processes = map(int, heading.split())
        self.processes = frozenset(processes)
        self.born_s = 0.0
        self.listing = self._parse(records)
        if not self.listing:
            raise UnsavedError("the files cannot be listed")

    def _parse(self, records: list[bytes]) -> _Listing:
        listing: _Listing = {}
        first_names: dict[bytes, bytes] = {}
        for match in filter(None, map(_RECORD.fullmatch, records)):
            inode, names, signature, changed_at, size, kind, path = match.groups()
            if path == _BIRTH_MARK:
                self.born_s = float(changed_at)
            if path in _ENGINES_OWN:
                continue
            link = b""
            if kind != b"d":  # A moved folder can put another file of the same size and times here.
                signature += b" " + inode
            if kind == b"-" and names != b"1":
                link = first_names.setdefault(signature, path)
            size_bytes = int(size) if kind == b"-" else 0
            link = b"" if link == path else link
            listing[path] = _Entry(kind, size_bytes, float(changed_at), signature, link)
        return listing

    @classmethod
    @contextlib.contextmanager
    def of(cls, container: Container) -> Iterator["_Scan"]:
        command = Command(["bash", "-c", _SCRIPT], user=0, workdir="/")
        argv = container.exec_argv(command, "--interactive")
        with (
            tempfile.TemporaryFile() as complaints,
            spawn(argv, stdin=subprocess.PIPE, stderr=complaints) as process,
        ):
            try:
                scan = cls(process)
                try:
                    yield scan
                except UnsavedError:
                    scan.finish()
                    raise
                scan.finish()
            except (TimeoutError, subprocess.TimeoutExpired):
                raise silence(container.engine.name, answer_timeout_s()) from None
            except (UnsavedError, tarfile.TarError, BrokenPipeError) as error:
                complaints.seek(0)
                complaint = complaints.read(500).decode(errors="replace").strip()
                raise_if_outage(complaint)
                raise UnsavedError(f"{error} ({complaint})" if complaint else str(error)) from error

    def _ask_for(self, paths: Collection[bytes]) -> None:
        assert self._process.stdin
        self._has_asked = True
        self._process.stdin.write(b"".join(path + b"\0" for path in paths) + b"\0")
        self._process.stdin.flush()

    def fetch(self, paths: list[bytes]) -> Iterator[tuple[tarfile.TarInfo, IO[bytes] | None]]:
        self._ask_for(paths)
        if paths:
            with tarfile.open(fileobj=self._stream, mode="r|", ignore_zeros=True) as archive:
                for member in archive:
                    yield member, archive.extractfile(member) if member.isreg() else None

    def finish(self) -> None:
        """Wait until the container's processes go on."""
        if not self._has_asked:
            self._ask_for(())
        self._process.communicate(timeout=answer_timeout_s())
