"""From what the user typed to a task's folder."""

import os
from pathlib import Path

from solvable.errors import UsageError, suggest
from solvable.resources import repository_root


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


def root_of(task_folder: Path) -> Path:
    """The repository whose solutions/ holds the task, if it has images; else our own."""
    parent = task_folder.resolve().parent
    if parent.name == "solutions" and (parent.parent / "images").is_dir():
        return parent.parent
    return repository_root()
