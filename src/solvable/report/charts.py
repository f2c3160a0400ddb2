"""The report's charts. They are laid out in percent, so they fit any width and keep their text."""

import math
from collections.abc import Sequence

from solvable.calibrate.records import Calibration, Judgement
from solvable.report.markup import Markup, tag
from solvable.report.sheet import duration, percent, quantity
from solvable.score.board import Standing, TaskStanding


def _mark(kind: str, left: float, width: float | None = None, title: str | None = None) -> Markup:
    style = f"left:{100 * left:.2f}%" + ("" if width is None else f";width:{100 * width:.2f}%")
    return tag("i", class_=kind, style=style, title=title)


def _lane(label: str, value: str, marks: Sequence[Markup]) -> Markup:
    words = tag("div", tag("span", label), tag("span", value, class_="value"), class_="label")
    return tag("div", words, tag("div", marks, class_="track"), class_="lane")


def _figure(lanes: Sequence[Markup], *caption: str) -> Markup:
    return tag("figure", lanes, tag("figcaption", caption)) if lanes else Markup()


def pass_rates(standings: Sequence[Standing]) -> Markup:
    lanes = [
        _lane(
            standing.model,
            percent(rate.value),
            [_mark("bar", 0, rate.value), _mark("whisker", rate.low, rate.high - rate.low)],
        )
        for standing in standings
        for rate in [standing.pass_at_1]
    ]
    return _figure(lanes, "pass@1 from 0 to 100%, with its 95% interval over tasks.")


def time_use(standings: Sequence[Standing]) -> Markup:
    lanes = [
        _lane(standing.model, percent(share), [_mark("bar", 0, share)])
        for standing in standings
        if (share := standing.median_time_share) is not None
    ]
    return _figure(lanes, "The median share of the time limit that a run used.")


def timing_samples(calibration: Calibration) -> Markup:
    lanes = [_limit_lane(calibration, limit) for limit in calibration.limits]
    key = [
        tag("span", tag("i", class_=kind), words, class_="key")
        for kind, words in (
            ("idle", "idle"),
            ("contended", "contended"),
            ("slow", "too slow"),
            ("present", "present limit"),
            ("proposed", "proposed"),
        )
    ]
    return _figure([lane for lane in lanes if lane], *key, "Scales are logarithmic.")


def _limit_lane(calibration: Calibration, limit: Judgement) -> Markup:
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
        return Markup()
    points.append(("present", limit.present, "present limit"))
    points += [("proposed", limit.proposed, "proposed")] if limit.proposed else []
    points = [point for point in points if point[1] > 0]
    least, most = (extreme(value for _, value, _ in points) for extreme in (min, max))
    low, high = math.log(least / 1.3), math.log(most * 1.3)
    marks = [
        _mark(kind, (math.log(x) - low) / (high - low), title=f"{name}: {quantity(x, limit.unit)}")
        for kind, x, name in points
    ]
    return _lane(limit.name, f"{quantity(least)} to {quantity(most, limit.unit)}", marks)


def limit_curve(task: TaskStanding) -> Markup:
    curve = task.advice.curve
    if not curve or curve[-1][0] <= 0:
        return Markup()
    longest_s = curve[-1][0]
    steps = "".join(f"H{100 * s / longest_s:.1f}V{100 - 100 * rate:.1f}" for s, rate in curve)
    shapes = [tag("path", d=f"M0 100{steps}V100Z", class_="curve")]
    advice = ""
    if limit_s := task.advice.limit_s:
        shapes.append(tag("path", d=f"M{100 * limit_s / longest_s:.1f} 0V100", class_="advice"))
        advice = f" The dashed line is the recommended {duration(limit_s)}."
    picture = tag("svg", shapes, viewBox="0 0 100 100", preserveAspectRatio="none", role="img")
    return _figure(
        [tag("div", task.task, class_="label"), picture],
        f"Pass rate, 0 to 100%, against a limit of 0 to {duration(longest_s)}.{advice}",
    )
