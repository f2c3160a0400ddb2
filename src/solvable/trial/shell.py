"""Let a person work in the container that an attempt gets."""

import sys

from solvable.engine.container import Command, Container
from solvable.engine.process import uninterrupted
from solvable.engine.upload import Upload
from solvable.kit import Check
from solvable.trial.artifacts import collect_artifacts
from solvable.trial.context import Context
from solvable.trial.solve import log_folders

_ASK_TO_GO_BACK = 'read -rp "Go back to the shell? [Y/n] " answer && [[ $answer != [nN]* ]]'


def run_shell(context: Context) -> Check | None:
    """Keeps the artifacts in the run's folder, or returns why they were refused."""
    config = context.task.config
    with context.task_container(context.solve_image()) as container:
        instruction = Upload(context.bundle / "instruction.md", "/instruction.md")
        container.upload(instruction, *log_folders())
        kept = ", ".join(config.artifacts) or "nothing"
        context.progress.notice(f"The task is in /instruction.md. On exit, {kept} is kept.")
        try:
            return _work(context, container)
        except KeyboardInterrupt:  # Also a closed terminal, or a dropped connection.
            _rescue(context, container)
            raise


def _work(context: Context, container: Container) -> Check | None:
    config = context.task.config
    shell = Command(["bash"], user=config.agent.user, workdir=config.environment.workdir)
    while True:
        container.attach(shell)
        refusal = collect_artifacts(context.task, container, context.folder / "artifacts")
        if refusal is None or not sys.stdin.isatty():
            return refusal
        # Hours of work should not go with the container over one stray file.
        context.progress.notice(f"Nothing was kept: {refusal.detail}. Mend it and exit again.")
        if container.attach(Command(["bash", "-c", _ASK_TO_GO_BACK])) != 0:
            return refusal


def _rescue(context: Context, container: Container) -> None:
    with uninterrupted():
        container.stop()
        refusal = collect_artifacts(context.task, container, context.folder / "artifacts")
    if refusal:
        context.progress.notice(f"Nothing was kept: {refusal.detail}")
    else:
        context.progress.notice(f"Your work is kept in {context.folder}")
