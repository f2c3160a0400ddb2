"""One try at a trial, from images to outcome."""

import time
from dataclasses import dataclass, field

from solvable.engine.container import Container
from solvable.errors import InfrastructureError
from solvable.task.solutions import Solution
from solvable.trial.artifacts import collect_artifacts
from solvable.trial.context import Context
from solvable.trial.hooks import check_data
from solvable.trial.result import Outcome, Phase, PhaseName, Verdict
from solvable.trial.solve import solve
from solvable.trial.verify import read_toolchain, verify


@dataclass
class Attempt:
    """Gathers measurements as it goes, so that they outlast an error."""

    context: Context
    solution: Solution
    phases: list[Phase] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    toolchain: dict[str, str] = field(default_factory=dict)
    _current: PhaseName = "build"

    def run(self) -> Outcome:
        try:
            return self._steps()
        except InfrastructureError as error:
            return Outcome(Verdict.ERROR, self._current, str(error))

    def _steps(self) -> Outcome:
        context = self.context
        check_data(context)
        solve_image, verify_image = self._build_images()
        with context.task_container(solve_image) as container:
            if stopped := self._solve(container):
                return stopped
            if verify_image is None:
                return self._verify(container)
            container.stop()
            if refusal := collect_artifacts(context.task, container, context.folder / "artifacts"):
                return Outcome(Verdict.FAIL, checks=(refusal,))
        with context.task_container(verify_image) as container:
            return self._verify(container)

    def _build_images(self) -> tuple[str, str | None]:
        started = time.monotonic()
        solve_image = self.context.solve_image()
        separate = self.context.task.config.has_separate_verifier
        verify_image = self.context.verify_image() if separate else None
        self.phases.append(Phase("build", round(time.monotonic() - started, 2)))
        self._current = "solve"
        return solve_image, verify_image

    def _solve(self, container: Container) -> Outcome | None:
        """An outcome if a limit ends the trial here. A script that merely fails is still graded."""
        end = solve(self.context, container, self.solution)
        if end is None:
            return None
        self.phases.append(end.phase)
        if end.exit.code == 0:
            return None
        if stopped := end.broken_limit():
            return stopped
        self.notes.append(f"solve.sh exited with {end.exit.code}; the log is {end.log}")
        return None

    def _verify(self, container: Container) -> Outcome:
        self._current = "verify"
        self.toolchain = read_toolchain(container)
        outcome, phase = verify(self.context, container)
        self.phases.append(phase)
        return outcome
