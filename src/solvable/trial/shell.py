"""Let a person work in the container that an attempt gets."""

import sys

from solvable.engine.container import Command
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
