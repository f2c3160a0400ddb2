"""A task's pass rate as a function of its time limit, and the limit that follows."""

import math
import statistics
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from solvable.score.runs import AgentRun

LEAST_PASSES = 10
SHOWN_SHARES = (0.25, 0.5, 1)  # Of the present limit. The curve has a point at each.
_CURVE_POINTS = 24
_LEAST_S = 1e-6


@dataclass(frozen=True)
class Advice:
    """`curve` holds limits in seconds with their pass rates. `high_s` is None if out of sight."""

    limit_s: float | None
    low_s: float | None
    high_s: float | None
    reason: str
    curve: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class _Incidence:
    times_s: list[float]
    rates: list[float]
    open_share: float  # Of runs that might yet pass or fail, beyond the longest one seen.

    def at(self, limit_s: float) -> float:
        index = bisect_right(self.times_s, limit_s)
        return self.rates[index - 1] if index else 0.0

    def time_to(self, rate: float) -> float | None:
        index = bisect_left(self.rates, rate - 1e-12)
        return self.times_s[index] if index < len(self.rates) else None


def advise(runs: Sequence[AgentRun], coverage: float, present_s: float | None = None) -> Advice:
    """The least limit that keeps `coverage` of the passes that no limit at all would give."""
    timed = sorted(
        (seconds, run.timed_out and not run.passed, run.passed, run.limit_s or math.inf)
        for run in runs
        if (seconds := _seconds(run)) >= _LEAST_S
    )
    if not timed:
        return Advice(None, None, None, "no agent's run has a time", ())
    incidence, longest_s = _aalen_johansen(timed), timed[-1][0]
    limits_s = [longest_s * index / _CURVE_POINTS for index in range(1, _CURVE_POINTS + 1)]
    limits_s += [min(longest_s, share * present_s) for share in SHOWN_SHARES] if present_s else []
    rates = {round(s, 3): round(incidence.at(s * (1 + 1e-12)), 4) for s in sorted(limits_s)}
    curve = tuple(rates.items())
    count = len(incidence.times_s)
    if count < LEAST_PASSES:
        return Advice(None, None, None, f"{count} timed passes; {LEAST_PASSES} are needed", curve)
    eventual = incidence.rates[-1] + _passes_beyond(timed, incidence)
    if (limit_s := incidence.time_to(coverage * eventual)) is None:
        reason = "runs were still passing when time ran out; try some with a longer limit"
        return Advice(None, incidence.times_s[-1], None, reason, curve)
    spread = 1.96 * math.sqrt(coverage * (1 - coverage) / count)
    low_s, high_s = (incidence.time_to((coverage + s) * eventual) for s in (-spread, spread))
    return Advice(limit_s, low_s, high_s, f"keeps {coverage:.0%} of passes", curve)


def _seconds(run: AgentRun) -> float:
    """A run that timed out was stopped at its limit, however long the stopping took."""
    if run.timed_out and run.limit_s:
        return min(run.seconds or run.limit_s, run.limit_s)
    return run.seconds or 0.0


_Timed = tuple[float, bool, bool, float]  # Seconds, is censored, passed, limit.


def _aalen_johansen(timed: Sequence[_Timed]) -> _Incidence:
    """A run that gave up never passes; one that timed out might have."""
    times_s, rates, rate, working = [], [], 0.0, 1.0
    for index, (seconds, is_censored, passed, _) in enumerate(timed):
        if not is_censored:
            share = working / (len(timed) - index)
            working -= share
            if passed:
                rate += share
                times_s.append(seconds)
                rates.append(rate)
    return _Incidence(times_s, rates, working)


def _passes_beyond(timed: Sequence[_Timed], incidence: _Incidence) -> float:
    """The lesser of two estimates, since each can only be wrong by being too large.

    One takes the open runs to pass as often as the last to finish did, though some may be stuck
    for good. The other extends the tail of the passes' times.
    """
    if incidence.open_share < 1e-9:
        return 0.0
    longest_s = timed[-1][0]
    finished = [passed for _, is_censored, passed, _ in timed if not is_censored]
    latest = finished[-max(LEAST_PASSES, len(finished) // 10) :]
    by_outcome = incidence.open_share * statistics.fmean(latest)
    passes = [(s, max(s, min(cut_s, longest_s))) for s, _, passed, cut_s in timed if passed]
    start_s, mean_s = _mean_excess_s(passes)
    in_tail = incidence.rates[-1] - incidence.at(start_s)
    return min(
        by_outcome, in_tail / math.expm1(min(max((longest_s - start_s) / mean_s, 1e-9), 700))
    )


_TAIL_SHARE, _LEAST_IN_TAIL = 0.3, 8


def _mean_excess_s(passes: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """Where the tail starts, and the mean of the exponential that fits it best.

    Each of `passes`, in order of time, is a time and the limit that it ran under. That limit cut
    off any longer one, so the likelihood is that of a truncated exponential.
    """
    count = min(len(passes) - 1, max(_LEAST_IN_TAIL, int(_TAIL_SHARE * len(passes))))
    start_s, tail = passes[-count - 1][0], passes[-count:]
    seen_s = sum(seconds - start_s for seconds, _ in tail)
    rooms_s = Counter(limit_s - start_s for _, limit_s in tail if limit_s > start_s)

    def expected_s(mean_s: float) -> float:
        return sum(
            times * (mean_s - room_s / math.expm1(min(room_s / mean_s, 700)))
            for room_s, times in rooms_s.items()
        )

    low_s, high_s = 1e-9 * passes[-1][0], 100 * passes[-1][0]
    for _ in range(40):
        mean_s = math.sqrt(low_s * high_s)
        low_s, high_s = (mean_s, high_s) if expected_s(mean_s) < seen_s else (low_s, mean_s)
    return start_s, low_s
