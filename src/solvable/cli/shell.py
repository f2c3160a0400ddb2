"""solvable shell"""

import shlex
from argparse import Namespace

from solvable.cli import exit_codes
from solvable.cli.terminal import TerminalProgress
from solvable.engine.detect import find_engine
from solvable.task.finding import find_task
from solvable.task.loading import load_task
from solvable.trial.context import open_context
from solvable.trial.options import Options
from solvable.trial.shell import run_shell


def run(arguments: Namespace) -> int:
    task = load_task(find_task(arguments.task))
    engine = find_engine(arguments.engine)
    with (
        TerminalProgress() as progress,
        open_context(task, Options(base=arguments.base), engine, progress) as context,
    ):
        if refusal := run_shell(context):
            progress.notice(f"Nothing was kept: {refusal.detail}")
            return exit_codes.FAILED
        if task.config.artifacts:
            grade = ["solvable", "verify", arguments.task, "--artifacts", str(context.folder)]
            progress.notice(f"To grade your work: {shlex.join(grade)}")
    return exit_codes.PASSED
