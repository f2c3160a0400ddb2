"""A whole trial: attempts until one is no error, then plots and result.json."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from solvable.kit.atomic import write_json
from solvable.task.solutions import Solution
from solvable.trial.attempt import Attempt
from solvable.trial.context import Context
from solvable.trial.hooks import plot
from solvable.trial.result import Machine, Outcome, Result, Verdict


def run_in(
    context: Context,
    solution: Solution,
    bundle_fingerprint: str,
    *,
    before: Callable[[Context], None] = lambda _: None,
    slowdown: float | None = None,
) -> Result:
    """`before` is the first step of each attempt."""
    engine = context.engine
    for number in range(1, context.options.attempts + 1):
        attempt = Attempt(context, solution)
        outcome = attempt.run(before)
        if outcome.verdict is not Verdict.ERROR or number == context.options.attempts:
            break
        folder = _set_aside(context, number)
        context.progress.notice(
            f"Attempt {number} broke in {outcome.phase} ({folder}); trying again."
        )
    warning = plot(context) if context.options.plots else None
    notes = [*attempt.notes, *_remarks(context), *([warning] if warning else [])]
    result = Result(
        task=context.task.name,
        solution=solution.name,
        outcome=_completed(outcome, context, notes),
        fingerprint=bundle_fingerprint,
        attempts=number,
        phases=tuple(attempt.phases),
        toolchain=attempt.toolchain,
        substitutions=context.images.substitutions,
        machine=Machine(engine.cpus, engine.memory_mb, f"{engine.name} {engine.version}", slowdown),
        folder=str(context.folder),
    )
    write_json(context.folder / "result.json", result.document())
    return result


def _set_aside(context: Context, number: int) -> str:
    """Move a broken attempt's files out of the next one's way."""
    files = [path for path in context.folder.iterdir() if not path.name.startswith("attempt-")]
    folder = context.folder / f"attempt-{number}"
    folder.mkdir()
    for path in files:
        path.rename(folder / path.name)
    return str(folder)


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
