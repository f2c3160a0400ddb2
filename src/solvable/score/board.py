"""From runs to the figures that are published. docs/formats.md describes each field."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

from solvable.errors import UsageError, suggest
from solvable.score.configurations import caveats
from solvable.score.hours import Advice, advise
from solvable.score.rates import (
    Comparison,
    Estimate,
    Tally,
    average_rate,
    compare,
    pass_rate,
    rerun_error,
)
from solvable.score.runs import AgentRun, Counting, Reading, Skipped
from solvable.support.runs import time_text

NO_DOMAIN = "(none)"


@dataclass(frozen=True)
class ScoreRequest:
    """Without `k`, each model's is the fewest runs that it has of a task."""

    counting: Counting = field(default_factory=Counting)
    k: int | None = None
    pair: tuple[str, str] | None = None
    coverage: float = 0.95


@dataclass(frozen=True)
class Standing:
    """One model, on one domain or, with `domain` None, on all."""

    model: str
    domain: str | None
    passes: int
    runs: int
    timeouts: int
    pass_at_1: Estimate
    rerun_error: float | None
    k: int
    pass_at_k: Estimate | None
    avg_at_k: Estimate | None
    mean_score: float | None
    mean_tokens: float | None
    mean_steps: float | None
    mean_cost_usd: float | None
    median_time_share: float | None
    mean_repeated_calls: float | None


@dataclass(frozen=True)
class TaskStanding:
    """Over the agents' runs; over scripts' too if there are no others."""

    task: str
    domain: str
    passes: int
    runs: int
    timeouts: int
    solved: Literal["never", "sometimes", "always"]
    present_limit_s: float | None
    advice: Advice


@dataclass(frozen=True)
class Rerun:
    model: str
    task: str
    reason: str
    source: str


@dataclass(frozen=True)
class Scoreboard:
    rule: str
    counts: Mapping[str, int]
    models: tuple[Standing, ...]
    domains: tuple[Standing, ...]
    tasks: tuple[TaskStanding, ...]
    comparison: Comparison | None
    reruns: tuple[Rerun, ...]
    skipped: tuple[Skipped, ...]
    notes: tuple[str, ...] = ()
    last_run_at: str = ""

    def document(self) -> dict[str, Any]:
        return {"schema": 1, "kind": "score", **asdict(self)}


def make_scoreboard(reading: Reading, request: ScoreRequest) -> Scoreboard:
    scored = _with_zeros([run for run in map(request.counting.counted, reading.runs) if run])
    by_model = _grouped(scored, lambda run: run.model)
    models = [_standing(runs, None, request.k) for runs in by_model.values()]
    models.sort(key=lambda standing: (-standing.pass_at_1.value, -standing.runs, standing.model))
    domain_of = {run.task: run.domain for run in scored if run.domain}
    domains = [
        _standing(runs, domain, request.k)
        for standing in models
        for domain, runs in _grouped(
            by_model[standing.model], lambda run: domain_of.get(run.task, NO_DOMAIN)
        ).items()
    ]
    agents = [standing.model for standing in models if by_model[standing.model][0].is_agent]
    states = Counter(run.state for run in reading.runs)
    counts = {
        "read": len(reading.runs),
        "scored": len(scored),
        "passed": sum(run.passed for run in scored),
        "timed_out": sum(run.timed_out for run in scored),
        "lost": states["lost"],
        "unfinished": states["unfinished"],
    }
    return Scoreboard(
        rule=str(request.counting),
        counts=counts,
        models=tuple(models),
        domains=tuple(domains) if domain_of else (),
        tasks=tuple(
            _task_standing(runs, domain_of.get(task, ""), request.coverage)
            for task, runs in _grouped(scored, lambda run: run.task).items()
        ),
        comparison=_comparison(by_model, [standing.model for standing in models], request.pair),
        reruns=tuple(
            Rerun(r.model, r.task, r.error, r.source) for r in reading.runs if r.state != "graded"
        ),
        skipped=tuple(reading.skipped),
        notes=tuple(caveats(reading, {name: _tallies(by_model[name]) for name in agents})),
        last_run_at=time_text(reading.last_run_s) if reading.last_run_s else "",
    )


