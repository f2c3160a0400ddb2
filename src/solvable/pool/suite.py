"""Run one procedure on each of many tasks."""

import contextlib
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar

from solvable.engine.detect import find_engine
from solvable.errors import InfrastructureError, OutageError, UnsupportedTaskError, UsageError
from solvable.pool.batch import Batch, Host, digest, earlier_batches, identify, open_batch
from solvable.pool.local import LocalWorkers
from solvable.pool.scheduler import Budget, Plan, Scheduler, Workers
from solvable.support.files import write_json
from solvable.support.folders import make_runs_folder
from solvable.support.progress import Progress
from solvable.support.runs import NOT_RUN_SUFFIX, now
from solvable.task.loading import load_task
from solvable.task.model import Task
from solvable.trial.context import check_data_folder, open_assembled
from solvable.trial.options import Options
from solvable.trial.result import NotRun, NotRunVerdict

T = TypeVar("T")
LEFT_OUT = "the budget ran out; add --resume to go on"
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
    """`not_run` says why `value` is no result, if it is none. `folder` is the task's."""

    task: str
    value: T | Unchanged | UsageError | InfrastructureError
    folder: Path = Path()
    not_run: NotRun | None = None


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
    host = Host(None if settings.ray else find_engine(settings.engine))
    plans = [_plan(folder, procedure, options, settings, host, progress) for folder in folders]
    unfinished = dict(enumerate(folders))
    with contextlib.ExitStack() as stack:
        for plan in plans:
            stack.callback(plan.close)
        workers = stack.enter_context(contextlib.closing(_workers(settings, host, progress)))
        scheduler: Scheduler[T | Unchanged] = Scheduler(workers, settings.budget, progress)
        try:
            for index, value in scheduler.run(plans):
                folder = unfinished.pop(index)
                not_run = record_ending(options.runs_dir, folder, procedure.command, value)
                yield Entry(folder.resolve().name, value, folder, not_run)
        except (KeyboardInterrupt, OutageError, OSError) as stop:
            progress.notice(_KEPT)
            for folder in unfinished.values():
                record_ending(options.runs_dir, folder, procedure.command, stop)
            raise


def record_ending(runs_dir: Path, folder: Path, command: str, value: object) -> NotRun | None:
    """Leave word for the report if `value` is no result, and else take back any earlier word."""
    origin = folder.resolve()
    file = runs_dir / origin.name / f"{digest((command, str(origin)))}{NOT_RUN_SUFFIX}"
    why = _why_not_run(value)
    passed_in = str(value.folder) if isinstance(value, Unchanged) else ""
    not_run = NotRun(origin.name, *why, command, passed_in, str(origin), now()) if why else None
    with contextlib.suppress(OSError):  # The user is told all the same.
        if not_run is None:
            file.unlink(missing_ok=True)
        else:
            make_runs_folder(runs_dir)
            file.parent.mkdir(exist_ok=True)
            write_json(file, not_run.document())
    return not_run


def _why_not_run(value: object) -> tuple[NotRunVerdict, str] | None:
    if isinstance(value, Unchanged):
        return "unchanged", f"skipped, since it passed as it is in {value.folder}"
    if value is None:
        return "left out", LEFT_OUT
    if isinstance(value, KeyboardInterrupt | OutageError | OSError):
        return "left out", "the command was stopped; add --resume to go on"
    if isinstance(value, UsageError):
        return "unsupported" if isinstance(value, UnsupportedTaskError) else "invalid", str(value)
    return ("error", str(value)) if isinstance(value, InfrastructureError) else None


def _workers(settings: PoolSettings, host: Host, progress: Progress) -> Workers:
    if host.engine:
        return LocalWorkers(host.engine, progress, settings.jobs)
    try:
        from solvable.pool.cluster import RayWorkers
    except ImportError as error:
        raise UsageError("--ray needs Ray: pip install 'solvable[ray]'") from error
    assert settings.ray
    progress.step(f"Connecting to {settings.ray}")
    return RayWorkers(settings.ray, settings.engine, settings.jobs, progress)


def _plan(
    folder: Path,
    procedure: Procedure[T],
    options: Options,
    settings: PoolSettings,
    host: Host,
    progress: Progress,
) -> Plan[T | Unchanged]:
    task = load_task(folder)
    with open_assembled(task) as assembled:
        inputs, request = procedure.inputs(task), procedure.request
        identity = identify(assembled, options, procedure.command, *inputs, host=host)
        earlier = []
        if settings.changed or settings.resume:
            earlier = list(earlier_batches(options.runs_dir, task, identity, request, host))
        # The newest that came to an end decides, so a later failure is not hidden.
        ended = [(path, passed) for path, passed in earlier if passed is not None]
        if settings.changed and ended and ended[0][1]:
            return Unchanged(ended[0][0])
        resumed = earlier[0][0] if settings.resume and earlier else None
        if settings.resume and not resumed:
            progress.notice(f"{task.name}: no run with these files and options to resume.")
        with open_batch(assembled, options, identity, resumed) as batch:
            batch.request, batch.host = request, host
            return (yield from procedure.plan(batch))
