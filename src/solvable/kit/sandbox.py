"""Run a submission as a user who can read neither the tests nor the seed."""

import errno
import os
import resource
import secrets
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

MAX_COPY_BYTES = 1 << 30
MAX_COPY_ENTRIES = 20_000
MAX_COPY_DEPTH = 32

# The kernel counts a user's processes across containers, so each run draws a user of its own.
# The range is above ordinary accounts and within what a rootless engine maps.
_USER_IDS = range(40_000, 60_000)
_drawn_user_ids: set[int] = set()
PATH = "/usr/local/bin:/usr/bin:/bin"


class ArtifactError(Exception):
    """The submission is missing, or holds something other than plain files."""


@dataclass(frozen=True)
class SandboxLimits:
    """`files` and `size_mb` bound a folder that is copied in, and `size_mb` any file written."""

    files: int = MAX_COPY_ENTRIES
    size_mb: int = MAX_COPY_BYTES >> 20
    open_files: int = 1024
    processes: int = 512


class Sandbox:
    """An unprivileged user of its own, with scratch folders. Needs root and util-linux."""

    def __init__(self, limits: SandboxLimits | None = None) -> None:
        self.limits = limits or SandboxLimits()
        # Or every command would fail to start, and the submission would be blamed.
        if self.limits.open_files > (most := resource.getrlimit(resource.RLIMIT_NOFILE)[1]):
            raise RuntimeError(f"the container allows {most} open files; the task asks for more")
        self._user_id = secrets.choice([i for i in _USER_IDS if i not in _drawn_user_ids])
        _drawn_user_ids.add(self._user_id)
        self._root = Path(tempfile.mkdtemp(prefix="sandbox-"))
        self._root.chmod(0o711)
        self._home = self.make_dir(".home")

    def make_dir(self, name: str) -> Path:
        """A fresh folder that the user owns. A name may be used again."""
        if not name or name in (".", "..") or "/" in name:
            raise ValueError(f"{name!r} is not a folder name")
        folder = self._root / name
        try:
            folder.mkdir(0o755)
        except FileExistsError:
            folder = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self._root))
        os.chown(folder, self._user_id, self._user_id)
        return folder

    def copy_in(self, source_dir: Path | str, name: str) -> Path:
        """A copy of `source_dir` that the user owns. Raises ArtifactError unless all is plain."""
        source = Path(source_dir)
        entries = plain_entries(source, self.limits)
        folder = self.make_dir(name)
        for path, mode in entries:
            copy = folder / path.relative_to(source)
            if stat.S_ISDIR(mode):
                copy.mkdir()
            else:
                shutil.copyfile(path, copy, follow_symlinks=False)
            copy.chmod(0o755 if stat.S_ISDIR(mode) or mode & stat.S_IXUSR else 0o644)
            os.chown(copy, self._user_id, self._user_id)
        return folder

    def own(self, folder: Path) -> None:
        """Give the user `folder` and all in it, where it is."""
        subprocess.run(["chown", "-hR", f"{self._user_id}:{self._user_id}", folder], check=True)

    def command(self, argv: Sequence[str | os.PathLike[str]]) -> list[str]:
        """`argv`, to be run as the user. Each wrapper execs, so the pid is the program's."""
        environment = [f"PATH={PATH}", f"HOME={self._home}", "LANG=C.UTF-8"]
        limits = self.limits
        return [
            *("env", "-i", *environment),
            *("prlimit", "--core=0", f"--nproc={limits.processes}"),
            *(f"--nofile={limits.open_files}", f"--fsize={limits.size_mb << 20}", "--"),
            *self._as_user(),
            *(os.fspath(argument) for argument in argv),
        ]

    def end_processes(self) -> None:
        """Kill all that the user runs. One kill(-1) does it, so forking cannot outrun it."""
        kill = [*self._as_user(), "sh", "-c", "kill -KILL -1 2>/dev/null; exit 0"]
        # The killer is the user's too, and can be killed or stopped first: go on until it is not.
        for _ in range(100):
            try:
                if subprocess.run(kill, env={"PATH": PATH}, timeout=5).returncode == 0:
                    return
            except subprocess.TimeoutExpired:
                continue
        raise RuntimeError("the submission's processes could not be ended")

    def _as_user(self) -> list[str]:
        identity = [f"--reuid={self._user_id}", f"--regid={self._user_id}", "--clear-groups"]
        return ["setpriv", *identity, "--no-new-privs", "--inh-caps=-all", "--"]


def open_plain(path: Path | str) -> BinaryIO:
    """Open a file that a submission wrote. A link could lead anywhere, and a pipe could block."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, "no plain file", str(path))
    return open(descriptor, "rb")


def plain_entries(source: Path, limits: SandboxLimits) -> list[tuple[Path, int]]:
    """Every path under `source` with its mode, parents first. Raises ArtifactError."""
    if source.is_symlink() or not source.is_dir():
        state = "is not a plain folder" if os.path.lexists(source) else "is missing"
        raise ArtifactError(f"{source} {state}")
    entries: list[tuple[Path, int]] = []
    size_bytes = 0
    pending = [(source, 1)]
    while pending:
        folder, depth = pending.pop()
        for path in folder.iterdir():
            if depth > MAX_COPY_DEPTH or len(os.fsencode(path)) > 1024:
                raise ArtifactError(
                    f"{source} has a path over {MAX_COPY_DEPTH} levels or 1024 bytes"
                )
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                pending.append((path, depth + 1))
            elif not stat.S_ISREG(status.st_mode):
                kind = "a link" if stat.S_ISLNK(status.st_mode) else "a special file"
                raise ArtifactError(f"{path} is {kind}; submit plain files only")
            entries.append((path, status.st_mode))
            size_bytes += status.st_size
            if size_bytes > limits.size_mb << 20 or len(entries) > limits.files:
                raise ArtifactError(
                    f"{source} holds over {limits.size_mb} MB or {limits.files} files"
                )
    return entries
