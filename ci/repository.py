"""What the scripts here know of tasks, all of it from each task.toml."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from os import environ
from pathlib import Path

from solvable.errors import UsageError, suggest
from solvable.support.folders import repository_root
from solvable.task.finding import task_folders
from solvable.task.loading import load_task
from solvable.task.model import Task
from solvable.task.toolchain import load_toolchain

ROOT = repository_root()
SHARED = ROOT.parent / "shared"


def load_tasks(names: Sequence[str] = ()) -> list[Task]:
    """Those named, or else all."""
    folders = task_folders()
    for name in names:
        if name not in folders:
            raise UsageError(f"no task is called {name!r}; {suggest(name, folders)}")
    return [load_task(folders[name]) for name in names or folders]


def tests_folder(task: Task) -> str:
    return f"tests/{task.name}"


def python_paths(task: Task) -> list[str]:
    usual = [f"solutions/{task.name}/{part}" for part in ("starter", "tests", "hooks")]
    paths = [*usual, *task.config.settings.development.python_paths]
    return [path for path in paths if (task.root / path).is_dir()]


def images_of(task: Task) -> list[str]:
    """With those that they stand on. The lint's image is left out, since it may be another's."""
    settings = task.config.settings
    hooks = (hook.image for _, hook in settings.hooks if hook)
    named = (settings.image, settings.verifier_image, settings.development.image, *hooks)
    chains = (load_toolchain(task.root, image, task).names for image in named if image)
    return list(dict.fromkeys(name for chain in chains for name in chain))


def paths_of(task: Task) -> list[str]:
    """All that the task and its tests are made from, but for the drivers."""
    settings = task.config.settings
    return [
        *(f"solutions/{task.name}", tests_folder(task)),
        *(*settings.bundle.values(), *settings.development.folders),
        *(f"{kind}/{name}" for name in images_of(task) for kind in ("images", "toolchains")),
        *(["toolchains/upstream"] if settings.upstream else []),
    ]


def shared_data(task: Task) -> Path | None:
    """Its recorded inputs, if they lie beside the checkout."""
    name = task.config.settings.development.shared_data
    return SHARED / name if name and (SHARED / name).is_dir() else None


def git(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
    if done.returncode != 0:
        raise UsageError(done.stderr.strip())
    return done.stdout


def on_host(argv: Sequence[str | Path], env: Mapping[str, str] | None = None) -> int:
    """Run a command in the repository's root, with this Python's tools first on the path."""
    path = f"{Path(sys.executable).parent}:{environ.get('PATH', '')}"
    try:
        return subprocess.call(argv, cwd=ROOT, env={**environ, "PATH": path, **(env or {})})
    except FileNotFoundError:
        raise UsageError(f"{argv[0]} is not installed; name an image that has it") from None
