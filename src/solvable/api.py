"""The commands as functions. Each raises UsageError or InfrastructureError, and prints nothing."""

import math
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from solvable.audit import plan as audit_plan
from solvable.audit.records import GROUPS, Audit
from solvable.calibrate import plan as calibrate_plan
from solvable.calibrate.records import Calibration
from solvable.engine.detect import find_engine
from solvable.errors import UsageError, suggest
from solvable.harness import needing_extra
from solvable.pool.suite import PoolSettings, Procedure, Unchanged, run_suite
from solvable.pool.verifying import verify_alone
from solvable.score.board import Scoreboard, ScoreRequest, make_scoreboard
from solvable.score.reading import read_runs
from solvable.support.progress import Progress
from solvable.task import finding
from solvable.task.loading import load_task
from solvable.task.solutions import find_solution
from solvable.trial.options import Options, PassRule
from solvable.trial.result import Result

if TYPE_CHECKING:
    from solvable.pool.attempting import Attempts

_Path = str | os.PathLike[str]
_T = TypeVar("_T")


def find_tasks(*names_or_paths: _Path) -> list[Path]:
    """The task folders that the arguments are, or hold."""
    return finding.find_tasks([os.fspath(argument) for argument in names_or_paths])


def verify_task(
    task: _Path,
    *,
    solution: _Path = "reference",
    seed: int | None = None,
    data: _Path | None = None,
    runs_dir: _Path = "runs",
) -> Result:
    """Grade `solution`: a folder, a name under wrong/ or accepted/, or `starter`."""
    loaded = load_task(finding.find_task(os.fspath(task)))
    options = Options(None if data is None else os.fspath(data), seed, runs_dir=Path(runs_dir))
    chosen = find_solution(loaded, os.fspath(solution))
    return verify_alone(loaded, chosen, options, find_engine(), Progress())


def calibrate_task(
    task: _Path,
    *,
    idle: int = 5,
    contended: int = 3,
    factors: Mapping[str, float] | None = None,
    write: bool = False,
    runs_dir: _Path = "runs",
) -> Calibration:
    request = calibrate_plan.CalibrationRequest(idle, contended, factors=factors or {}, write=write)
    return _run_one(task, calibrate_plan.calibrating(request), runs_dir)


def audit_task(
    task: _Path,
    *,
    only: Sequence[str] = GROUPS,
    mutants: int = 20,
    repeats: int | None = None,
    runs_dir: _Path = "runs",
) -> Audit:
    """With no budget."""
    for group in only:
        if group not in GROUPS:
            raise UsageError(f"no group of checks is called {group}; {suggest(group, GROUPS)}")
    return _run_one(
        task, audit_plan.auditing(audit_plan.AuditRequest(only, mutants, repeats)), runs_dir
    )


def attempt_task(
    task: _Path,
    model: str,
    *,
    base_url: str | None = None,
    k: int = 1,
    effort: str | None = None,
    hours: float | None = None,
    max_cost: float | None = None,
    context_tokens: int | None = None,
    checkpoint_minutes: float = 5,
    resume: bool = False,
    runs_dir: _Path = "runs",
) -> "Attempts":
    """Have `model` attempt the task `k` times. It needs the extra `solvable[harness]`."""
    limits = {"k": k, "hours": hours, "max_cost": max_cost, "context_tokens": context_tokens}
    for name, value in limits.items():
        if value is not None and not 0 < value < math.inf:
            raise UsageError(f"{name} is {value}; give a number over 0")
    with needing_extra():
        from solvable.pool.attempting import AttemptRequest, attempting
    request = AttemptRequest(
        model=model,
        base_url=base_url,
        k=k,
        effort=effort,
        hours=hours,
        max_cost=max_cost,
        context_tokens=context_tokens,
        checkpoint_minutes=checkpoint_minutes,
    )
    return _run_one(task, attempting(request), runs_dir, resume=resume)


def score_runs(*paths: _Path, tasks: _Path | None = None) -> Scoreboard:
    folders = [] if tasks is None else [Path(tasks)]
    return make_scoreboard(read_runs([Path(p) for p in paths], folders, PassRule()), ScoreRequest())


def _run_one(task: _Path, procedure: Procedure[_T], runs_dir: _Path, resume: bool = False) -> _T:
    folder, options = finding.find_task(os.fspath(task)), Options(runs_dir=Path(runs_dir))
    [entry] = run_suite([folder], procedure, options, PoolSettings(resume=resume), Progress())
    if isinstance(entry.value, Exception):
        raise entry.value
    assert not isinstance(entry.value, Unchanged)
    return entry.value
