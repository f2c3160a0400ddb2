"""The life of a trial: build, solve, collect, verify; then plots and result.json."""

import time
from collections.abc import Iterator
from dataclasses import replace

from solvable.support.files import write_json
from solvable.support.runs import now
from solvable.trial.artifacts import collect
from solvable.trial.context import Context
from solvable.trial.hooks import check_data, plot
from solvable.trial.journal import Journal
from solvable.trial.result import Machine, Outcome, Phase, Result, Verdict
from solvable.trial.rewards import combine, ends_the_trial
from solvable.trial.solvers import Solver, solve
from solvable.trial.verify import Grader, verify
from solvable.trial.workspace import contention, open_workspace


def run_steps(context: Context, solver: Solver, grader: Grader, journal: Journal) -> Outcome:
    """One try at a trial. A failure to solve or to collect leaves nothing to verify."""
    outcomes = {}
    build(context, journal)
    with contention(context), open_workspace(context, journal) as workspace:
        for step in context.steps:
            solved = solve(workspace, step, solver)
            outcome = solved.failure or collect(workspace, step) or verify(workspace, step, grader)
            outcomes[step.name] = solved.explain(outcome)
            if ends_the_trial(step, outcome):
                break
    return combine(outcomes, context.task.config.multi_step_reward_strategy, context.options.rule)


def build(context: Context, journal: Journal) -> None:
    journal.phase = "build"
    if not context.is_data_checked:
        check_data(context)
    started = time.monotonic()
    context.build_images()
    journal.phases.append(Phase("build", round(time.monotonic() - started, 2)))


def run_trial(
    context: Context, solver: Solver, grader: Grader | None = None, *, slowdown: float | None = None
) -> Result:
    """Try until there is a verdict, or no try is left, and store the result."""
    engine, journal = context.engine, Journal(context)
    outcome = journal.retrying(
        lambda: run_steps(context, solver, grader or Grader(), journal),
        context.folder,
        "trying again",
    )
    warning = plot(context) if context.options.plots else None
    notes = [*journal.notes, *_remarks(context), *([warning] if warning else [])]
    result = Result(
        task=context.task.name,
        solution=solver.name,
        outcome=_completed(outcome, context, notes),
        fingerprint=context.assembled.fingerprint,
        attempts=journal.tries,
        phases=tuple(journal.phases),
        toolchain=journal.toolchain,
        substitutions=context.images.substitutions,
        machine=Machine(engine.cpus, engine.memory_mb, f"{engine.name} {engine.version}", slowdown),
        folder=str(context.folder),
        revision=context.task.config.settings.revision,
        origin=str(context.task.folder.resolve()),
        finished_at=now(),
    )
    write_json(context.folder / "result.json", result.document())
    return result


def _completed(outcome: Outcome, context: Context, notes: list[str]) -> Outcome:
    """Fill in what the verifier had no chance to say."""
    lost = outcome.verdict not in (Verdict.PASS, Verdict.ERROR)
    return replace(
        outcome,
        score=0.0 if lost and context.task.config.settings.score else outcome.score,
        seed=context.seed if outcome.seed is None else outcome.seed,
        notes=(*outcome.notes, *notes),
    )


def _remarks(context: Context) -> Iterator[str]:
    asked, engine = context.task.config.environment, context.engine
    if asked.cpus and asked.cpus > engine.cpus:
        yield f"ran on {engine.cpus} CPUs, all there are; the task asks for {asked.cpus:g}"
    if (memory_mb := asked.memory_limit_mb) and memory_mb > engine.memory_mb:
        yield f"ran in {engine.memory_mb} MB, all there is; the task asks for {memory_mb}"
    if storage_mb := asked.storage_mb or asked.storage:
        yield f"the task's {storage_mb} MB of storage is not enforced as a limit"
    if context.variables:
        yield f"the task was given the host's {', '.join(context.variables)}"
    yield from context.task.warnings
