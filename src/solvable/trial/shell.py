"""A person as the solver, in the container that an attempt gets."""

import sys

from solvable.engine.container import Command
from solvable.engine.process import uninterrupted
from solvable.engine.upload import Upload
from solvable.kit import Check
from solvable.task.steps import Step
from solvable.trial.artifacts import save_artifacts
from solvable.trial.result import Outcome, Verdict
from solvable.trial.solvers import Solver, SolveResult
from solvable.trial.workspace import Workspace, log_folders

_ASK_TO_GO_BACK = 'read -rp "Go back to the shell? [Y/n] " answer && [[ $answer != [nN]* ]]'


class ShellSolver(Solver):
    """It saves the artifacts itself, while the person can still mend what is refused."""

    @property
    def name(self) -> str:
        return "shell"

    def solve(self, workspace: Workspace, step: Step) -> SolveResult:
        context = workspace.context
        instruction = Upload(step.folder / "instruction.md", "/instruction.md")
        workspace.container.upload(instruction, *log_folders())
        kept = ", ".join(context.task.config.artifact_paths) or "nothing"
        context.progress.notice(f"The task is in /instruction.md. On exit, {kept} is kept.")
        try:
            refusal = _work(workspace, step)
        except KeyboardInterrupt:  # Also a closed terminal, or a dropped connection.
            _rescue(workspace, step)
            raise
        return SolveResult(failure=Outcome(Verdict.FAIL, checks=(refusal,)) if refusal else None)


def _work(workspace: Workspace, step: Step) -> Check | None:
    context, container = workspace.context, workspace.container
    shell = Command(["bash"], user=step.agent.user, workdir=context.task.config.environment.workdir)
    while True:
        container.attach(shell)
        refusal = _keep(workspace, step)
        if refusal is None or not sys.stdin.isatty():
            return refusal
        # Hours of work should not go with the container over one stray file.
        context.progress.notice(f"Nothing was kept: {refusal.detail}. Mend it and exit again.")
        if container.attach(Command(["bash", "-c", _ASK_TO_GO_BACK])) != 0:
            return refusal


def _rescue(workspace: Workspace, step: Step) -> None:
    context = workspace.context
    with uninterrupted():
        workspace.container.stop()
        refusal = _keep(workspace, step)
    if refusal:
        context.progress.notice(f"Nothing was kept: {refusal.detail}")
    else:
        context.progress.notice(f"Your work is kept in {context.folder}")


def _keep(workspace: Workspace, step: Step) -> Check | None:
    context = workspace.context
    return save_artifacts(context.task, step, workspace.container, context.folder / "artifacts")
