"""The units of work that a pool hands to its workers."""

import fcntl
import functools
import shutil
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from solvable.engine.client import Engine
from solvable.engine.images import ImageBuilder
from solvable.engine.ownership import scratch_folder
from solvable.errors import full_disk, is_full_disk
from solvable.kit import measure_slowdown
from solvable.support.files import write_json
from solvable.support.progress import Progress
from solvable.support.runs import held, read_record
from solvable.task.steps import solve_environment, steps
from solvable.trial.context import AssembledTask, Context, Images
from solvable.trial.hooks import check_data
from solvable.trial.options import Options
from solvable.trial.result import Result, Verdict, parse_result
from solvable.trial.run import run_trial
from solvable.trial.solvers import Solver
from solvable.trial.verify import Grader

# For a task that declares none.
_ASSUMED_CPUS, _ASSUMED_MEMORY_MB = 1.0, 2048


@dataclass(frozen=True)
class Demand:
    """An `exclusive` job shares its cores with no other."""

    cpus: float
    memory_mb: int
    exclusive: bool


@dataclass(frozen=True)
class Job:
    """`key` names it among its task's jobs, and `folder` takes all that it writes."""

    key: str
    assembled: AssembledTask
    folder: Path
    options: Options
    timed: bool = False

    @property
    def demand(self) -> Demand:
        config, bundle = self.assembled.task.config, self.assembled.bundle
        environments = [
            solve_environment(config, bundle),
            *(s.verifier_environment for s in steps(config, bundle)),
        ]
        asked = [environment.config for environment in environments if environment]
        memory_mb = max(table.memory_limit_mb or _ASSUMED_MEMORY_MB for table in asked)
        return Demand(
            max(table.cpus or _ASSUMED_CPUS for table in asked),
            int(memory_mb * self.options.conditions.memory_factor),
            self.timed,
        )

    @property
    def kind(self) -> str:
        """Jobs of a kind take about as long as each other."""
        return self.key

    @property
    def kept(self) -> str | None:
        """The subfolder of `folder` that a broken or killed run leaves for the next, if any."""
        return None

    def stored(self) -> object | None:
        """What an earlier run of this job came to, if that stands."""
        return None

    def perform(self, context: Context) -> object:
        raise NotImplementedError


@dataclass(frozen=True)
class Build(Job):
    """Checks the user's data and builds the images, so that no trial is timed beside that."""

    def perform(self, context: Context) -> Images:
        check_data(context)
        context.build_images()
        return Images(context.images.built, context.images.substitutions)


@dataclass(frozen=True, kw_only=True)
class Trial(Job):
    solver: Solver
    grader: Grader = field(default_factory=Grader)

    @property
    def kind(self) -> str:
        return f"{self.solver.name} {self.options.conditions.contended}"

    def record(self, result: Result) -> None:
        write_json(self.folder / "result.json", result.document())

    def recorded(self) -> dict[str, Any]:
        """The document of the result that `record` was given; empty if there is none."""
        return read_record(self.folder / "result.json")

    def stored(self) -> Result | None:
        try:
            result = parse_result(self.recorded())
        except ValueError:
            return None
        return None if result.outcome.verdict is Verdict.ERROR else result

    def perform(self, context: Context) -> Result:
        slowdown = _slowdown() if self.timed else None
        return run_trial(context, self.solver, self.grader, slowdown=slowdown)


@functools.cache
def _slowdown() -> float:
    return round(measure_slowdown().cpu, 3)


def execute(job: Job, engine: Engine, progress: Progress) -> object:
    """Safe to repeat: it waits for any worker that still has the job, and keeps what that did."""
    try:
        job.folder.mkdir(parents=True, exist_ok=True)
        with held(job.folder, fcntl.LOCK_EX), scratch_folder() as scratch:
            if (stored := job.stored()) is not None:
                return stored
            empty_folder(job.folder, but=job.kept)
            return job.perform(_context(job, engine, progress, scratch))
    except OSError as error:
        if is_full_disk(error):
            raise full_disk(error.filename or job.folder) from error
        raise


def empty_folder(folder: Path, but: str | None = None) -> None:
    for path in folder.iterdir():
        if path.name == but:
            continue
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _context(job: Job, engine: Engine, progress: Progress, scratch: Path) -> Context:
    assembled, log = job.assembled, job.folder / "build.log"
    known = (dict(assembled.images.substitutions), dict(assembled.images.built))
    images = ImageBuilder(engine, log, progress, job.options.base, *known, job.options.bases)
    return Context(
        assembled, job.options, engine, progress, images, job.folder, scratch, is_data_checked=True
    )
