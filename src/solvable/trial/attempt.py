"""One try at a trial, from images to outcome."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from solvable.engine.container import Container
from solvable.engine.process import MAX_LOG_BYTES
from solvable.errors import InfrastructureError, OutageError
from solvable.task.solutions import Solution
from solvable.task.stages import Stage
from solvable.trial.artifacts import collect_artifacts, run_collect_commands
from solvable.trial.changes import keep_changes
from solvable.trial.contention import contention
from solvable.trial.context import Context
from solvable.trial.phases import PhaseEnd
from solvable.trial.result import Outcome, Phase, PhaseName, Verdict
from solvable.trial.setup import prepare_place, prepare_step
from solvable.trial.solve import solve
from solvable.trial.steps import combine, ends_the_trial
from solvable.trial.verify import verify


@dataclass
class Attempt:
    """Gathers measurements as it goes, so that they outlast an error."""

    context: Context
    solution: Solution
    phases: list[Phase] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    toolchain: dict[str, str] = field(default_factory=dict)
    _current: PhaseName = "build"
    _connected: bool = False

    def run(self, before: Callable[[Context], None]) -> Outcome:
        try:
            before(self.context)
            self._build_images()
            with contention(self.context):
                return self._run_stages()
        except OutageError:
            raise
        except InfrastructureError as error:
            return Outcome(Verdict.ERROR, self._current, str(error))

    def _build_images(self) -> None:
        started = time.monotonic()
        self.context.build_images()
        self.phases.append(Phase("build", round(time.monotonic() - started, 2)))

    def _run_stages(self) -> Outcome:
        context, outcomes = self.context, {}
        with contextlib.ExitStack() as solving:
            container = self._start(solving)
            for stage in context.stages:
                outcome = self._run_stage(container, stage, solving)
                if stage.name is None:
                    return outcome
                outcomes[stage.name] = outcome
                if stage == context.stages[-1] or ends_the_trial(stage, outcome):
                    break
                if stage.verifier_place is None:  # The next step must not see these tests.
                    container.output("sh", "-c", "rm -rf /tests /logs/verifier/*")
        strategy = context.task.config.multi_step_reward_strategy
        return combine(outcomes, strategy, context.options.rule)

    def _start(self, solving: contextlib.ExitStack) -> Container:
        context, place = self.context, self.context.solve_place
        self._current = "solve"
        self._connected = place.config.has_network or any(
            stage.agent.network or (stage.verifier.network and not stage.verifier_place)
            for stage in context.stages
        )
        container = solving.enter_context(context.container(place, network=self._connected))
        self._set_network(container, place.config.has_network)
        prepare_place(container, place, context.folder / "setup.log")
        return container

    def _run_stage(
        self, container: Container, stage: Stage, solving: contextlib.ExitStack
    ) -> Outcome:
        end = self._solve(container, stage)
        limit = end.broken_limit() if end else None
        if end and limit and end.exit.code != 0:
            return limit
        if end and end.exit.code and self.context.options.probe.needs_solved:
            return Outcome(Verdict.FAIL, reason=end.exit.last_lines(1))
        outcome = self._grade(container, stage, solving)
        # A script may carry on after the kernel has killed one of its programs.
        if limit and outcome.verdict is Verdict.FAIL:
            return replace(outcome, verdict=limit.verdict, phase=limit.phase, reason=limit.reason)
        return outcome

    def _solve(self, container: Container, stage: Stage) -> PhaseEnd | None:
        context, folder = self.context, self.context.stage_folder(stage)
        self._current = "solve"
        prepare_step(container, context.solve_place, stage, folder / "setup.log")
        self._set_network(container, stage.agent.network)
        if end := solve(context, container, stage, self.solution):
            self._record(end)
            if end.exit.code and not end.oom_kills:
                self.notes.append(f"solve.sh exited with {end.exit.code}; the log is {end.log}")
        if context.options.probe.keeps_changes:
            keep_changes(container, context.folder / "changes", context.task.config.artifact_paths)
        return end

    def _grade(self, container: Container, stage: Stage, solving: contextlib.ExitStack) -> Outcome:
        context, folder = self.context, self.context.stage_folder(stage)
        is_last = stage == context.stages[-1]
        network = stage.verifier.network and not context.options.conditions.offline_verifier
        self.notes += run_collect_commands(context.task, stage, container, folder / "solve.log")
        if stage.verifier_place is None:
            self._set_network(container, network)
            return self._verify(container, stage, stops=is_last)
        if is_last:
            container.stop()
        if refusal := collect_artifacts(context.task, stage, container, folder / "artifacts"):
            return Outcome(Verdict.FAIL, checks=(refusal,))
        if is_last:
            solving.close()
        self._current = "verify"
        with context.container(stage.verifier_place, network=network) as fresh:
            prepare_place(fresh, stage.verifier_place, folder / "setup.log")
            return self._verify(fresh, stage, stops=True)

    def _verify(self, container: Container, stage: Stage, *, stops: bool) -> Outcome:
        self._current = "verify"
        verification = verify(self.context, container, stage, stops=stops)
        self._record(verification.end)
        self.toolchain = verification.toolchain
        return verification.outcome

    def _record(self, end: PhaseEnd) -> None:
        self.phases.append(end.phase)
        if end.exit.output_bytes > MAX_LOG_BYTES:
            self.notes.append(f"{end.log} is cut at {MAX_LOG_BYTES >> 20} MB")

    def _set_network(self, container: Container, connected: bool) -> None:
        if connected != self._connected:
            container.set_network(connected)
            self._connected = connected
