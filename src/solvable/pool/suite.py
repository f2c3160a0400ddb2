"""Run one procedure on each of many tasks."""

import contextlib
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from solvable.engine.detect import find_engine
from solvable.errors import InfrastructureError, OutageError, UsageError
from solvable.pool.batch import Batch, earlier_batches, identify, open_batch
from solvable.pool.local import LocalWorkers
from solvable.pool.scheduler import Budget, Plan, Scheduler, Workers
from solvable.support.progress import Progress
from solvable.task.loading import load_task
from solvable.task.model import Task
from solvable.trial.context import check_data_folder, open_assembled
from solvable.trial.options import Options

T = TypeVar("T")
_KEPT = "Finished trials are kept: add --resume to go on from them."


@dataclass(frozen=True)
class PoolSettings:
    engine: str | None = None
    jobs: int | None = None
    resume: bool = False
    changed: bool = False
    budget: Budget = field(default_factory=Budget)
    ray: str | None = None


@dataclass(frozen=True)
class Procedure(Generic[T]):
    """`inputs` gives the folders, beside the bundle, that `plan` reads."""

    command: str
    plan: Callable[[Batch], Plan[T]]
    inputs: Callable[[Task], Sequence[Path]] = lambda _: ()
    request: str = ""


@dataclass(frozen=True)
class Unchanged:
    """The task passed in `folder`, and is the same now."""

    folder: Path


@dataclass(frozen=True)
class Entry(Generic[T]):
    task: str
    value: T | Unchanged | UsageError | InfrastructureError


def run_suite(
    folders: Sequence[Path],
    procedure: Procedure[T],
    options: Options,
    settings: PoolSettings,
    progress: Progress,
) -> Generator[Entry[T], None, None]:
    """An entry for each task, as it ends. One task's error does not stop the others."""
    check_data_folder(options.data)
    if settings.ray and options.data:
        raise UsageError("--data does not travel to a cluster; leave out one of --data and --ray")
    plans = [_plan(folder, procedure, options, settings, progress) for folder in folders]
    with contextlib.ExitStack() as stack:
        for plan in plans:
            stack.callback(plan.close)
        workers = stack.enter_context(contextlib.closing(_workers(settings, progress)))
        scheduler: Scheduler[T | Unchanged] = Scheduler(workers, settings.budget, progress)
        try:
            for index, value in scheduler.run(plans):
                yield Entry(folders[index].resolve().name, value)
        except (KeyboardInterrupt, OutageError, OSError):
            progress.notice(_KEPT)
            raise


def _workers(settings: PoolSettings, progress: Progress) -> Workers:
    if not settings.ray:
        return LocalWorkers(find_engine(settings.engine), progress, settings.jobs)
    try:
        from solvable.pool.cluster import RayWorkers
    except ImportError as error:
        raise UsageError("--ray needs Ray: pip install 'solvable[ray]'") from error
    progress.step(f"Connecting to {settings.ray}")
    return RayWorkers(settings.ray, settings.engine, settings.jobs)


def _plan(
    folder: Path,
    procedure: Procedure[T],
    options: Options,
    settings: PoolSettings,
    progress: Progress,
) -> Plan[T | Unchanged]:
    task = load_task(folder)
    with open_assembled(task) as assembled:
        identity = identify(assembled, options, procedure.command, *procedure.inputs(task))
        earlier = list(earlier_batches(options.runs_dir, task, identity, procedure.request))
        # The newest that came to an end decides, so a later failure is not hidden.
        ended = [(path, passed) for path, passed in earlier if passed is not None]
        if settings.changed and ended and ended[0][1]:
            return Unchanged(ended[0][0])
        resumed = earlier[0][0] if settings.resume and earlier else None
        if settings.resume and not resumed:
            progress.notice(f"{task.name}: no run with these files and options to resume.")
        with open_batch(assembled, options, identity, resumed) as batch:
            batch.request = procedure.request
            return (yield from procedure.plan(batch))
