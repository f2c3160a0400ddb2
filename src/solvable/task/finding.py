"""From what the user typed to a task's folder."""

import os
from collections.abc import Sequence
from pathlib import Path

from solvable.errors import UsageError, suggest
from solvable.support.folders import is_runs_folder, repository_root

MAX_SUITE_DEPTH = 3


def task_folders() -> dict[str, Path]:
    """The tasks that ship with solvable, by name."""
    files = sorted(repository_root().glob("solutions/*/task.toml"))
    return {file.parent.name: file.parent for file in files}


def find_task(name_or_path: str) -> Path:
    folders = task_folders()
    if name_or_path in folders:
        return folders[name_or_path]
    path = Path(name_or_path)
    if path.name == "task.toml" and os.path.isfile(path):
        return path.parent
    if name_or_path and os.path.isfile(path / "task.toml"):
        return path
    if name_or_path and os.path.isdir(path):
        raise UsageError(f"{path} holds no task.toml; name a task's own folder")
    raise UsageError(f"no task or folder is called {name_or_path!r}; {suggest(path.name, folders)}")


def find_tasks(names_or_paths: Sequence[str]) -> list[Path]:
    """Each argument is a task, or a folder with tasks somewhere below it."""
    found: dict[Path, Path] = {}
    for argument in names_or_paths:
        below = [] if argument in task_folders() or not argument else tasks_below(Path(argument))
        for folder in below or [find_task(argument)]:
            found.setdefault(folder.resolve(), folder)
    return list(found.values())


def tasks_below(folder: Path, depth: int = 0) -> list[Path]:
    if os.path.isfile(folder / "task.toml"):
        return [folder]
    if depth == MAX_SUITE_DEPTH or not os.path.isdir(folder) or is_runs_folder(folder):
        return []
    return [
        task for child in sorted(folder.glob("[!.]*")) for task in tasks_below(child, depth + 1)
    ]


def root_of(task_folder: Path) -> Path:
    """The repository whose solutions/ holds the task, if it has images; else our own."""
    parent = task_folder.resolve().parent
    if parent.name == "solutions" and (parent.parent / "images").is_dir():
        return parent.parent
    return repository_root()
