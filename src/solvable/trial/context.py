"""What the steps of a trial share: the task, its bundle, the engine and the run's folder."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from solvable.engine.client import Engine
from solvable.engine.compose import start_stack
from solvable.engine.container import Container, ContainerSpec, start_container
from solvable.engine.images import ImageBuilder, Recipe
from solvable.engine.ownership import new_name, scratch_folder
from solvable.engine.upload import Upload
from solvable.errors import Problem, UsageError, refusal, unsupported
from solvable.support.folders import fingerprint, walk
from solvable.support.progress import Progress
from solvable.support.runs import new_run_folder
from solvable.task.bundle import assemble
from solvable.task.model import Task
from solvable.task.steps import Environment, Step, environments, solve_environment, steps
from solvable.task.toolchain import load_toolchain
from solvable.task.variables import host_variables, resolve
from solvable.trial.options import Options
from solvable.trial.services import Services, load_services


@dataclass(frozen=True)
class Images:
    """What an ImageBuilder has found out, so that the next need not ask the engine."""

    built: Mapping[str, str] = field(default_factory=dict)
    substitutions: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class AssembledTask:
    """A task with its bundle. `variables` are those of the host that it asks for."""

    task: Task
    bundle: Path
    fingerprint: str
    variables: Mapping[str, str]
    images: Images = field(default_factory=Images)


@contextlib.contextmanager
def open_assembled(task: Task) -> Iterator[AssembledTask]:
    variables = host_variables(task)
    with scratch_folder() as scratch:
        bundle = assemble(task, scratch / "bundle")
        yield AssembledTask(task, bundle, fingerprint(bundle), variables)


@dataclass(frozen=True)
class Context:
    """`folder` takes all that the run keeps. The pool checks the data once, for all trials."""

    assembled: AssembledTask
    options: Options
    engine: Engine
    progress: Progress
    images: ImageBuilder
    folder: Path
    scratch: Path
    is_data_checked: bool = False
    _services: dict[Path, Services] = field(default_factory=dict)

    @property
    def task(self) -> Task:
        return self.assembled.task

    @property
    def bundle(self) -> Path:
        return self.assembled.bundle

    @property
    def variables(self) -> Mapping[str, str]:
        return self.assembled.variables

    @property
    def seed(self) -> int | None:
        return self.task.config.settings.seed if self.options.seed is None else self.options.seed

    @property
    def steps(self) -> list[Step]:
        return steps(self.task.config, self.bundle)

    @property
    def solve_environment(self) -> Environment:
        return solve_environment(self.task.config, self.bundle)

    def step_folder(self, step: Step) -> Path:
        folder = self.folder / "steps" / step.name if step.name else self.folder
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def private_env(self) -> dict[str, str]:
        """For the verifier and the hooks; never for a solution."""
        env = {} if self.seed is None else {"SOLVABLE_SEED": str(self.seed)}
        if self.options.data is not None:
            env |= {"SOLVABLE_DATA": "/data", "SOLVABLE_DATA_LABEL": self.options.data}
        if self.options.fail_fast:
            env["SOLVABLE_FAIL_FAST"] = "1"
        if limits := self.options.conditions.limits:
            env["SOLVABLE_LIMITS"] = json.dumps(dict(limits))
        return env

    def data_uploads(self) -> list[Upload]:
        if self.options.data is None:
            return []
        return [Upload(Path(self.options.data), "/data", folder_mode=0o700, follow_links=True)]

    def image(self, environment: Environment) -> str:
        """That of its main container."""
        if environment.has_services:
            return self._services_of(environment).main_image
        if environment.prebuilt and not environment.has_dockerfile:
            return self.images.obtain(environment.prebuilt)

        def build() -> str:
            return self._build(environment.role, environment.folder, None)

        return (
            self.images.prebuilt_or(environment.prebuilt, build)
            if environment.prebuilt
            else build()
        )

    def _build(self, role: str, folder: Path, recipe: Recipe | None) -> str:
        timeout_s = self.task.config.environment.build_timeout_sec
        return self.images.build(f"{self.task.name} {role}", folder.resolve(), timeout_s, recipe)

    def _services_of(self, environment: Environment) -> Services:
        def build(service: str, folder: Path, recipe: Recipe | None) -> str:
            role = environment.role if service == "main" else f"{environment.role} {service}"
            return self._build(role, folder, recipe)

        if environment.folder not in self._services:
            env = {**self.variables, **resolve(environment.config.env, self.variables)}
            is_offline = not all(
                [environment.config.has_network]
                + [script.network for step in self.steps for script in (step.agent, step.verifier)]
            )
            self._services[environment.folder] = load_services(
                environment, self.bundle, env, self.images, build, is_offline=is_offline
            )
        return self._services[environment.folder]

    def build_images(self) -> None:
        needed = environments(self.task.config, self.bundle)
        if any(environment.config.gpus for environment in needed) and not self.engine.has_gpus:
            remedy = f"{self.engine.name} has none here, so install the NVIDIA Container Toolkit"
            message = unsupported("GPUs on an engine without them", remedy)
            raise refusal([Problem(self.task.config_file, "environment.gpus", message)])
        for environment in needed:
            self.image(environment)

    @contextlib.contextmanager
    def container(self, environment: Environment, *, network: bool) -> Iterator[Container]:
        """With its sidecars, if it has any."""
        memory_mb = environment.config.memory_limit_mb
        spec = ContainerSpec(
            self.image(environment),
            cpus=environment.config.cpus,
            memory_mb=memory_mb and int(memory_mb * self.options.conditions.memory_factor),
            network=network,
            env=resolve(environment.config.env, self.variables),
            cores=self.options.cores,
            open_files=self.task.config.settings.sandbox.open_files,
            entrypoint=not self.task.config.settings.image,
            gpus=environment.config.gpus,
        )
        if not environment.has_services:
            with start_container(self.engine, spec) as container:
                yield container
            return
        self.progress.step("Starting the services")
        name, timeout_s = new_name(), environment.config.build_timeout_sec
        with scratch_folder() as scratch:
            model, switched = self._services_of(environment).for_trial(
                self.engine, name, spec, scratch
            )
            logs = self.folder / "services"
            with start_stack(self.engine, name, model, switched, logs, timeout_s) as stack:
                yield stack


def toolchain_image(images: ImageBuilder, root: Path, name: str, task: Task | None = None) -> str:
    """The tag of images/`name`, built if need be, with the upstream project of `task`."""
    with scratch_folder() as folder:
        load_toolchain(root, name, task).write_context(folder)
        return images.build(name, folder, timeout_s=3600)


@contextlib.contextmanager
def open_context(
    task: Task, options: Options, engine: Engine, progress: Progress
) -> Iterator[Context]:
    """With a new run's folder."""
    check_data_folder(options.data)
    with open_assembled(task) as assembled, scratch_folder() as scratch:
        engine.remove_orphans()
        with new_run_folder(options.runs_dir, task.name) as folder:
            log = folder / "build.log"
            images = ImageBuilder(engine, log, progress, options.base, bases=options.bases)
            yield Context(assembled, options, engine, progress, images, folder, scratch)


def check_data_folder(data: str | None) -> None:
    if data is None:
        return
    if not data or not os.path.isdir(data):
        raise UsageError(f"--data {data}: no such folder; give the folder that holds the inputs")
    walk(Path(data), follow_links=True)
