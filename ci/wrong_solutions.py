"""Usage: ci/wrong-solutions [TASK...]

The starter and each wrong solution must fail, on a check that it names; accepted ones must pass.
"""

import sys
from collections.abc import Iterator

from solvable.cli import exit_codes
from solvable.cli.main import guarded
from solvable.cli.terminal import TerminalProgress, table
from solvable.engine.detect import find_engine
from solvable.task.finding import find_task, task_folders
from solvable.task.loading import load_task
from solvable.task.model import Task
from solvable.task.solutions import (
    STARTER,
    Solution,
    read_expectation,
    solution_folders,
    solution_in,
)
from solvable.trial.context import Options
from solvable.trial.result import Verdict
from solvable.trial.run import run_trial


def expectations(task: Task) -> Iterator[tuple[Solution, Verdict, list[str]]]:
    """Each solution with its due verdict, and the checks of which one must fail, if named."""
    yield STARTER, Verdict.FAIL, []
    for name, folder in solution_folders(task).items():
        if name.startswith("wrong/"):
            yield solution_in(folder, name), Verdict.FAIL, read_expectation(folder).checks
        else:
            yield solution_in(folder, name), Verdict.PASS, []


def main() -> int:
    tasks = [load_task(find_task(name)) for name in sys.argv[1:] or task_folders()]
    engine = find_engine()
    rows = [("task", "solution", "verdict", "as expected", "failed checks")]
    surprises = []
    for task in tasks:
        for solution, verdict, catchers in expectations(task):
            with TerminalProgress() as progress:
                result = run_trial(task, solution, Options(), engine, progress)
            outcome = result.outcome
            failed = list(dict.fromkeys(c.name for c in outcome.checks if not c.passed))
            caught = not catchers or any(name in failed for name in catchers)
            expected = outcome.verdict is verdict and caught
            cells = (outcome.verdict, "yes" if expected else "NO", ", ".join(failed))
            rows.append((task.name, solution.name, *cells))
            if not expected:
                due = f"{verdict} on {' or '.join(catchers)}" if catchers else verdict
                surprises.append(f"{task.name} {solution.name} should {due}: {result.folder}")
    print(*table(rows), *surprises, sep="\n")
    return exit_codes.FAILED if surprises else exit_codes.PASSED


if __name__ == "__main__":
    sys.exit(guarded(main))
