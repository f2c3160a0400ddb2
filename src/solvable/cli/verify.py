"""The command `verify`."""

from argparse import Namespace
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


def run_verify(arguments: Namespace) -> int:
    folders = find_tasks(arguments.tasks)
    solution_name = "reference" if arguments.solution is None else arguments.solution
    pooled = (arguments.resume, arguments.changed, arguments.budget, arguments.ray)
    if len(folders) == 1 and not any(pooled):
        try:
            return _verify_one(arguments, folders[0], solution_name)
        except InvalidTaskError as refusal:
            runs_dir = options_from(arguments).runs_dir
            record_ending(runs_dir, folders[0], verify_command(solution_name), refusal)
            raise
    if arguments.artifacts is not None:
        raise UsageError("--artifacts grades one task, outside the pool; leave out the rest")
    return run_on_tasks(arguments, folders, verifying(solution_name), verify_summary)


def _verify_one(arguments: Namespace, folder: Path, solution_name: str) -> int:
    task = load_task(folder)
    if arguments.artifacts is None:
        solution = find_solution(task, solution_name)
    else:
        solution = saved_artifacts(task, Path(arguments.artifacts))
    outputs = Outputs(arguments)
    with TerminalProgress() as progress:
        engine = find_engine(arguments.engine)
        result = verify_alone(task, solution, options_from(arguments), engine, progress)
    summary = verify_summary(result)
    outputs.write(result.document(), [summary])
    if outputs.shows_table:
        print(to_text(summary))
    return exit_code(summary)
