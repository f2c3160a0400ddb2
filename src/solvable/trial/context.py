"""What the steps of a trial share: the task, its bundle, the engine and the run's folder."""

import contextlib
import os
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from solvable.engine.client import Engine
from solvable.engine.container import Container, ContainerSpec, start_container
from solvable.engine.images import ImageBuilder
from solvable.engine.ownership import scratch_folder
from solvable.engine.upload import Upload
from solvable.errors import UsageError
from solvable.folders import make_runs_folder, walk
from solvable.progress import Progress
from solvable.task.bundle import assemble
from solvable.task.model import Task
from solvable.task.toolchain import load_toolchain


@dataclass(frozen=True)
class Options:
    """`data` is the path as the user typed it. Without `seed`, the task's own is used."""

    data: str | None = None
    seed: int | None = None
    base: str | None = None
    runs_dir: Path = Path("runs")


@dataclass(frozen=True)
class Context:
    task: Task
    options: Options
    engine: Engine
    progress: Progress
    images: ImageBuilder
    bundle: Path
    folder: Path
    scratch: Path

    @property
    def seed(self) -> int | None:
        return self.task.config.settings.seed if self.options.seed is None else self.options.seed

    def private_env(self) -> dict[str, str]:
        """For the verifier and the hooks; never for a solution."""
        env = {} if self.seed is None else {"SOLVABLE_SEED": str(self.seed)}
        if self.options.data is not None:
            env |= {"SOLVABLE_DATA": "/data", "SOLVABLE_DATA_LABEL": self.options.data}
        return env

    def data_uploads(self) -> list[Upload]:
        if self.options.data is None:
            return []
        return [Upload(Path(self.options.data), "/data", folder_mode=0o700, follow_links=True)]

    def solve_image(self) -> str:
        if prebuilt := self.task.config.environment.docker_image:
            return self.images.obtain(prebuilt)
        return self._task_image("solve", "environment")

    def verify_image(self) -> str:
        return self._task_image("verify", "tests")

    def task_container(self, image: str) -> contextlib.AbstractContextManager[Container]:
        environment = self.task.config.environment
        spec = ContainerSpec(
            image,
            cpus=environment.cpus,
            memory_mb=environment.memory_limit_mb,
            network=environment.has_network,
            env=environment.env,
        )
        return start_container(self.engine, spec)

    def _task_image(self, role: str, subfolder: str) -> str:
        timeout_s = self.task.config.environment.build_timeout_sec
        return self.images.build(f"{self.task.name} {role}", self.bundle / subfolder, timeout_s)


def toolchain_image(images: ImageBuilder, root: Path, name: str) -> str:
    """The tag of images/`name`, built if need be."""
    with scratch_folder() as folder:
        load_toolchain(root, name).write_context(folder)
        return images.build(name, folder, timeout_s=3600)


@contextlib.contextmanager
def open_context(
    task: Task, options: Options, engine: Engine, progress: Progress
) -> Iterator[Context]:
    if options.data is not None:
        _check_data_folder(options.data)
    engine.remove_orphans()
    with scratch_folder() as scratch:
        bundle = assemble(task, scratch / "bundle")
        stamp = f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"
        folder = options.runs_dir / task.name / stamp
        try:
            make_runs_folder(options.runs_dir)
            folder.mkdir(parents=True)
        except OSError as error:
            raise UsageError(
                f"cannot make {folder}: {error.strerror}; run from a folder that you can write to"
            ) from error
        images = ImageBuilder(engine, folder / "build.log", progress, options.base)
        yield Context(task, options, engine, progress, images, bundle, folder, scratch)


def _check_data_folder(data: str) -> None:
    if not data or not os.path.isdir(data):
        raise UsageError(f"--data {data}: no such folder; give the folder that holds the inputs")
    walk(Path(data), follow_links=True)
