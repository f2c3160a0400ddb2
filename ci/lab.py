"""Usage: ci/lab [--task NAME] [--image NAME] COMMAND...

Run a command in an image with test tools: with no network, the repository read-only as the working
folder, and ../shared, if there is one, read-only beside it. pytest gets the task's Python paths.
Each of the two options follows from the other; with neither, it is the task of `make test`.
"""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence

from repository import ROOT, SHARED, images_of, load_tasks, on_host, python_paths
from solvable.cli.main import guarded
from solvable.cli.terminal import TerminalProgress
from solvable.engine.container import Command, ContainerSpec, start_container
from solvable.engine.detect import find_engine
from solvable.engine.images import ImageBuilder
from solvable.errors import UsageError
from solvable.support.folders import make_runs_folder
from solvable.task.model import Task
from solvable.trial.context import toolchain_image

MEMORY_MB = 8192
# Tools keep their caches out of the read-only repository.
ENV = {
    "HYPOTHESIS_STORAGE_DIRECTORY": "/tmp/hypothesis",
    "MYPY_CACHE_DIR": "/tmp/mypy",
    "NUMBA_CACHE_DIR": "/tmp/numba",
    "PYTHONDONTWRITEBYTECODE": "1",
}


def run_in_lab(
    image: str | None,
    tasks: Sequence[Task],
    argv: Sequence[str],
    env: Mapping[str, str] | None = None,
) -> int:
    """With no image, on the host. `tasks` are those that the command is for."""
    paths = shlex.join(["src", *(path for task in tasks for path in python_paths(task))])
    env = {
        "PYTEST_ADDOPTS": shlex.join(["-p", "no:cacheprovider", "-o", f"pythonpath={paths}"]),
        **({"SOLVABLE_SEED": seed} if (seed := os.environ.get("SOLVABLE_SEED")) else {}),
        **(env or {}),
    }
    if image is None:
        return on_host(argv, env)
    engine = find_engine()
    engine.remove_orphans()
    log = ROOT / "runs/lab-build.log"
    make_runs_folder(log.parent)
    only = tasks[0] if len(tasks) == 1 else None
    with TerminalProgress() as progress:
        tag = toolchain_image(ImageBuilder(engine, log, progress), ROOT, image, only)
    spec = ContainerSpec(
        tag,
        memory_mb=MEMORY_MB,
        env={**ENV, **env},
        mounts={"/repo": ROOT, **({"/shared": SHARED} if SHARED.is_dir() else {})},
        open_files=only.config.settings.sandbox.open_files if only else 0,
    )
    with start_container(engine, spec) as container:
        return container.attach(Command(argv, workdir="/repo"))


def main() -> int:
    options, argv = dict[str, str](), sys.argv[1:]
    while len(argv) > 1 and argv[0] in ("--image", "--task"):
        options[argv[0]], argv = argv[1], argv[2:]
    if not argv:
        raise UsageError(__doc__)
    image = options.get("--image")
    if "--task" in options:
        tasks = load_tasks([options["--task"]])
    elif image:
        tasks = [task for task in load_tasks() if image in images_of(task)]
    else:
        tasks = [task for task in load_tasks() if task.config.settings.development.in_make_test][:1]
    return run_in_lab(
        image or (tasks[0].config.settings.development.image if tasks else None), tasks, argv
    )


if __name__ == "__main__":
    sys.exit(guarded(main))
