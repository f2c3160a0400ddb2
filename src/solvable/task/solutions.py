"""What stands in for an attempt: the reference, a wrong solution, the starter or old artifacts."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field

from solvable.errors import InvalidTaskError, Problem, UsageError, suggest
from solvable.task.fields import Table
from solvable.task.model import Task
from solvable.task.reading import read_toml, validate


@dataclass(frozen=True)
class Solution:
    """The steps of solving, in order; with none, the starter is graded as it is."""

    name: str
    restores: Path | None = None
    runs_reference: bool = False
    script_folder: Path | None = None
    patch: Path | None = None

    @property
    def folders(self) -> list[Path]:
        """Those that it reads, beside the bundle."""
        paths = (self.restores, self.script_folder, self.patch and self.patch.parent)
        return list(dict.fromkeys(path for path in paths if path))


REFERENCE = Solution("reference", runs_reference=True)
STARTER = Solution("starter")


class Expectation(Table):
    """expect.toml: why a solution is there, and the checks of which one must catch a wrong one."""

    why: Annotated[str, Field(min_length=1)]
    checks: list[str] = Field(default_factory=list)


def solution_folders(task: Task, kinds: Sequence[str] = ("wrong", "accepted")) -> dict[str, Path]:
    """By `wrong/NAME` and `accepted/NAME`."""
    return {
        f"{kind}/{folder.name}": folder
        for kind in kinds
        for folder in sorted((task.folder / kind).glob("[!._]*"))
        if folder.is_dir()
    }


def find_solution(task: Task, name_or_path: str) -> Solution:
    built_in = {solution.name: solution for solution in (REFERENCE, STARTER)}
    if name_or_path in built_in:
        return built_in[name_or_path]
    folders = solution_folders(task, ("wrong", "accepted", "shortcuts"))
    named = [name for name in folders if name_or_path.rstrip("/") in (name, folders[name].name)]
    if len(named) > 1:
        raise UsageError(f"{name_or_path} is ambiguous; say {' or '.join(named)}")
    if named:
        return solution_in(folders[named[0]], named[0])
    if not name_or_path or not os.path.isdir(name_or_path):
        names = [*built_in, *(folder.name for folder in folders.values())]
        hint = suggest(Path(name_or_path).name, names)
        raise UsageError(f"no solution or folder is called {name_or_path!r}; {hint}")
    if Path(name_or_path).resolve() == (task.folder / "solution").resolve():
        return REFERENCE  # Its mapped files are in the bundle, not in this folder.
    return solution_in(Path(name_or_path), name_or_path)


def solution_in(folder: Path, name: str) -> Solution:
    patch = folder / "change.patch" if (folder / "change.patch").is_file() else None
    if (folder / "solve.sh").is_file() or any(folder.glob("steps/*/solve.sh")):
        return Solution(name, script_folder=folder, patch=patch)
    if patch:
        return Solution(name, runs_reference=True, patch=patch)
    raise UsageError(f"{folder} holds neither solve.sh nor change.patch; add one")


def saved_artifacts(task: Task, folder: Path) -> Solution:
    """A run's folder, or any folder that holds the artifacts at their paths in the container."""
    paths = [path.lstrip("/") for path in task.config.artifact_paths]
    if task.config.steps:
        raise UsageError(f"{task.config_file} has steps, which artifacts cannot stand in for")
    if not paths:
        raise UsageError(f"{task.config_file} declares no artifacts; use --solution instead")
    for candidate in (folder / "artifacts", folder):
        if any(os.path.lexists(candidate / path) for path in paths):
            return Solution(f"artifacts in {folder}", restores=candidate)
    raise UsageError(f"{folder / paths[0]} is missing; give --artifacts the folder of a run")


def read_expectation(folder: Path) -> Expectation:
    path = folder / "expect.toml"
    expectation, problems = validate(Expectation, read_toml(path), path)
    if expectation and folder.parent.name == "wrong" and not expectation.checks:
        problems.append(Problem(path, "checks", "must name a check that catches this solution"))
    if problems or not expectation:
        raise InvalidTaskError(problems)
    return expectation


def catchers(folder: Path) -> list[str]:
    """The checks that a wrong solution names. In someone else's task it need name none."""
    return read_expectation(folder).checks if (folder / "expect.toml").exists() else []
