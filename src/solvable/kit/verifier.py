"""What a task's `grade` function is handed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .check import Check, Gate
from .sandbox import Sandbox
from .text import printable_line

PROGRESS_PREFIX = "progress: "


@dataclass(frozen=True)
class Verifier:
    seed: int
    data_dir: Path | None
    logs_dir: Path
    gates: Mapping[str, Gate]
    parameters: Mapping[str, Any]
    cpus: int
    sandbox: Sandbox
    notes: list[str] = field(default_factory=list)

    def progress(self, text: str) -> None:
        """Show a line while the run lasts."""
        print(f"{PROGRESS_PREFIX}{printable_line(text)}\n", end="", flush=True)

    def note(self, text: str) -> None:
        """Keep a remark with the result."""
        self.notes.append(printable_line(text))

    def measure(
        self, name: str, value: float, *, input: str | None = None, detail: str = ""
    ) -> Check:
        """Hold `value` against the gate called `name`."""
        gate = self.gates[name]
        if not math.isfinite(value):
            detail = detail or f"the value is {value}"
        return Check(name, value <= gate.limit, value, gate.limit, gate.unit, input, detail)
