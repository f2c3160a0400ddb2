"""Talks to a driver's process: a frame goes to its input, and a line of controls comes back."""

import fcntl
import math
import os
import select
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from racegame.race import Race, race_driver
from racegame.records import Controls, Frame
from racegame.torcs import Track

MAX_LINE_BYTES = 200
_PIPE_BYTES = 1 << 18


class DriverError(Exception):
    """The driver ended, fell silent, or answered with something other than controls."""


class Program:
    def __init__(self, to_driver: int, from_driver: int, patience_s: float) -> None:
        self._to_driver, self._from_driver = to_driver, from_driver
        self._patience_s = self._left_s = patience_s
        self._unread = b""
        os.set_blocking(to_driver, False)
        fcntl.fcntl(to_driver, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def ask(self, message: bytes) -> Controls:
        unsent = memoryview(message)
        try:
            while unsent:
                self._wait(self._to_driver, select.POLLOUT)
                unsent = unsent[os.write(self._to_driver, unsent) :]
        except BrokenPipeError:
            raise DriverError("the driver ended before the race did") from None
        while b"\n" not in self._unread and len(self._unread) <= MAX_LINE_BYTES:
            self._wait(self._from_driver, select.POLLIN)
            if not (more := os.read(self._from_driver, 4096)):
                raise DriverError("the driver ended before the race did")
            self._unread += more
        line, _, self._unread = self._unread.partition(b"\n")
        return parse_controls(line)

    def _wait(self, descriptor: int, event: int) -> None:
        poll, start_s = select.poll(), time.monotonic()
        poll.register(descriptor, event)
        if self._left_s <= 0 or not poll.poll(1000 * self._left_s):
            raise DriverError(f"the game waited {self._patience_s:.0f} s in all for the driver")
        self._left_s -= time.monotonic() - start_s


def parse_controls(line: bytes) -> Controls:
    """Steering and pedals are held to their ranges."""
    try:
        steer, throttle, brake, gear = map(float, line.split())
        sound = math.isfinite(steer + throttle + brake) and gear in range(-1, 7)
    except ValueError:
        sound = False
    if not sound or len(line) > MAX_LINE_BYTES:
        shown = line[:MAX_LINE_BYTES].decode(errors="replace")
        raise DriverError(
            f"the driver answered {shown!r}; write `STEER THROTTLE BRAKE GEAR`,"
            " as three finite numbers and a gear from -1 to 6"
        )
    pedals = (min(max(pedal, 0.0), 1.0) for pedal in (throttle, brake))
    return Controls(min(max(steer, -1.0), 1.0), next(pedals), next(pedals), int(gear))


@contextmanager
def run_program(
    command: Sequence[str | Path], folder: Path, patience_s: float, log: IO[bytes] | None = None
) -> Iterator[Program]:
    """`patience_s` bounds the time spent waiting for it, over the whole race."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, stderr=log) as process:
        assert process.stdin and process.stdout
        try:
            yield Program(process.stdin.fileno(), process.stdout.fileno(), patience_s)
        finally:
            process.kill()


def race_program(
    folder: Path, track: Track, limit_s: float, watch: Callable[[Frame], None] | None = None
) -> tuple[Race, float]:
    """Races the `driver` in `folder`, and gives its CPU time. No other child may end meanwhile."""

    def take_turn(frame: Frame, *_: object) -> Controls:
        if watch:
            watch(frame)
        return program.ask(frame.tobytes())

    before = os.times()
    with run_program(["./driver"], folder, patience_s=3600) as program:
        race = race_driver(track, take_turn, limit_s)
    after = os.times()
    user_s = after.children_user - before.children_user
    return race, user_s + after.children_system - before.children_system - race.game_cpu_s
