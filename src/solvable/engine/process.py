"""Run programs on the host so that none outlives its caller or floods it."""

import contextlib
import io
import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from solvable.engine.ownership import cache_folder
from solvable.errors import InfrastructureError

MAX_LOG_BYTES = 16 << 20
MAX_OUTPUT_BYTES = 512 << 20
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_TAIL_BYTES = 8192
_GRACE_S = 10.0
_QUIET_S = 10.0


@dataclass(frozen=True)
class Exit:
    """How a program ended. `code` is None if it ran out of time or flooded its output."""

    code: int | None
    tail: str
    output_bytes: int = 0

    @property
    def flooded(self) -> bool:
        return self.output_bytes > MAX_OUTPUT_BYTES

    def last_lines(self, count: int = 12) -> str:
        return "\n".join(self.tail.strip().splitlines()[-count:])


@contextlib.contextmanager
def spawn(
    argv: Sequence[str],
    *,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    stderr: IO[bytes] | int = subprocess.STDOUT,
    env: Mapping[str, str] | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Start `argv` out of Ctrl-C's reach, and end it with its children on the way out.

    `env` adds to this process's variables.
    """
    folder = cache_folder("work")  # Podman drops a file in its working folder at a memory kill.
    try:
        process = subprocess.Popen(
            argv,
            cwd=folder,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env={**os.environ, **env} if env else None,
            start_new_session=True,
        )
    except OSError as error:
        raise InfrastructureError(f"cannot run {argv[0]}: {error.strerror}") from error
    with process:
        try:
            yield process
        finally:
            _end(process)


def _end(process: subprocess.Popen[bytes]) -> None:
    def wait() -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_GRACE_S)

    # Signalled, `podman build` abandons its running step. If the step dies, it cleans up.
    if process.poll() is None and (steps := _contained_descendants(process.pid)):
        for pid in steps:
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        wait()
    for stop in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, stop)
            wait()


def run_logged(
    argv: Sequence[str],
    log: Path,
    timeout_s: float | None,
    on_line: Callable[[str], None] | None = None,
    on_quiet: Callable[[], object] = lambda: None,
) -> Exit:
    """Run `argv`, adding its output to `log`. Past MAX_LOG_BYTES only the end is kept."""
    deadline = None if timeout_s is None else time.monotonic() + timeout_s
    tail = unfinished_line = b""
    total_bytes = 0
    with log.open("ab", buffering=0) as file, spawn(argv) as process:
        for chunk in _read_until(process, deadline, on_quiet):
            file.write(chunk[: max(0, MAX_LOG_BYTES - total_bytes)])
            total_bytes += len(chunk)
            tail = (tail + chunk)[-_TAIL_BYTES:]
            if on_line and total_bytes <= MAX_LOG_BYTES:
                *lines, unfinished_line = (unfinished_line[-_TAIL_BYTES:] + chunk).split(b"\n")
                for line in lines:
                    on_line(line.decode(errors="replace"))
            if total_bytes > MAX_OUTPUT_BYTES:
                break
        if on_line and unfinished_line:
            on_line(unfinished_line.decode(errors="replace"))
        if total_bytes > MAX_LOG_BYTES:
            file.write(b"\n[output cut at %d MB; its end follows]\n" % (MAX_LOG_BYTES >> 20) + tail)
        try:
            code = None if total_bytes > MAX_OUTPUT_BYTES else process.wait(_remaining_s(deadline))
        except subprocess.TimeoutExpired:
            code = None
    return Exit(code, tail.decode(errors="replace"), total_bytes)


def _remaining_s(deadline: float | None) -> float | None:
    return None if deadline is None else max(0.0, deadline - time.monotonic())


def _read_until(
    process: subprocess.Popen[bytes], deadline: float | None, on_quiet: Callable[[], object]
) -> Iterator[bytes]:
    assert process.stdout is not None
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while (remaining_s := _remaining_s(deadline)) != 0:
            if not selector.select(min(remaining_s or _QUIET_S, _QUIET_S)):
                on_quiet()
            elif chunk := os.read(process.stdout.fileno(), 1 << 16):
                yield chunk
            else:
                return


class PatientReader(io.RawIOBase):
    """A child's output, which raises TimeoutError once it has been silent for `timeout_s`."""

    def __init__(self, process: subprocess.Popen[bytes], timeout_s: float) -> None:
        assert process.stdout is not None
        self._descriptor, self._timeout_s = process.stdout.fileno(), timeout_s

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with selectors.PollSelector() as selector:
            selector.register(self._descriptor, selectors.EVENT_READ)
            if not selector.select(self._timeout_s):
                raise TimeoutError
        return os.readv(self._descriptor, [buffer])


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold back Ctrl-C until the block ends, so that a container is never half made or removed."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    handlers = {s: signal.signal(s, lambda number, _: held.append(number)) for s in STOP_SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        if held:
            signal.raise_signal(held[0])


def _contained_descendants(pid: int) -> list[int]:
    """The topmost descendants of `pid` that are in a pid namespace other than ours."""
    found = []
    with contextlib.suppress(OSError):  # Processes end while we look.
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listing.read_text().split()):
                if os.readlink(f"/proc/{child}/ns/pid") != os.readlink("/proc/self/ns/pid"):
                    found.append(child)
                else:
                    found += _contained_descendants(child)
    return found
