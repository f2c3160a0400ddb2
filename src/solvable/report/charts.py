"""The report's charts, as shares of their width, so that they fit any page and keep their text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from solvable.calibrate.records import Calibration, Judgement
from solvable.report.summary import percent, quantity
from solvable.score.board import Standing, TaskStanding


@dataclass(frozen=True)
class Mark:
    """`kind` is a class of the style sheet. `left` and `width` are from 0 to 1."""

    kind: str
    left: float
    width: float | None = None
    title: str = ""


@dataclass(frozen=True)
class Lane:
    label: str
    value: str
    marks: Sequence[Mark]


@dataclass(frozen=True)
class LimitCurve:
    """A task's pass rate against its limit. `outline` is an SVG path in a box of 100 by 100."""

    task: str
    outline: str
    longest_s: float
    advice_s: float | None


def pass_rates(standings: Sequence[Standing]) -> list[Lane]:
    return [
        Lane(
            standing.model,
            percent(rate.value),
            [Mark("bar", 0, rate.value), Mark("whisker", rate.low, rate.high - rate.low)],
        )
        for standing in standings
        for rate in [standing.pass_at_1]
    ]


def time_use(standings: Sequence[Standing]) -> list[Lane]:
    return [
        Lane(standing.model, percent(share), [Mark("bar", 0, share)])
        for standing in standings
        if (share := standing.median_time_share) is not None
    ]


def timing_samples(calibration: Calibration) -> list[Lane]:
    return [lane for limit in calibration.limits if (lane := _limit_lane(calibration, limit))]


def _limit_lane(calibration: Calibration, limit: Judgement) -> Lane | None:
    points = [
        (
            "slow" if s.role == "too slow" else "contended" if s.contended else "idle",
            used,
            s.solution,
        )
        for s in calibration.samples
        if (used := s.used.get(limit.name, 0)) > 0
    ]
    if not points or limit.present <= 0:
        return None
    points.append(("present", limit.present, "present limit"))
    points += [("proposed", limit.proposed, "proposed")] if limit.proposed else []
    points = [point for point in points if point[1] > 0]
    least, most = (extreme(value for _, value, _ in points) for extreme in (min, max))
    low, high = math.log(least / 1.3), math.log(most * 1.3)
    marks = [
        Mark(kind, (math.log(x) - low) / (high - low), title=f"{name}: {quantity(x, limit.unit)}")
        for kind, x, name in points
    ]
    return Lane(limit.name, f"{quantity(least)} to {quantity(most, limit.unit)}", marks)


def limit_curve(task: TaskStanding) -> LimitCurve | None:
    curve = task.advice.curve
    if not curve or curve[-1][0] <= 0:
        return None
    longest_s = curve[-1][0]
    steps = "".join(f"H{100 * s / longest_s:.1f}V{100 - 100 * rate:.1f}" for s, rate in curve)
    return LimitCurve(task.task, f"M0 100{steps}V100Z", longest_s, task.advice.limit_s)
