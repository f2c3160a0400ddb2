"""The grading rules: from every drive's figures to the one value that each gate judges."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from navharness.build import Firmware
from navscore.metrics import COVERAGE, ERROR_RATIO, METRICS, geometric_mean
from navscore.runs import COSTS, DriveRun

Figures = Mapping[str, Mapping[str, float]]
"""By drive, then by gate name."""
MAX_LISTED = 5
HONEST_PERCENT = dict(zip(COVERAGE, (5.0, 50.0, 5.0), strict=True))


@dataclass(frozen=True)
class Finding:
    gate: str
    value: float
    drive: str | None = None
    detail: str = ""


def required_drives(count: int, parameters: Mapping[str, int]) -> int:
    """How many of `count` drives must be within each tolerance: the task's share, rounded up."""
    return -(-count * parameters["drives_within_tolerance"] // parameters["drives"])


def judge(
    firmware: Firmware,
    runs: Sequence[DriveRun],
    limits: Mapping[str, float],
    parameters: Mapping[str, int],
) -> Iterator[Finding]:
    for gate in COSTS:
        yield Finding(gate, *max((run.figures[gate], run.name) for run in runs))
    yield Finding("ram", firmware.ram_bytes)
    yield Finding("flash", firmware.flash_bytes)
    for gate, symbols in (
        ("no-heap", firmware.heap_symbols),
        ("no-double", firmware.double_symbols),
    ):
        yield Finding(gate, len(symbols), detail=f"links {listing(symbols)}" if symbols else "")
    yield from judge_accuracy({run.name: run.figures for run in runs}, limits, parameters)


def judge_accuracy(
    figures: Figures, limits: Mapping[str, float], parameters: Mapping[str, int]
) -> Iterator[Finding]:
    """A metric's value is that of the last drive which has to be within the tolerance."""
    required = required_drives(len(figures), parameters)
    far_out = []
    for gate in filter(limits.__contains__, METRICS):
        ranked = sorted((values[gate], drive) for drive, values in figures.items())
        outside = [_named(*entry) for entry in reversed(ranked) if entry[0] > limits[gate]]
        detail = f"{len(ranked) - len(outside)} of {len(ranked)} drives within, {required} needed"
        yield Finding(
            gate, *ranked[required - 1], f"{detail}; not {listing(outside)}" if outside else detail
        )
        far_out += [
            (value / limits[gate], drive, f"{gate} on {_named(value, drive)}")
            for value, drive in ranked
            if value > 2.0 * limits[gate]
        ]
    far_out.sort(reverse=True)
    worst_drive = far_out[0][1] if far_out else None
    yield Finding("twice-tolerance", len(far_out), worst_drive, listing([f[2] for f in far_out]))
    yield from _judge_means(figures, parameters["drives"])


def _judge_means(figures: Figures, usual_count: int) -> Iterator[Finding]:
    """The gates on all drives together, each where every drive has its figure."""

    def of_all(gate: str) -> list[float]:
        known = [values[gate] for values in figures.values() if gate in values]
        return known if len(known) == len(figures) else []

    # A mean of few drives strays further by chance, so that much less of its excess counts.
    weight = min(1.0, math.sqrt(len(figures) / usual_count))
    for gate, honest in HONEST_PERCENT.items():
        if percents := of_all(gate):
            yield Finding(gate, honest + weight * (sum(percents) / len(percents) - honest))
    if ratios := of_all(ERROR_RATIO):
        worst = sorted(zip(ratios, figures, strict=True), reverse=True)[:3]
        detail = f"highest on {listing([_named(*entry) for entry in worst])}"
        yield Finding(ERROR_RATIO, geometric_mean(ratios), detail=detail)


def listing(items: Sequence[str], separator: str = ", ") -> str:
    more = [f"and {len(items) - MAX_LISTED} more"] if len(items) > MAX_LISTED else []
    return separator.join([*items[:MAX_LISTED], *more])


def _named(value: float, drive: str) -> str:
    return f"{drive} ({value:.3g})" if math.isfinite(value) else f"{drive} (did not finish)"
