"""The command `verify`."""

import contextlib
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from solvable.cli.outputs import Outputs
from solvable.cli.suite import exit_code, options_from, run_on_tasks
from solvable.cli.terminal import TerminalProgress
from solvable.engine.detect import find_engine
from solvable.errors import InvalidTaskError, UsageError
from solvable.pool.suite import record_ending
from solvable.pool.verifying import verify_alone, verify_command, verifying
from solvable.report.task_summaries import verify_summary
from solvable.report.text import to_text
from solvable.task.finding import find_tasks
from solvable.task.loading import load_task
from solvable.task.solutions import find_solution, saved_artifacts
from solvable.trial.options import Options


def run_verify(arguments: Namespace) -> int:
    folders = find_tasks(arguments.tasks)
    solution_name = "reference" if arguments.solution is None else arguments.solution
    pooled = (arguments.resume, arguments.changed, arguments.budget, arguments.ray)
    if len(folders) == 1 and not any(pooled):
        return _verify_one(arguments, folders[0], solution_name)
    if arguments.artifacts is not None:
        raise UsageError("--artifacts grades one task, outside the pool; leave out the rest")
    return run_on_tasks(arguments, folders, verifying(solution_name), verify_summary)


def _verify_one(arguments: Namespace, folder: Path, solution_name: str) -> int:
    options = options_from(arguments)
    with _refusal_recorded(options, folder, solution_name):
        task = load_task(folder)
    if arguments.artifacts is None:
        solution = find_solution(task, solution_name)
    else:
        solution = saved_artifacts(task, Path(arguments.artifacts))
    outputs = Outputs(arguments)
    with TerminalProgress() as progress, _refusal_recorded(options, folder, solution.name):
        engine = find_engine(arguments.engine)
        result = verify_alone(task, solution, options, engine, progress)
    summary = verify_summary(result)
    outputs.write(result.document(), [summary])
    if outputs.shows_table:
        print(to_text(summary))
    return exit_code(summary)


@contextlib.contextmanager
def _refusal_recorded(options: Options, folder: Path, solution_name: str) -> Iterator[None]:
    """For the report, unless it may be the user's data that is refused."""
    try:
        yield
    except UsageError as refusal:
        if isinstance(refusal, InvalidTaskError) or options.data is None:
            record_ending(options.runs_dir, folder, verify_command(solution_name), refusal)
        raise
