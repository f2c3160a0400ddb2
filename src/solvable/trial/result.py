"""What a trial found. docs/formats.md describes each field."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any, Literal

from solvable.kit import Check

PhaseName = Literal["build", "solve", "verify"]


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    TIMEOUT = "timeout"
    OUT_OF_MEMORY = "out-of-memory"
    ERROR = "error"


@dataclass(frozen=True)
class Phase:
    name: PhaseName
    wall_s: float
    cpu_s: float | None = None
    peak_mb: float | None = None


@dataclass(frozen=True)
class Outcome:
    """`phase` and `reason` explain a verdict that no check does."""

    verdict: Verdict
    phase: PhaseName | None = None
    reason: str = ""
    score: float | None = None
    seed: int | None = None
    checks: tuple[Check, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Machine:
    cpus: int
    memory_mb: int
    engine: str


@dataclass(frozen=True)
class Result:
    task: str
    solution: str
    outcome: Outcome
    fingerprint: str
    attempts: int
    phases: tuple[Phase, ...]
    toolchain: Mapping[str, str]
    substitutions: Mapping[str, str]
    machine: Machine
    folder: str

    def document(self) -> dict[str, Any]:
        fields = asdict(self)
        names = {key: fields.pop(key) for key in ("task", "solution")}
        return {"schema": 1, **names, **fields.pop("outcome"), **fields}
