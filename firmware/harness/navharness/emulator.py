"""Replays a drive on QEMU, from the tape and under the meter."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import framing, meter, process, qemu
from .build import Firmware
from .errors import HarnessError
from .failure import Failure, FailureKind, Narrator
from .layout import TAPE
from .meter import CLOCK_HZ, HANG_CYCLES, Reading, Stop
from .protocol import Reply, Result, solutions_in
from .records import Kind, Stream
from .tape import TAPE_CAPACITY_BYTES, record_tape, tape_bytes

__all__ = [
    "CLOCK_HZ",
    "HANG_CYCLES",
    "TAPE_CAPACITY_BYTES",
    "Failure",
    "FailureKind",
    "Replay",
    "replay",
    "tape_bytes",
]

# The wall-clock backstop: many times what an engine within the gates takes on a busy machine.
_BACKSTOP_S = 60.0
_BACKSTOP_S_PER_SAMPLE = 0.005


@dataclass(frozen=True)
class Replay:
    """After a failure, everything covers the drive up to it."""

    solutions: NDArray[np.void]
    """A SOLUTION per reported sample."""
    longest_call_cycles: Mapping[Kind, int]
    total_cycles: int
    """With nav_init."""
    stack_bytes: int
    failure: Failure | None
    profile: Mapping[str, int]
    """Cycles by function, the dearest first. Empty unless asked for."""


@dataclass(frozen=True)
class _Run:
    replies: list[framing.Frame]
    reading: Reading
    timed_out: bool


def replay(
    firmware: Firmware,
    stream: Stream,
    work_dir: Path,
    *,
    cycle_cap: int | None = None,
    wrap: process.Wrap = list,
    profile: bool = False,
    timeout_s: float | None = None,
) -> Replay:
    """Raises ValueError if the drive does not fit the tape. `timeout_s` sets the backstop."""
    if timeout_s is None:
        timeout_s = _BACKSTOP_S + _BACKSTOP_S_PER_SAMPLE * len(stream.order)
    run = _run_qemu(firmware, record_tape(stream), work_dir, cycle_cap, wrap, timeout_s)
    reading = run.reading
    finished = run.replies and run.replies[-1].type == Reply.RESULT
    result = Result.unpack(run.replies[-1].payload) if finished else None

    narrator = Narrator(stream, firmware.engine_symbols)
    if result:
        failure = narrator.explain(result, reading.pc)
    else:
        failure = _explain_stop(run, narrator, cycle_cap)
    stack_bytes = max(reading.stack_bytes, result.stack_bytes if result else 0)
    if failure and failure.kind is FailureKind.STACK_OVERFLOW:
        stack_bytes = max(stack_bytes, firmware.stack_limit_bytes + 4)

    return Replay(
        solutions=solutions_in(run.replies),
        longest_call_cycles={kind: reading.longest_cycles[kind] for kind in Kind},
        total_cycles=reading.total_cycles,
        stack_bytes=stack_bytes,
        failure=failure,
        profile=reading.profile(firmware.engine_symbols) if profile else {},
    )


def _run_qemu(
    firmware: Firmware,
    tape: bytes,
    work_dir: Path,
    cycle_cap: int | None,
    wrap: process.Wrap,
    timeout_s: float,
) -> _Run:
    folder = process.make_folder(work_dir, "replay-")
    try:
        (folder / "tape").write_bytes(tape)
        (folder / "uart").touch()
        process.hand_over(folder)
        with tempfile.TemporaryFile() as log, tempfile.TemporaryFile() as report:
            argv = [*qemu.command(firmware), "-serial", "file:uart"]
            argv += qemu.load_raw(folder / "tape", TAPE.start)
            argv += meter.plugin_arguments(firmware, cycle_cap, report.fileno())
            ended = process.run(argv, folder, wrap, log, timeout_s, [report.fileno()])
            report.seek(0)
            reading = Reading.parse(report.read())
            if reading is None:
                message = process.read_text(log, 2000)
                raise HarnessError(f"QEMU ended with status {ended.status}: {message}")
        *frames, _unfinished = (folder / "uart").read_bytes().split(b"\0")
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    replies = [reply for reply in map(framing.decode, frames) if reply]
    if len(replies) != len(frames):
        raise HarnessError("the harness sent a damaged frame")
    return _Run(replies, reading, ended.timed_out)


def _explain_stop(run: _Run, narrator: Narrator, cycle_cap: int | None) -> Failure:
    """For a drive that ended without the harness's result."""
    reading = run.reading
    match reading.stop:
        case Stop.STACK_OVERFLOW:
            return narrator.stack_overflow(reading.calls, reading.stack_bytes, reading.pc)
        case Stop.STACK_MOVED:
            kind, detail = FailureKind.STACK_OVERFLOW, "the stack pointer left the stack"
        case Stop.CALL_CAP:
            kind, detail = FailureKind.HANG, f"no return after {HANG_CYCLES:,} cycles"
        case Stop.SLEEP:
            kind, detail = FailureKind.HANG, "WFI or WFE, with nothing to wake it"
        case Stop.TOTAL_CAP:
            kind, detail = FailureKind.OVER_BUDGET, f"the drive used up its {cycle_cap:,} cycles"
        case Stop.NONE if run.timed_out and reading.calls:
            kind, detail = FailureKind.HANG, "the emulator ran out of time"
        case _:
            raise HarnessError(f"the harness stopped after {reading.calls} calls with no result")
    return narrator.failure(kind, reading.calls, detail, reading.pc)
