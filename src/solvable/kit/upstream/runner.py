"""Run a project's commands within limits, and charge their time to one account."""

import contextlib
import math
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from ..check import Check
from ..speed import measure_slowdown
from ..verifier import Verifier

MAX_OUTPUT_BYTES = 32 << 20
_SHOWN_CHARACTERS = 1500


@dataclass(frozen=True)
class Finished:
    """`status` is the exit code, minus the signal, or None if the time ran out."""

    status: int | None
    stdout: str
    stderr: str

    @property
    def ending(self) -> str:
        return "ran out of time" if self.status is None else f"exited with {self.status}"

    def describe(self) -> str:
        return f"{self.ending}\n{(self.stderr or self.stdout)[-_SHOWN_CHARACTERS:]}".strip()


@dataclass(frozen=True)
class Runner:
    """Several threads may share one. `wrap` can make a command another user's.

    `deadline` is on the monotonic clock. `memory_mb` and `file_mb` hold for each process.
    """

    env: Mapping[str, str] = field(default_factory=dict)
    wrap: Callable[[Sequence[str]], list[str]] = list
    command_limit_s: float = 600
    deadline: float = math.inf
    memory_mb: int | None = None
    file_mb: int | None = None

    def run(
        self, argv: Sequence[str | os.PathLike[str]], cwd: Path, *, stdin: str = ""
    ) -> Finished:
        """Each output is cut at MAX_OUTPUT_BYTES. The command's process group ends with it."""
        limit_s = min(self.command_limit_s, self.deadline - time.monotonic())
        if limit_s <= 0:
            return Finished(None, "", "")
        sizes_mb = {"data": self.memory_mb, "fsize": self.file_mb}
        limits = [f"--{name}={size_mb << 20}" for name, size_mb in sizes_mb.items() if size_mb]
        command = [
            *("prlimit", *limits, "--", "env", f"--chdir={cwd}"),
            *(f"{name}={value}" for name, value in self.env.items()),
            *(os.fspath(argument) for argument in argv),
        ]
        # Files, because a process that outlives the command would hold a pipe open.
        with (
            tempfile.TemporaryFile() as given,
            tempfile.TemporaryFile() as stdout,
            tempfile.TemporaryFile() as stderr,
        ):
            given.write(stdin.encode())
            given.seek(0)
            process = subprocess.Popen(
                self.wrap(command),
                stdin=given,
                stdout=stdout,
                stderr=stderr,
                cwd="/",
                start_new_session=True,
            )
            return Finished(_wait(process, limit_s), _read(stdout), _read(stderr))


def _wait(process: subprocess.Popen[bytes], limit_s: float) -> int | None:
    # A thread sees the exit at once; Popen.wait with a timeout sleeps between looks.
    waiter = threading.Thread(target=process.wait)
    waiter.start()
    waiter.join(min(limit_s, threading.TIMEOUT_MAX))
    status = process.returncode
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    waiter.join()
    return status


def _read(output: IO[bytes]) -> str:
    output.seek(0)
    return as_text(output.read(MAX_OUTPUT_BYTES))


def as_text(output: bytes) -> str:
    return output.decode(errors="replace").replace("\r\n", "\n")


@dataclass
class TimeAccount:
    """The wall time that a submission has had, against `gate`, in the reference machine's seconds.

    The verifier's own work between turns is not charged.
    """

    verifier: Verifier
    gate: str
    env: Mapping[str, str] = field(default_factory=dict)
    used_s: float = 0.0

    @contextlib.contextmanager
    def turn(self, command_limit_s: float = math.inf) -> Iterator[Runner]:
        """A runner in the sandbox, on the time that is left. Its processes end with the turn."""
        sandbox = self.verifier.sandbox
        # Never under 1: a fast processor does not make the disk or a process's start any faster.
        slowdown = max(1.0, measure_slowdown().wall)
        start, left_s = time.monotonic(), self.verifier.gates[self.gate].limit - self.used_s
        try:
            yield Runner(
                self.env,
                sandbox.command,
                command_limit_s=command_limit_s * slowdown,
                deadline=start + left_s * slowdown,
            )
        finally:
            sandbox.end_processes()
            self.used_s += (time.monotonic() - start) / slowdown

    def check(self) -> Check:
        # Rounded up, so that a run which was stopped at the limit does not pass it.
        return self.verifier.measure(self.gate, math.ceil(10 * self.used_s) / 10)