def _with_zeros(runs: Sequence[AgentRun]) -> list[AgentRun]:
    """A failure scores 0, but only on a task that has scores."""
    tasks = {run.task for run in runs if run.score is not None}
    return [
        replace(run, score=0.0)
        if run.score is None and not run.passed and run.task in tasks
        else run
        for run in runs
    ]


def _grouped(runs: Iterable[AgentRun], key: Callable[[AgentRun], str]) -> dict[str, list[AgentRun]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return dict(sorted(groups.items()))


def _tallies(runs: Iterable[AgentRun]) -> dict[str, Tally]:
    by_task = _grouped(runs, lambda run: run.task)
    return {task: (sum(run.passed for run in own), len(own)) for task, own in by_task.items()}


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known else None


def _standing(runs: Sequence[AgentRun], domain: str | None, k: int | None) -> Standing:
    tallies = list(_tallies(runs).values())
    k = k or min(count for _, count in tallies)
    graded = [run for run in runs if run.state == "graded"]
    shares = [min(1, r.seconds / r.limit_s) for r in graded if r.limit_s and r.seconds is not None]
    pass_at_1 = pass_rate(tallies)
    assert pass_at_1 is not None
    return Standing(
        model=runs[0].model,
        domain=domain,
        passes=sum(run.passed for run in runs),
        runs=len(runs),
        timeouts=sum(run.timed_out for run in runs),
        pass_at_1=pass_at_1,
        rerun_error=rerun_error(tallies),
        k=k,
        pass_at_k=pass_rate(tallies, k),
        avg_at_k=average_rate(tallies, k),
        mean_score=_mean(run.score for run in runs),
        mean_tokens=_mean(run.tokens for run in graded),
        mean_steps=_mean(run.steps for run in graded),
        mean_cost_usd=_mean(run.cost_usd for run in graded),
        median_time_share=statistics.median(shares) if shares else None,
        mean_repeated_calls=_mean(run.repeated_calls for run in graded),
    )


def _task_standing(runs: Sequence[AgentRun], domain: str, coverage: float) -> TaskStanding:
    agents = [run for run in runs if run.is_agent]
    runs = agents or runs
    passes = sum(run.passed for run in runs)
    limits_s = [run.limit_s for run in runs if run.limit_s]
    present_s = statistics.mode(limits_s) if limits_s else None
    return TaskStanding(
        task=runs[0].task,
        domain=domain,
        passes=passes,
        runs=len(runs),
        timeouts=sum(run.timed_out for run in runs),
        solved="never" if not passes else "always" if passes == len(runs) else "sometimes",
        present_limit_s=present_s,
        advice=advise([run for run in agents if run.state == "graded"], coverage, present_s),
    )


def _comparison(
    by_model: Mapping[str, Sequence[AgentRun]], ranked: Sequence[str], pair: tuple[str, str] | None
) -> Comparison | None:
    """By default, of the two leading agents."""
    names = [_find_model(name, ranked) for name in pair or ()]
    names = names or [name for name in ranked if by_model[name][0].is_agent][:2]
    if len(names) < 2:
        return None
    comparison = compare(names[0], names[1], {name: _tallies(by_model[name]) for name in names})
    if pair and not comparison:
        raise UsageError(f"--compare: {' and '.join(names)} ran no task in common")
    return comparison


def _find_model(name: str, models: Sequence[str]) -> str:
    matches = [name] if name in models else [m for m in models if name.lower() in m.lower()]
    if len(matches) != 1:
        hint = f"it fits {', '.join(matches)}" if matches else suggest(name, models)
        raise UsageError(f"--compare {name}: names no one model; {hint}")
    return matches[0]
