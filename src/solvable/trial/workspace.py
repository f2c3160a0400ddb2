"""The container that a solver works in, made ready as Harbor does it."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from solvable.engine.container import Command, Container, ContainerSpec, start_container
from solvable.engine.health import await_health
from solvable.engine.upload import Upload
from solvable.errors import InfrastructureError
from solvable.kit import Check
from solvable.task.config import Healthcheck
from solvable.task.steps import Environment, Step
from solvable.trial.context import Context
from solvable.trial.journal import Journal
from solvable.trial.result import Outcome, Verdict

KILLED_CODE = 137
_SETUP_TIMEOUT_S = 3600.0
_EMPTY = 'for folder; do rm -rf "$folder"/* "$folder"/.[!.]* "$folder"/..?*; done'


@dataclass
class Workspace:
    """It lasts through all of a task's steps."""

    context: Context
    container: Container
    journal: Journal
    is_connected: bool
    holds_tests: bool = False

    def begin(self, step: Step) -> None:
        """Make it ready for the solver."""
        self.journal.phase = "solve"
        if self.holds_tests:  # Those of the step before.
            self.container.output("sh", "-c", _EMPTY, "sh", "/tests", "/logs/verifier")
            self.holds_tests = False
        log = self.context.step_folder(step) / "setup.log"
        _prepare_step(self.container, self.context.solve_environment, step, log)
        self.set_network(step.agent.network)

    def set_network(self, connected: bool) -> None:
        if connected != self.is_connected:
            self.container.set_network(connected)
            self.is_connected = connected

    def was_killed(self) -> bool:
        """From outside, since nothing in a container can send its first process SIGKILL."""
        return bool(self.container.inspect()["State"]["ExitCode"] == KILLED_CODE)

    def damage(self, step: Step) -> Outcome | None:
        """A failure if the steps before have left no way to run a command."""
        if step == self.context.steps[0]:
            return None
        command = Command(
            ["bash", "-c", ":"], workdir=self.context.solve_environment.config.workdir
        )
        ended = self.container.run(
            command, self.context.step_folder(step) / "setup.log", _SETUP_TIMEOUT_S
        )
        return wrecked(ended.last_lines(3)) if ended.code and not self.was_killed() else None

    def hold_still(self, step: Step) -> None:
        """End its processes before its files are read, unless a later step needs them."""
        if step == self.context.steps[-1]:
            self.container.stop()


@contextlib.contextmanager
def open_workspace(context: Context, journal: Journal) -> Iterator[Workspace]:
    environment, journal.phase = context.solve_environment, "solve"
    # A container that started without a network cannot be given one.
    needs_network = environment.config.has_network or any(
        step.agent.network or (step.verifier.network and not step.verifier_environment)
        for step in context.steps
    )
    with context.container(environment, network=needs_network) as container:
        workspace = Workspace(context, container, journal, needs_network)
        workspace.set_network(environment.config.has_network)
        prepare_environment(context, container, environment, context.folder / "setup.log")
        yield workspace


def wrecked(symptom: str) -> Outcome:
    detail = f"the solution broke its container, so that it cannot be graded:\n{symptom}"
    return Outcome(Verdict.FAIL, checks=(Check("container", False, detail=detail.strip()),))


def log_folders() -> list[Upload]:
    """The folders that Harbor gives every container, open to all as there."""
    return [Upload(None, f"/logs/{name}", 0o777) for name in ("agent", "artifacts", "verifier")]


def prepare_environment(
    context: Context, container: Container, environment: Environment, log: Path
) -> None:
    """Beside a prebuilt image, environment/ holds files for the working folder."""
    if not context.task.config.settings.image and not environment.has_services:
        await_health(container, "the container", log)
    is_defined_there = environment.has_dockerfile or environment.has_services
    if environment.role == "solve" and environment.folder.is_dir() and not is_defined_there:
        target = container.working_folder(environment.config.workdir)
        container.upload(Upload(environment.folder, target, folder_mode=None))
    if environment.config.healthcheck:
        _await_command(
            container, environment.config.healthcheck, None, environment.config.workdir, log
        )


def _prepare_step(container: Container, environment: Environment, step: Step, log: Path) -> None:
    user, workdir = step.agent.user, environment.config.workdir
    files = step.folder / "workdir"
    if step.name and files.is_dir():
        target = container.working_folder(workdir)
        container.upload(Upload(files, target, folder_mode=None))
        if (files / "setup.sh").is_file():
            command = Command(["bash", f"{target}/setup.sh"], user=user, workdir=workdir)
            if (ended := container.run(command, log, _SETUP_TIMEOUT_S)).code != 0:
                raise InfrastructureError(
                    f"{files / 'setup.sh'} failed; the log is {log}\n{ended.last_lines(5)}"
                )
    if step.healthcheck:
        _await_command(container, step.healthcheck, user, workdir, log)


def _await_command(
    container: Container, check: Healthcheck, user: str | int | None, workdir: str | None, log: Path
) -> None:
    command = Command(["bash", "-c", check.command], user=user, workdir=workdir)
    grace_ends = time.monotonic() + check.start_period_sec
    failures = 0
    while True:
        in_grace = time.monotonic() < grace_ends
        if container.run(command, log, check.timeout_sec).code == 0:
            return
        failures += not in_grace
        if not in_grace and failures >= check.retries:
            raise InfrastructureError(
                f"the health check `{check.command}` failed {failures} times; the log is {log}"
            )
        time.sleep(check.start_interval_sec if in_grace else check.interval_sec)


@contextlib.contextmanager
def contention(context: Context) -> Iterator[None]:
    """Keep a trial's cores busy, as neighbours on a crowded machine would, if that is asked for.

    Each gets a container, since the kernel shares a core equally between containers.
    """
    with contextlib.ExitStack() as neighbours:
        if context.options.conditions.contended:
            image = context.image(context.solve_environment)
            for core in context.options.cores or range(context.engine.cpus):
                spec = ContainerSpec(image, cpus=1, memory_mb=64, processes=64, cores=[core])
                neighbour = neighbours.enter_context(start_container(context.engine, spec))
                neighbour.start("sh", "-c", "while :; do :; done")
        yield
