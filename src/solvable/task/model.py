"""A task that has been read."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solvable.task.config import TaskConfig


@dataclass(frozen=True)
class Task:
    """`root` is the repository that holds its images and mapped folders."""

    name: str
    folder: Path
    root: Path
    config: TaskConfig
    document: Mapping[str, Any]
    warnings: tuple[str, ...] = ()

    @property
    def config_file(self) -> Path:
        return self.folder / "task.toml"

    @property
    def is_timed(self) -> bool:
        """Whether a gate holds a time that a busy neighbour could change."""
        return any(gate.unit == "s" for gate in self.config.settings.gates.values())

    @property
    def workdir(self) -> str:
        """Where assembly puts the starter."""
        return self.config.environment.workdir or "/app"
