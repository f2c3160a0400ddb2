"""What the steps of a trial share: the task, its bundle, the engine and the run's folder."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from solvable.engine.client import Engine
from solvable.engine.container import Container, ContainerSpec, start_container
from solvable.engine.images import ImageBuilder
from solvable.engine.ownership import scratch_folder
from solvable.engine.upload import Upload
from solvable.errors import UsageError
from solvable.folders import walk
from solvable.progress import Progress
from solvable.runs import new_run_folder
from solvable.task.bundle import assemble
from solvable.task.model import Task
from solvable.task.stages import Place, Stage, solve_place, stages
from solvable.task.toolchain import load_toolchain
from solvable.task.variables import host_variables, resolve
from solvable.trial.options import Options


@dataclass(frozen=True)
class Context:
    """`variables` are those of the host that the task asks for."""

    task: Task
    options: Options
    engine: Engine
    progress: Progress
    images: ImageBuilder
    bundle: Path
    folder: Path
    scratch: Path
    variables: Mapping[str, str]

    @property
    def seed(self) -> int | None:
        return self.task.config.settings.seed if self.options.seed is None else self.options.seed

    @property
    def stages(self) -> list[Stage]:
        return stages(self.task.config, self.bundle)

    @property
    def solve_place(self) -> Place:
        return solve_place(self.task.config, self.bundle)

    def stage_folder(self, stage: Stage) -> Path:
        folder = self.folder / "steps" / stage.name if stage.name else self.folder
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

    def image(self, place: Place) -> str:
        if place.prebuilt:
            return self.images.obtain(place.prebuilt)
        timeout_s = self.task.config.environment.build_timeout_sec
        return self.images.build(f"{self.task.name} {place.role}", place.folder, timeout_s)

    def build_images(self) -> None:
        for place in (self.solve_place, *(stage.verifier_place for stage in self.stages)):
            if place:
                self.image(place)

    def container(
        self, place: Place, *, network: bool
    ) -> contextlib.AbstractContextManager[Container]:
        memory_mb = place.config.memory_limit_mb
        spec = ContainerSpec(
            self.image(place),
            cpus=place.config.cpus,
            memory_mb=memory_mb and int(memory_mb * self.options.conditions.memory_factor),
            network=network,
            env=resolve(place.config.env, self.variables),
            cores=self.options.cores,
            entrypoint=not self.task.config.settings.image,
        )
        return start_container(self.engine, spec)


def toolchain_image(images: ImageBuilder, root: Path, name: str) -> str:
    """The tag of images/`name`, built if need be."""
    with scratch_folder() as folder:
        load_toolchain(root, name).write_context(folder)
        return images.build(name, folder, timeout_s=3600)


@contextlib.contextmanager
def open_context(
    task: Task, options: Options, engine: Engine, progress: Progress
) -> Iterator[Context]:
    """With a new run's folder."""
    check_data_folder(options.data)
    variables = host_variables(task)
    engine.remove_orphans()
    with scratch_folder() as scratch:
        bundle = assemble(task, scratch / "bundle")
        with new_run_folder(options.runs_dir, task.name) as folder:
            images = ImageBuilder(engine, folder / "build.log", progress, options.base)
            yield Context(
                task, options, engine, progress, images, bundle, folder, scratch, variables
            )


def check_data_folder(data: str | None) -> None:
    if data is None:
        return
    if not data or not os.path.isdir(data):
        raise UsageError(f"--data {data}: no such folder; give the folder that holds the inputs")
    walk(Path(data), follow_links=True)
