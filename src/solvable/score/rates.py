"""Pass rates over tasks. Runs of one task resemble each other, so the task is the unit."""

import math
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from solvable.support.intervals import exact_interval, mean_interval, t_bound, t_tails

Tally = tuple[int, int]  # Of one task: passes, runs.


@dataclass(frozen=True)
class Estimate:
    """With a 95% interval. One task gives no standard error, and an interval for itself alone."""

    value: float
    standard_error: float | None
    low: float
    high: float
    tasks: int


@dataclass(frozen=True)
class Comparison:
    """`first` less `second`, on the tasks that both ran: a paired t-test."""

    first: str
    second: str
    tasks: int
    difference: float
    low: float | None
    high: float | None
    p_value: float | None
    wins: int
    losses: int


def pass_at_k(passes: int, runs: int, k: int) -> float:
    """The chance that k of the runs, drawn without replacement, hold a pass."""
    return 1 - math.prod(max(0, runs - passes - i) / (runs - i) for i in range(k))


def over_tasks(rates: Sequence[float], draws: float) -> Estimate:
    """The mean of the tasks' `rates`, which rest on `draws` independent tries at most.

    Unlike mean ± t·SE, the interval holds near 0 and 1, and never falls when a rate rises.
    """
    count, mean = len(rates), min(1.0, statistics.fmean(rates))
    if count == 1:
        return Estimate(mean, None, *exact_interval(mean * draws, draws), count)
    variance = math.fsum((rate - mean) ** 2 for rate in rates) / (count - 1) / count
    return Estimate(mean, math.sqrt(variance), *mean_interval(rates), count)


def pass_rate(tallies: Sequence[Tally], k: int = 1) -> Estimate | None:
    """pass@k, over the tasks with at least k runs."""
    usable = [(passes, runs) for passes, runs in tallies if runs >= k]
    rates = [pass_at_k(passes, runs, k) for passes, runs in usable]
    return over_tasks(rates, sum(runs for _, runs in usable) / k) if usable else None


def average_rate(tallies: Sequence[Tally], k: int) -> Estimate | None:
    """avg@k: the mean of k runs of each task that has as many. Further runs sharpen it."""
    return pass_rate([(passes, runs) for passes, runs in tallies if runs >= k])


def rerun_error(tallies: Sequence[Tally]) -> float | None:
    """The standard error of pass@1 if these same tasks were run again."""
    if any(runs < 2 for _, runs in tallies):
        return None
    variances = (p / n * (1 - p / n) / (n - 1) for p, n in tallies)
    return math.sqrt(math.fsum(variances)) / len(tallies)


def compare(
    first: str, second: str, tallies: Mapping[str, Mapping[str, Tally]]
) -> Comparison | None:
    """`tallies` are by model, then task. None if the two share no task."""
    ours, theirs = tallies[first], tallies[second]
    gaps = [p / n - theirs[t][0] / theirs[t][1] for t, (p, n) in ours.items() if t in theirs]
    if not gaps:
        return None
    mean, count = statistics.fmean(gaps), len(gaps)
    record = (sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps))
    error = statistics.stdev(gaps) / math.sqrt(count) if count > 1 else 0
    if error < 1e-12:  # With no spread there is nothing to test against.
        return Comparison(first, second, count, mean, None, None, None, *record)
    reach, p_value = t_bound(count - 1) * error, t_tails(mean / error, count - 1)
    bounds = (max(-1.0, mean - reach), min(1.0, mean + reach))
    return Comparison(first, second, count, mean, *bounds, p_value, *record)
