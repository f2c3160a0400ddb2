"""A worker with a user of its own, who sees only the files that are handed over."""

import os
import stat
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cadharness
from cadharness.worker import CallError, FileWorker, python_command
from solvable.kit import Sandbox, open_plain

_HARNESS = {"cadharness": Path(cadharness.__file__).parent}
MAX_FILE_BYTES = 512 << 20
# Where any user can leave a file for another.
_COMMON_FOLDERS = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")


@dataclass
class Clock:
    """The wall time of calls, against a limit for each and a limit for all."""

    call_limit_s: float
    total_limit_s: float
    total_s: float = 0.0
    longest_s: float = 0.0

    @property
    def left_s(self) -> float:
        return min(self.call_limit_s, self.total_limit_s - self.total_s)

    def charge(self, spent_s: float) -> None:
        self.total_s += spent_s
        self.longest_s = max(self.longest_s, spent_s)


class IsolatedWorker(FileWorker):
    def __init__(
        self, module: str, sources: dict[str, Path], clock: Clock, python: str = "python3"
    ) -> None:
        """`sources` are packages by name. Nothing beside them can be imported from there."""
        self.clock, self.sandbox = clock, Sandbox()
        self.folder = self.sandbox.make_dir("work")
        self.home, self._user = self.folder.parent, self.folder.stat().st_uid
        os.chown(self.home, 0, self._user)
        for name, source in sources.items():
            self.sandbox.copy_in(source, name)
        self.home.chmod(0o750)
        command = [
            "env",
            "-C",
            str(self.folder),
            *python_command(module, self.home, python=python),
        ]
        super().__init__(self.sandbox.command(command), clock.call_limit_s, self.home, self.folder)

    def call(self, operation: str, **arguments: Any) -> Any:
        self.call_limit_s, started = self.clock.left_s, time.monotonic()
        try:
            return super().call(operation, **arguments)
        finally:
            self.clock.charge(time.monotonic() - started)

    def take(self, path: str) -> bytes:
        """The file that the worker wrote, and not whatever a link there leads to."""
        try:
            with open_plain(path) as file:
                status = os.fstat(file.fileno())
                if status.st_uid != self._user or status.st_size > MAX_FILE_BYTES:
                    raise CallError(f"the output is no plain file under {MAX_FILE_BYTES >> 20} MB")
                return file.read(status.st_size)
        except OSError as error:
            raise CallError(f"the output cannot be read: {error.strerror}") from None

    def dismiss(self) -> None:
        """End the user's processes, and put out of reach all that they left behind."""
        self.close()
        self.sandbox.end_processes()
        self.home.chmod(0o700)
        for folder in filter(Path.is_dir, map(Path, _COMMON_FOLDERS)):
            for path in list(folder.iterdir()):
                status = path.lstat()
                if status.st_uid != self._user:
                    continue
                if stat.S_ISDIR(status.st_mode):
                    os.chown(path, 0, 0)
                    path.chmod(0o700)
                else:
                    path.unlink()


def start_judge(clock: Clock) -> IsolatedWorker:
    """It parses what a submission wrote, so it is no more trusted with the seed than that is."""
    return IsolatedWorker(
        "cadverifier.author", {**_HARNESS, "cadverifier": Path(__file__).parent}, clock
    )


def start_probe(package: Path, clock: Clock) -> IsolatedWorker:
    return IsolatedWorker("cadharness.probe", {**_HARNESS, "cadquery": package}, clock)
