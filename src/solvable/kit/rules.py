"""A task's grading rules, as `gates.json` states them."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from .check import Check, Gate
from .sandbox import SandboxLimits


@dataclass(frozen=True)
class Rules:
    gates: Mapping[str, Gate]
    parameters: Mapping[str, Any]
    scored_check: str | None
    sandbox: SandboxLimits = field(default_factory=SandboxLimits)

    @classmethod
    def read(cls, path: Path) -> "Rules":
        document = json.loads(path.read_text(encoding="utf-8"))
        if document["schema"] != 1:
            raise ValueError(f"{path} has schema {document['schema']}; this kit reads schema 1")
        return cls(
            gates={name: Gate(**gate) for name, gate in document["gates"].items()},
            parameters=document["parameters"],
            scored_check=document["score"]["check"] if document["score"] else None,
            sandbox=SandboxLimits(**document.get("sandbox", {})),
        )

    def with_limits(self, limits: Mapping[str, float]) -> "Rules":
        """Calibration tries other time limits without building the verifier again."""
        changed = {name: replace(self.gates[name], limit=limit) for name, limit in limits.items()}
        return replace(self, gates={**self.gates, **changed})

    def omissions(self, checks: Sequence[Check]) -> list[Check]:
        """Failed checks that keep a run from passing on what it never measured."""
        if not all(check.passed for check in checks):
            return []
        made = {check.name for check in checks}
        omitted = [name for name in self.gates if name not in made]
        if not checks and not omitted:
            return [Check("checks", False, detail="the verifier made no check")]
        return [Check(name, False, detail="the verifier never measured this") for name in omitted]

    def score(self, checks: Sequence[Check]) -> float | None:
        """100 ln(limit/used) / ln(limit/target), held to 0-100; 0 on failure."""
        if self.scored_check is None:
            return None
        if not all(check.passed for check in checks):
            return 0.0
        gate = self.gates[self.scored_check]
        values = [c.value for c in checks if c.name == self.scored_check and c.value is not None]
        if gate.target is None or not values:
            raise ValueError(f"the scored check {self.scored_check} needs a target and a value")
        worst = min(values) if gate.bound == "lower" else max(values)
        _, used, _ = sorted((gate.target, worst, gate.limit))
        share = math.log(gate.limit / used) / math.log(gate.limit / gate.target)
        return round(100 * abs(share), 1)
