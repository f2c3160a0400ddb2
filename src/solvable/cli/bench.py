"""solvable bench"""

from argparse import Namespace

from solvable.cli import exit_codes
from solvable.cli.terminal import TerminalProgress
from solvable.engine.detect import find_engine
from solvable.kit.text import printable
from solvable.task.finding import find_task
from solvable.task.loading import load_task
from solvable.trial.context import open_context
from solvable.trial.hooks import bench
from solvable.trial.options import Options


def run(arguments: Namespace) -> int:
    task = load_task(find_task(arguments.task))
    options = Options(data=arguments.data, seed=arguments.seed, base=arguments.base)
    with (
        TerminalProgress() as progress,
        open_context(task, options, find_engine(arguments.engine), progress) as context,
    ):

        def show(line: str) -> None:
            progress.clear()
            print(printable(line))

        succeeded = bench(context, show)
        progress.notice(f"{'Logs' if succeeded else 'The benchmark failed'}: {context.folder}")
    return exit_codes.PASSED if succeeded else exit_codes.FAILED
