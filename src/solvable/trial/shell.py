"""Let a person work in the container that an attempt gets."""

import sys

from solvable.engine.container import Command, Container
from solvable.engine.process import uninterrupted
from solvable.engine.upload import Upload
from solvable.kit import Check
from solvable.trial.artifacts import collect_artifacts
from solvable.trial.context import Context
from solvable.trial.setup import log_folders, prepare_place, prepare_step

_ASK_TO_GO_BACK = 'read -rp "Go back to the shell? [Y/n] " answer && [[ $answer != [nN]* ]]'


def run_shell(context: Context) -> Check | None:
    """Keeps the artifacts in the run's folder, or returns why they were refused."""
    config, place, stage = context.task.config, context.solve_place, context.stages[0]
    with context.container(place, network=stage.agent.network) as container:
        prepare_place(container, place, context.folder / "setup.log")
        prepare_step(container, place, stage, context.folder / "setup.log")
        instruction = Upload(stage.folder / "instruction.md", "/instruction.md")
        container.upload(instruction, *log_folders())
        kept = ", ".join(config.artifact_paths) or "nothing"
        context.progress.notice(f"The task is in /instruction.md. On exit, {kept} is kept.")
        try:
            return _work(context, container)
        except KeyboardInterrupt:  # Also a closed terminal, or a dropped connection.
            _rescue(context, container)
            raise


def _work(context: Context, container: Container) -> Check | None:
    config = context.task.config
    shell = Command(["bash"], user=context.stages[0].agent.user, workdir=config.environment.workdir)
    while True:
        container.attach(shell)
        refusal = _keep(context, container)
        if refusal is None or not sys.stdin.isatty():
            return refusal
        # Hours of work should not go with the container over one stray file.
        context.progress.notice(f"Nothing was kept: {refusal.detail}. Mend it and exit again.")
        if container.attach(Command(["bash", "-c", _ASK_TO_GO_BACK])) != 0:
            return refusal


def _rescue(context: Context, container: Container) -> None:
    with uninterrupted():
        container.stop()
        refusal = _keep(context, container)
    if refusal:
        context.progress.notice(f"Nothing was kept: {refusal.detail}")
    else:
        context.progress.notice(f"Your work is kept in {context.folder}")


def _keep(context: Context, container: Container) -> Check | None:
    folder = context.folder / "artifacts"
    return collect_artifacts(context.task, context.stages[0], container, folder)
