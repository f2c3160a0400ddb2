"""Assemble every task; then test and verify as many as the hour holds, the latest changed first."""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lint import lint_task, needs_own_image
from repository import git, load_tasks, on_host, paths_of, shared_data, tests_folder
from run_tests import run_task_tests
from solvable.cli.main import guarded
from solvable.task.model import Task
from solvable.trial.context import open_assembled

BUDGET_MINUTES = 60
# Installing, linting and `make test`, on two cores with no images.
COMMON_COLD_MINUTES = 20


@dataclass
class Tally:
    """Names of tasks, in the order that they were taken up."""

    passed: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def latest_first(tasks: Sequence[Task]) -> list[Task]:
    """Of tasks that one commit changed, as through a shared image, the one whose own folders
    changed later leads; and then the slower, which would be the first to find no room."""

    def order(task: Task) -> tuple[int, int, float]:
        own = (f"solutions/{task.name}", tests_folder(task))
        return _age(task.root, paths_of(task)), _age(task.root, own), -_cold_minutes(task)

    return sorted(tasks, key=order)


def _age(root: Path, paths: Sequence[str]) -> int:
    """The commits since the last that changed one of `paths`; -1 for a change not committed."""
    if not (root / ".git").exists():
        return 0
    if git(root, "status", "--porcelain", "--", *paths):
        return -1
    commit = git(root, "log", "-1", "--format=%H", "--", *paths).strip()
    return int(git(root, "rev-list", "--count", f"{commit}..HEAD"))


def _cold_minutes(task: Task) -> float:
    return task.config.settings.development.cold_minutes


def take_turns(
    tasks: Sequence[Task], check: Callable[[Task], bool], elapsed_minutes: Callable[[], float]
) -> Tally:
    """Time counts as it passed or as a machine with no images would need it, whichever is more."""
    tally, cold_minutes = Tally(), float(COMMON_COLD_MINUTES)
    for task in tasks:
        if max(elapsed_minutes(), cold_minutes) + _cold_minutes(task) > BUDGET_MINUTES:
            tally.left_out.append(task.name)
        else:
            cold_minutes += _cold_minutes(task)
            (tally.passed if check(task) else tally.failed).append(task.name)
    return tally


def conclude(tally: Tally, latest: str) -> int:
    for title, names in vars(tally).items():
        print(f"{title.replace('_', ' ').capitalize()}: {', '.join(names) or 'none'}")
    if latest in tally.left_out:
        print(
            f"{latest} changed last, and does not fit in {BUDGET_MINUTES} minutes; make it quicker"
        )
    return int(bool(tally.failed) or latest in tally.left_out)


def check_task(task: Task, tasks: Sequence[Task]) -> bool:
    """All that `ci/lint --common` and `make test` have not done for it."""
    started, data = time.monotonic(), shared_data(task)
    print(f"== {task.name}", file=sys.stderr, flush=True)
    results = [
        not needs_own_image(task, tasks) or lint_task(task),
        task.config.settings.development.in_make_test or run_task_tests(task),
        on_host(["solvable", "verify", task.name]) == 0,
        data is None or on_host(["solvable", "verify", f"--data={data}", task.name]) == 0,
    ]
    minutes = (time.monotonic() - started) / 60
    print(f"{task.name} took {minutes:.1f} minutes; its cold_minutes is {_cold_minutes(task):g}")
    return all(results)


def main() -> int:
    parser = argparse.ArgumentParser(prog="ci/within_budget.py", description=__doc__)
    text = "when the hour began, in seconds since 1970; default: now"
    parser.add_argument("--since", type=float, default=time.time(), help=text)
    since_s = parser.parse_args().since
    tasks = latest_first(load_tasks())
    for task in tasks:
        with open_assembled(task) as assembled:
            print(f"{task.name} is valid, and assembles to {assembled.fingerprint[:12]}")
    tally = take_turns(
        tasks, lambda task: check_task(task, tasks), lambda: (time.time() - since_s) / 60
    )
    return conclude(tally, tasks[0].name)


if __name__ == "__main__":
    sys.exit(guarded(main))
