"""Helpers for checking your own tasks from your own pytest suite."""

import os
from collections.abc import Sequence

import pytest

from solvable.api import audit_task, find_tasks, verify_task
from solvable.audit.records import GROUPS
from solvable.cli.summary import summarise
from solvable.errors import InfrastructureError
from solvable.report.sheet import Sheet
from solvable.report.task_sheets import audit_sheet, verify_sheet
from solvable.trial.result import Result

__all__ = ["assert_audit_clean", "assert_rejected", "assert_solvable", "each_task"]
_Path = str | os.PathLike[str]


def each_task(*folders: _Path) -> pytest.MarkDecorator:
    """Runs a test once for each task in `folders`, as its argument `task`."""
    tasks = find_tasks(*folders)
    return pytest.mark.parametrize("task", tasks, ids=[task.resolve().name for task in tasks])


def assert_solvable(
    task: _Path, *, solution: _Path = "reference", seed: int | None = None
) -> Result:
    result = verify_task(task, solution=solution, seed=seed)
    _require(result.outcome.passed, verify_sheet(result))
    return result


def assert_rejected(
    task: _Path, solution: _Path = "starter", *, check: str | None = None
) -> Result:
    """With `check`, that one must be among those that fail."""
    result = verify_task(task, solution=solution)
    failed = result.outcome.failed_checks
    _require(not result.outcome.passed and (check is None or check in failed), verify_sheet(result))
    return result


def assert_audit_clean(task: _Path, *, only: Sequence[str] = GROUPS) -> None:
    audit = audit_task(task, only=only)
    _require(audit.verdict == "pass", audit_sheet(audit))


def _require(holds: bool, sheet: Sheet) -> None:
    if sheet.verdict == "error":  # Never a rejection, and no fault of the solution.
        raise InfrastructureError(summarise(sheet))
    if not holds:
        pytest.fail(summarise(sheet), pytrace=False)
