"""Apply a solution inside the solve container."""

import shutil
from pathlib import Path, PurePosixPath

from solvable.engine.container import Command, Container
from solvable.engine.upload import Upload
from solvable.errors import UsageError
from solvable.task.solutions import Solution
from solvable.task.sources import copy_files, files_under
from solvable.task.stages import Stage
from solvable.task.variables import resolve
from solvable.trial.artifacts import artifact_uploads
from solvable.trial.context import Context
from solvable.trial.phases import PhaseEnd, run_phase, script_command
from solvable.trial.setup import log_folders

_PATCH_TIMEOUT_S = 60.0


def solve(
    context: Context, container: Container, stage: Stage, solution: Solution
) -> PhaseEnd | None:
    """None for a solution that runs no script."""
    if solution.restores:
        container.output("rm", "-rf", "--", *context.task.config.artifact_paths)
        container.upload(*artifact_uploads(context.task, stage, solution.restores))
    script_folder = _script_folder(context, stage, solution)
    if script_folder is None:
        return None
    context.progress.step(f"Solving {f'{stage.name} ' if stage.name else ''}with {solution.name}")
    container.upload(Upload(script_folder, "/solution"), *log_folders())
    env = {"DEBIAN_FRONTEND": "noninteractive", **resolve(stage.agent.env, context.variables)}
    workdir = context.task.config.environment.workdir
    command = script_command("/solution/solve.sh", env, stage.agent.user, workdir)
    log = context.stage_folder(stage) / "solve.log"
    timeout_s = context.options.conditions.solve_timeout_s or stage.agent.timeout_s
    end = run_phase("solve", stage.name, container, command, log, timeout_s)
    if solution.patch and end.exit.code == 0 and stage == context.stages[-1]:
        _apply_patch(context, container, stage, solution.patch, log)
    return end


def _script_folder(context: Context, stage: Stage, solution: Solution) -> Path | None:
    if folder := solution.script_folder:
        if stage.name and (folder / "steps" / stage.name).is_dir():
            folder = folder / "steps" / stage.name
        if not (folder / "solve.sh").is_file():
            return None  # It leaves this step undone.
        staged = context.scratch / "solution"
        shutil.rmtree(staged, ignore_errors=True)
        copy_files(files_under(folder), staged)
        return staged
    if not solution.runs_reference:
        return None
    if not (stage.solution / "solve.sh").is_file():
        script = context.task.folder / stage.solution.relative_to(context.bundle) / "solve.sh"
        raise UsageError(f"{script} is missing; add it, or use --solution DIR")
    return stage.solution


def _apply_patch(
    context: Context, container: Container, stage: Stage, patch: Path, log: Path
) -> None:
    copy_files({PurePosixPath("change.patch"): patch}, context.scratch)
    container.upload(Upload(context.scratch / "change.patch", "/solution/change.patch"))
    argv = ["patch", "-p1", "--force", "--no-backup-if-mismatch", "--input=/solution/change.patch"]
    command = Command(argv, user=stage.agent.user, workdir=context.task.config.environment.workdir)
    ended = container.run(command, log, _PATCH_TIMEOUT_S)
    if ended.code != 0:
        raise UsageError(
            f"{patch} does not apply; make it again against the reference:\n{ended.last_lines()}"
        )
