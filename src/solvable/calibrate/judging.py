"""From the trials of solutions that must pass to a proposal and a verdict for each limit."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from solvable.calibrate.limits import Limit
from solvable.calibrate.records import Judgement, PassRate, Policy, Sample, Soundness, round_up
from solvable.support.intervals import exact_interval
from solvable.trial.result import Result

_TAIL_QUANTILE = statistics.NormalDist().inv_cdf(0.99)
_LEAST_USE = 0.01
_DISTURBING_LOAD = 0.3  # One busy process takes at least 0.5 of a core.
_LONG_RUN_S = 5


@dataclass(frozen=True)
class Measurement:
    result: Result
    contended: bool


@dataclass(frozen=True)
class Need:
    """What the runs ask of one limit. Below `least` it is too tight."""

    worst: float
    least: float
    wanted: float
    reason: str


def need_of(
    limit: Limit, runs: Sequence[Measurement], policy: Policy, waits_s: float = 0
) -> Need | None:
    """`waits_s` is what a submission can spend by using every other limit in full."""
    groups: dict[tuple[str, bool], list[float]] = defaultdict(list)
    for run in runs:
        if run.result.outcome.passed and (use := limit.scaled_use(run.result)):
            groups[run.result.solution, run.contended].append(max(use.value, _LEAST_USE))
    if not groups:
        return None
    worst = max(map(max, groups.values()))
    if limit.kind == "memory":
        wanted = policy.memory_headroom * worst
        return Need(worst, wanted, wanted, f"{policy.memory_headroom:g} times the highest peak")
    cover_s = policy.slow_machine * waits_s
    floor = policy.least_timeout_s if limit.kind == "timeout" else 2 * (limit.target or 0)
    wanted, reason = max(
        (policy.headroom * worst, f"{policy.headroom:g} times the slowest run"),
        (max(map(_tail, groups.values())), "the 99th percentile of a heavy tail"),
        (floor - cover_s, "the least timeout" if limit.kind == "timeout" else "twice the target"),
    )
    if waits_s:
        reason += f", and {policy.slow_machine:g} times the {waits_s:.0f} s of all other limits"
    return Need(worst, policy.tight * worst + waits_s, wanted + cover_s, reason)


def _tail(values: Sequence[float]) -> float:
    """The 99th percentile of a log-normal fit, held to ten times what was seen."""
    if len(values) < 3:
        return 0
    logs = [math.log(value) for value in values]
    fitted = math.exp(statistics.fmean(logs) + _TAIL_QUANTILE * statistics.stdev(logs))
    return min(fitted, 10 * max(values))


def judge(
    limit: Limit, need: Need | None, runs: Sequence[Measurement], policy: Policy
) -> Judgement:
    uses = [(use, run.result.outcome) for run in runs if (use := limit.use(run.result))]
    cut = [use.value for use, _ in uses if use.is_cut]
    complete = sum(outcome.passed for _, outcome in uses)
    worst = max([*cut, *([need.worst] if need else [])], default=None)

    def verdict(word: Soundness, reason: str, proposed: float | None = None) -> Judgement:
        facts = (worst, proposed, limit.is_writable, reason)
        return Judgement(limit.name, limit.unit, limit.present, word, *facts)

    proposed = round_up(need.wanted) if need and limit.kind != "attempt" else None
    if cut and limit.kind == "memory":
        proposed = proposed if proposed and proposed > limit.present else None
        return verdict("too tight", f"the kernel killed {len(cut)} of {len(runs)} runs", proposed)
    if cut:
        limit_text = "it" if limit.kind == "attempt" else "even the lifted one; raise --factor lift"
        return verdict("too tight", f"{len(cut)} of {len(runs)} runs outlasted {limit_text}")
    enough = complete >= policy.least_runs
    if need and limit.present < need.least:
        return verdict("too tight", need.reason, proposed if enough else None)
    if not need or not enough:
        return verdict("too few runs", f"{complete} passed, and {policy.least_runs:g} are needed")
    if limit.kind == "attempt":
        return verdict("sound", "for the reference; `solvable score` sets it from agents' runs")
    ceiling = policy.loose * max(need.wanted, _highest_peak_mb(limit, runs))
    return verdict("loose" if limit.present > ceiling else "sound", need.reason, proposed)


def _highest_peak_mb(limit: Limit, runs: Sequence[Measurement]) -> float:
    """With the files in memory, which may have come after the programs' own peak."""
    phases = (phase for run in runs for phase in run.result.phases)
    return max((p.peak_mb or 0 for p in phases if (p.name, p.step) in limit.phases), default=0)


def failures(result: Result, limits: Sequence[Limit]) -> list[str]:
    """Why the run would not pass the present limits. It ran under lifted ones."""
    over = [
        limit.name
        for limit in limits
        if limit.is_writable and (use := limit.use(result)) and use.value > limit.present
    ]
    own = [] if result.outcome.passed else result.outcome.failed_checks[:1] or ["fail"]
    return list(dict.fromkeys([*(["no reward"] if result.gave_no_reward else own), *over]))


def contended_failures(
    solution: str, runs: Sequence[Measurement], limits: Sequence[Limit]
) -> dict[str, Measurement]:
    """The causes of failure that no idle run showed, each with the first run that did."""
    own = [(run, failures(run.result, limits)) for run in runs if run.result.solution == solution]
    idle = {cause for run, causes in own if not run.contended for cause in causes}
    return {causes[0]: run for run, causes in reversed(own) if causes and causes[0] not in idle}


def pass_rate(
    solution: str,
    runs: Sequence[Measurement],
    limits: Sequence[Limit],
    controls: Sequence[Measurement] = (),
) -> PassRate:
    """`controls` are idle repeats of contended runs that failed. They are not counted."""
    found = [failures(run.result, limits) for run in runs if run.result.solution == solution]
    causes = Counter(reasons[0] for reasons in found if reasons)
    passes = len(found) - causes.total()
    low, high = exact_interval(passes, len(found))
    contended = tuple(contended_failures(solution, [*runs, *controls], limits))
    interval = (round(low, 4), round(high, 4))
    return PassRate(solution, passes, len(found), *interval, dict(causes), contended)


def disturbed_runs(idle: Sequence[Sample]) -> list[Sample]:
    """Those that shared their cores. A few short ones may have met our own work on other trials."""
    found = [sample for sample in idle if (sample.outside_load or 0) >= _DISTURBING_LOAD]
    lengths_s = (sum(p.wall_s for p in s.phases if p.name != "build") for s in found)
    return found if 2 * len(found) > len(idle) or max(lengths_s, default=0) >= _LONG_RUN_S else []
