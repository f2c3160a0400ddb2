"""Apply a solution inside the solve container."""

from pathlib import Path, PurePosixPath

from solvable.engine.container import Command, Container
from solvable.engine.upload import Upload
from solvable.errors import UsageError
from solvable.task.solutions import Solution
from solvable.task.sources import copy_files, files_under
from solvable.trial.artifacts import artifact_uploads
from solvable.trial.context import Context
from solvable.trial.phases import PhaseEnd, run_phase, script_command

_PATCH_TIMEOUT_S = 60.0


def solve(context: Context, container: Container, solution: Solution) -> PhaseEnd | None:
    """None for a solution that runs no script."""
    if solution.restores:
        container.output("rm", "-rf", "--", *context.task.config.artifacts)
        container.upload(*artifact_uploads(context.task, solution.restores))
    script_folder = _script_folder(context, solution)
    if script_folder is None:
        return None
    context.progress.step(f"Solving with {solution.name}")
    container.upload(Upload(script_folder, "/solution"), *log_folders())
    config = context.task.config
    env = {"DEBIAN_FRONTEND": "noninteractive", **config.solution.env}
    command = script_command(
        "/solution/solve.sh", env, config.agent.user, config.environment.workdir
    )
    log = context.folder / "solve.log"
    end = run_phase("solve", container, command, log, config.agent.timeout_sec)
    if solution.patch and end.exit.code == 0:
        _apply_patch(context, container, solution.patch, log)
    return end


def log_folders() -> list[Upload]:
    """The folders that Harbor gives every container, open to all as there."""
    return [Upload(None, f"/logs/{name}", 0o777) for name in ("agent", "artifacts", "verifier")]


def _script_folder(context: Context, solution: Solution) -> Path | None:
    if solution.script_folder:
        staged = context.scratch / "solution"
        copy_files(files_under(solution.script_folder), staged)
        return staged
    if not solution.runs_reference:
        return None
    if not (context.bundle / "solution/solve.sh").is_file():
        raise UsageError(
            f"{context.task.folder}/solution/solve.sh is missing; add it, or use --solution DIR"
        )
    return context.bundle / "solution"


def _apply_patch(context: Context, container: Container, patch: Path, log: Path) -> None:
    copy_files({PurePosixPath("change.patch"): patch}, context.scratch)
    container.upload(Upload(context.scratch / "change.patch", "/solution/change.patch"))
    config = context.task.config
    argv = ["patch", "-p1", "--force", "--no-backup-if-mismatch", "--input=/solution/change.patch"]
    command = Command(argv, user=config.agent.user, workdir=config.environment.workdir)
    ended = container.run(command, log, _PATCH_TIMEOUT_S)
    if ended.code != 0:
        raise UsageError(
            f"{patch} does not apply; make it again against the reference:\n{ended.last_lines()}"
        )
