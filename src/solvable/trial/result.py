"""What a trial found. docs/formats.md describes each field."""

import functools
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Literal

from pydantic import TypeAdapter

from solvable.kit import Check, Timing

PhaseName = Literal["build", "solve", "verify"]
NotRunVerdict = Literal["unchanged", "left out", "unsupported", "invalid", "error"]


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
    cache_mb: float = 0
    exit_code: int | None = None
    step: str | None = None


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
    timings: tuple[Timing, ...] = ()
    rewards: Mapping[str, float] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return self.verdict is Verdict.PASS

    @property
    def failed_checks(self) -> list[str]:
        """Their names; a limit that ended the trial goes by its verdict."""
        names = [check.name for check in self.checks if not check.passed]
        return list(dict.fromkeys([*([self.verdict.value] if self.phase else []), *names]))


@dataclass(frozen=True)
class Machine:
    cpus: int
    memory_mb: int
    engine: str
    slowdown: float | None = None
    outside_load: float | None = None


@dataclass(frozen=True)
class Result:
    """`origin` is the task's folder, which tells two tasks of one name apart."""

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
    revision: int = 1
    origin: str = ""
    finished_at: str = ""

    @property
    def wall_s(self) -> float:
        """Of solving and verifying."""
        return sum(phase.wall_s for phase in self.phases if phase.name != "build")

    @property
    def solved(self) -> bool:
        """Whether every solve.sh that ran came to its end without an error."""
        return all(phase.exit_code == 0 for phase in self.phases if phase.name == "solve")

    @property
    def broke_before_verifying(self) -> bool:
        """An `error` that says nothing of the verifier."""
        last = self.phases[-1].name if self.phases else None
        return self.outcome.verdict is Verdict.ERROR and last != "verify"

    @property
    def gave_no_reward(self) -> bool:
        """An `error` because the verifier came to its end and left no verdict."""
        is_error = self.outcome.verdict is Verdict.ERROR and not self.broke_before_verifying
        return is_error and self.phases[-1].exit_code is not None

    def document(self) -> dict[str, Any]:
        fields = asdict(self)
        names = {key: fields.pop(key) for key in ("task", "solution")}
        return {"schema": 1, **names, **fields.pop("outcome"), **fields}


@dataclass(frozen=True)
class NotRun:
    """Why `command` has no result for a task. An unchanged one passed in `folder`."""

    task: str
    verdict: NotRunVerdict
    reason: str
    command: str = "verify"
    folder: str = ""
    origin: str = ""
    finished_at: str = ""

    def document(self) -> dict[str, Any]:
        return {"schema": 1, "kind": "not-run", **asdict(self)}


def parse_result(document: Mapping[str, Any]) -> Result:
    """The inverse of `Result.document`. Raises ValueError for anything else."""
    if document.get("schema") != 1:
        raise ValueError("its schema is not 1")
    return _adapter().validate_python({**document, "outcome": document})


@functools.cache
def _adapter() -> TypeAdapter[Result]:
    return TypeAdapter(Result)
