"""One engine on one drive: what it cost and how well it did."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from navharness.build import Firmware
from navharness.emulator import CLOCK_HZ, replay
from navharness.records import Kind
from navscore.metrics import (
    COVERAGE,
    ERROR_RATIO,
    METRICS,
    Errors,
    accuracy,
    coverage,
    error_ratio,
    solution_errors,
)
from navscore.scenario import Scenario

CALLS = {"imu-call": Kind.IMU, "wheel-call": Kind.WHEEL, "gnss-call": Kind.GNSS}
COSTS = (*CALLS, "cpu-load", "stack")
# A drive is stopped at this multiple of the CPU gate, so that a slow engine fails in bounded time.
STOP_AT_LOAD_FACTOR = 10.0


@dataclass(frozen=True)
class DriveRun:
    name: str
    figures: Mapping[str, float]
    """By gate name, in the gate's unit. A drive that did not finish has infinite errors."""
    failure: str | None
    errors: Errors | None
    profile: Mapping[str, int]


def run_drive(
    scenario: Scenario,
    firmware: Firmware,
    work_dir: Path,
    load_limit_percent: float,
    *,
    wrap: Callable[[Sequence[str]], list[str]] = list,
    profile: bool = False,
    timeout_s: float | None = None,
    yardstick: Mapping[str, float] | None = None,
) -> DriveRun:
    """With the yardstick's figures for this scenario, the run's include the error ratio."""
    percent_cycles = scenario.duration_s * CLOCK_HZ / 100.0
    cycle_cap = round(STOP_AT_LOAD_FACTOR * load_limit_percent * percent_cycles)
    result = replay(
        *(firmware, scenario.stream, work_dir),
        cycle_cap=cycle_cap,
        wrap=wrap,
        profile=profile,
        timeout_s=timeout_s,
    )
    figures = {
        name: 1e3 * result.longest_call_cycles[kind] / CLOCK_HZ for name, kind in CALLS.items()
    }
    figures |= {"cpu-load": result.total_cycles / percent_cycles, "stack": result.stack_bytes}
    errors = None if result.failure else solution_errors(scenario, result.solutions)
    figures |= accuracy(scenario, errors) if errors else dict.fromkeys(METRICS, math.inf)
    figures |= (
        coverage(scenario, errors) if errors else dict(zip(COVERAGE, (100, 0, 0), strict=True))
    )
    if yardstick:
        figures[ERROR_RATIO] = error_ratio(figures, yardstick)
    failure = result.failure.message if result.failure else None
    return DriveRun(scenario.drive.name, figures, failure, errors, result.profile)
