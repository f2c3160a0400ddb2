"""Helpers for checking your own tasks from your own pytest suite."""

import os
from collections.abc import Sequence

import pytest

from solvable.api import audit_task, find_tasks, verify_task
from solvable.audit.records import GROUPS
from solvable.errors import InfrastructureError
from solvable.report.summary import Summary
from solvable.report.task_summaries import audit_summary, verify_summary
from solvable.report.text import to_text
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
    _require(result.outcome.passed, verify_summary(result))
    return result


def assert_rejected(
    task: _Path, solution: _Path = "starter", *, check: str | None = None
) -> Result:
    """With `check`, that one must be among those that fail."""
    result = verify_task(task, solution=solution)
    failed = result.outcome.failed_checks
    _require(
        not result.outcome.passed and (check is None or check in failed), verify_summary(result)
    )
    return result


def assert_audit_clean(task: _Path, *, only: Sequence[str] = GROUPS) -> None:
    audit = audit_task(task, only=only)
    _require(audit.verdict == "pass", audit_summary(audit))


def _require(holds: bool, summary: Summary) -> None:
    if summary.verdict == "error":  # Never a rejection, and no fault of the solution.
        raise InfrastructureError(to_text(summary))
    if not holds:
        pytest.fail(to_text(summary), pytrace=False)
