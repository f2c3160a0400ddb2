"""Whatever does the work on a task, and the solver that applies a solution's files."""

import shutil
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Self

from solvable.engine.container import Command
from solvable.engine.upload import Upload
from solvable.errors import UsageError
from solvable.task.solutions import Solution
from solvable.task.sources import copy_files, files_under
from solvable.task.steps import Step
from solvable.task.variables import resolve
from solvable.trial.artifacts import artifact_uploads, clear_artifacts
from solvable.trial.context import Context
from solvable.trial.phases import PhaseEnd, run_phase, script_command
from solvable.trial.result import Outcome, Verdict
from solvable.trial.workspace import Workspace, log_folders

_PATCH_TIMEOUT_S = 60.0


@dataclass(frozen=True)
class SolveResult:
    """How a solver's work on one step ended. With a `failure`, the work is not graded."""

    end: PhaseEnd | None = None
    failure: Outcome | None = None

    def explain(self, outcome: Outcome) -> Outcome:
        """A script may carry on after the kernel has killed one of its programs, and then fail."""
        limit = self.end.broken_limit() if self.end else None
        if limit and outcome.verdict is Verdict.FAIL:
            return replace(outcome, verdict=limit.verdict, phase=limit.phase, reason=limit.reason)
        return outcome


class Solver(ABC):
    """The pool pickles a solver to its workers, so it holds settings and nothing that is open."""

    @property
    @abstractmethod
    def name(self) -> str:
        """What a result calls its solution."""

    @abstractmethod
    def solve(self, workspace: Workspace, step: Step) -> SolveResult:
        """Work on one step, and leave the work in the workspace's container."""

    @property
    def folders(self) -> list[Path]:
        """Those that it reads on the host, beside the bundle."""
        return []

    def relocated(self, folders: Mapping[Path, Path]) -> Self:
        """The same solver on another machine, which has a copy of each of its `folders`."""
        return self


def solve(workspace: Workspace, step: Step, solver: Solver) -> SolveResult:
    workspace.begin(step)
    solved = solver.solve(workspace, step)
    if solved.end:
        workspace.journal.record(solved.end)
    return solved


@dataclass(frozen=True)
class ScriptSolver(Solver):
    """Restores a solution's files, runs its script and applies its patch. The starter has none."""

    solution: Solution

    @property
    def name(self) -> str:
        return self.solution.name

    @property
    def folders(self) -> list[Path]:
        return self.solution.folders

    def relocated(self, folders: Mapping[Path, Path]) -> Self:
        solution = self.solution
        moved = replace(
            solution,
            restores=solution.restores and folders[solution.restores],
            script_folder=solution.script_folder and folders[solution.script_folder],
            patch=solution.patch and folders[solution.patch.parent] / solution.patch.name,
        )
        return replace(self, solution=moved)

    def solve(self, workspace: Workspace, step: Step) -> SolveResult:
        context, container, solution = workspace.context, workspace.container, self.solution
        if solution.restores:
            clear_artifacts(context.task, container, solution.restores)
            container.upload(*artifact_uploads(context.task, step, solution.restores))
        script_folder = self._script_folder(context, step)
        if script_folder is None:
            return SolveResult()
        context.progress.step(f"Solving {f'{step.name} ' if step.name else ''}with {self.name}")
        end = _run_script(workspace, step, script_folder)
        if end.exit.code == 0:
            if solution.patch and step == context.steps[-1]:
                _apply_patch(workspace, step, solution.patch, end.log)
            return SolveResult(end)
        if end.exit.code and not end.oom_kills:
            note = f"solve.sh exited with {end.exit.code}; the log is {end.log}"
            workspace.journal.notes.append(f"{note}\n{end.exit.last_lines(3)}".strip())
        return SolveResult(end, failure=end.broken_limit())

    def _script_folder(self, context: Context, step: Step) -> Path | None:
        if folder := self.solution.script_folder:
            if step.name and (folder / "steps" / step.name).is_dir():
                folder = folder / "steps" / step.name
            if not (folder / "solve.sh").is_file():
                return None  # It leaves this step undone.
            staged = context.scratch / "solution"
            shutil.rmtree(staged, ignore_errors=True)
            copy_files(files_under(folder), staged)
            return staged
        if not self.solution.runs_reference:
            return None
        if not (step.solution / "solve.sh").is_file():
            script = context.task.folder / step.solution.relative_to(context.bundle) / "solve.sh"
            raise UsageError(f"{script} is missing; add it, or use --solution DIR")
        return step.solution


def _run_script(workspace: Workspace, step: Step, folder: Path) -> PhaseEnd:
    context, container = workspace.context, workspace.container
    container.upload(Upload(folder, "/solution"), *log_folders())
    env = {"DEBIAN_FRONTEND": "noninteractive", **resolve(step.agent.env, context.variables)}
    workdir = context.task.config.environment.workdir
    output_file = "/logs/agent/oracle.txt"
    command = script_command("/solution/solve.sh", env, step.agent.user, workdir, output_file)
    log = context.step_folder(step) / "solve.log"
    timeout_s = context.options.conditions.solve_timeout_s or step.agent.timeout_s
    return run_phase("solve", step.name, container, command, log, timeout_s)


def _apply_patch(workspace: Workspace, step: Step, patch: Path, log: Path) -> None:
    context, container = workspace.context, workspace.container
    copy_files({PurePosixPath("change.patch"): patch}, context.scratch)
    container.upload(Upload(context.scratch / "change.patch", "/solution/change.patch"))
    argv = ["patch", "-p1", "--force", "--no-backup-if-mismatch", "--input=/solution/change.patch"]
    command = Command(argv, user=step.agent.user, workdir=context.task.config.environment.workdir)
    ended = container.run(command, log, _PATCH_TIMEOUT_S)
    if ended.code != 0:
        raise UsageError(
            f"{patch} does not apply; make it again against the reference:\n{ended.last_lines()}"
        )
