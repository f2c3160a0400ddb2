"""Runs commands with one build of the compiler on the path, within limits."""

import contextlib
import math
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

MAX_FILE_BYTES = 256 << 20
MAX_MEMORY_BYTES = 3 << 30
_MAX_OUTPUT_BYTES = 32 << 20


@dataclass(frozen=True)
class Finished:
    """`status` is None if the time ran out."""

    status: int | None
    stdout: str
    stderr: str

    def describe(self) -> str:
        ending = "ran out of time" if self.status is None else f"exited with {self.status}"
        return f"{ending}\n{(self.stderr or self.stdout)[-1500:]}".strip()


@dataclass(frozen=True)
class Launcher:
    """`folder` holds `haxe` and `std`. `wrap` can make a command another user's."""

    folder: Path
    wrap: Callable[[Sequence[str]], list[str]] = list
    command_limit_s: float = 600
    deadline: float = math.inf

    def run(self, argv: Sequence[str], cwd: Path, env: Sequence[str] = ()) -> Finished:
        limit_s = min(self.command_limit_s, self.deadline - time.monotonic())
        if limit_s <= 0:
            return Finished(None, "", "")
        command = [
            *("prlimit", f"--fsize={MAX_FILE_BYTES}", f"--data={MAX_MEMORY_BYTES}", "--"),
            *("env", f"--chdir={cwd}", f"PATH={self.folder}:/usr/local/bin:/usr/bin:/bin"),
            *(f"HAXE_STD_PATH={self.folder / 'std'}", *env, *argv),
        ]
        # Files, because a process that outlives the command would hold a pipe open.
        with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            process = subprocess.Popen(
                self.wrap(command),
                stdin=subprocess.DEVNULL,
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
    waiter.join(limit_s)
    status = process.returncode
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    waiter.join()
    return status


def _read(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read(_MAX_OUTPUT_BYTES).decode(errors="replace").replace("\r\n", "\n")
