"""A whole trial: attempts until one is no error, then plots and result.json."""

from collections.abc import Iterator
from dataclasses import replace

from solvable.engine.client import Engine
from solvable.folders import fingerprint
from solvable.kit.atomic import write_json
from solvable.progress import Progress
from solvable.task.model import Task
from solvable.task.solutions import Solution
from solvable.trial.attempt import Attempt
from solvable.trial.context import Context, Options, open_context
from solvable.trial.hooks import plot
from solvable.trial.result import Machine, Outcome, Result, Verdict

MAX_ATTEMPTS = 3


def run_trial(
    task: Task, solution: Solution, options: Options, engine: Engine, progress: Progress
) -> Result:
    with open_context(task, options, engine, progress) as context:
        bundle_fingerprint = fingerprint(context.bundle)
        for number in range(1, MAX_ATTEMPTS + 1):
            attempt = Attempt(context, solution)
            outcome = attempt.run()
            if outcome.verdict is not Verdict.ERROR or number == MAX_ATTEMPTS:
                break
            folder = _set_aside(context, number)
            progress.notice(f"Attempt {number} broke in {outcome.phase} ({folder}); trying again.")
        warning = plot(context)
        notes = [*attempt.notes, *_shortfalls(task, engine), *([warning] if warning else [])]
        result = Result(
            task=task.name,
            solution=solution.name,
            outcome=_completed(outcome, context, notes),
            fingerprint=bundle_fingerprint,
            attempts=number,
            phases=tuple(attempt.phases),
            toolchain=attempt.toolchain,
            substitutions=context.images.substitutions,
            machine=Machine(engine.cpus, engine.memory_mb, f"{engine.name} {engine.version}"),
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


def _shortfalls(task: Task, engine: Engine) -> Iterator[str]:
    asked = task.config.environment
    if asked.cpus and asked.cpus > engine.cpus:
        yield f"ran on {engine.cpus} CPUs, all there are; the task asks for {asked.cpus:g}"
    if (memory_mb := asked.memory_limit_mb) and memory_mb > engine.memory_mb:
        yield f"ran in {engine.memory_mb} MB, all there is; the task asks for {memory_mb}"
    if storage_mb := asked.storage_mb or asked.storage:
        yield f"the task's {storage_mb} MB of storage is not enforced as a limit"
