"""What a task's `grade` function is handed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .check import Check, Gate, Timing, is_within
from .metered import Usage
from .sandbox import Sandbox
from .speed import Slowdown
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
    timings: list[Timing] = field(default_factory=list)
    fail_fast: bool = False

    def progress(self, text: str) -> None:
        """Show a line while the run lasts."""
        print(f"{PROGRESS_PREFIX}{printable_line(text)}\n", end="", flush=True)

    def note(self, text: str) -> None:
        """Keep a remark with the result."""
        self.notes.append(printable_line(text))

    def record(self, input: str, usage: Usage, slowdown: Slowdown) -> Timing:
        """Keep a timed run with the result, scaled to the reference machine."""
        scaled = (usage.cpu_s / slowdown.cpu, usage.wall_s / slowdown.wall)
        self.timings.append(Timing(printable_line(input), *scaled, usage.peak_mb))
        return self.timings[-1]

    def measure(
        self, name: str, value: float, *, input: str | None = None, detail: str = ""
    ) -> Check:
        """Hold `value` against the gate called `name`."""
        gate = self.gates[name]
        if not math.isfinite(value):
            detail = detail or f"the value is {value}"
        passed = is_within(value, gate.limit, gate.bound)
        return Check(name, passed, value, gate.limit, gate.unit, input, detail, gate.bound)
