"""What an audit found. docs/formats.md describes each field."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

GROUPS = ("solutions", "leaks", "shortcuts", "flakiness", "mutants")
Status = Literal["ok", "resisted", "finding", "review", "not applicable", "left out"]
Fate = Literal["caught", "survived", "harmless", "does not build", "no effect", "left out"]


@dataclass(frozen=True)
class AuditCheck:
    """One question put to the task. `folder` holds the trial that is the evidence."""

    group: str
    name: str
    status: Status
    evidence: str = ""
    fix: str = ""
    folder: str = ""


@dataclass(frozen=True)
class MutantResult:
    """`detail` is the check that caught it, or why it is harmless."""

    name: str
    operator: str
    fate: Fate
    detail: str
    diff: str


@dataclass(frozen=True)
class Audit:
    task: str
    verdict: Literal["pass", "fail", "incomplete"]
    fingerprint: str
    items: tuple[AuditCheck, ...]
    mutants: tuple[MutantResult, ...]
    folder: str
    revision: int = 1
    origin: str = ""
    finished_at: str = ""

    def document(self) -> dict[str, Any]:
        return {"schema": 1, "kind": "audit", **asdict(self)}
