"""What a calibration found, and under which policy. docs/formats.md describes each field."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from solvable.errors import UsageError, suggest
from solvable.kit import Timing
from solvable.trial.result import Machine, Phase

Soundness = Literal["too tight", "sound", "loose", "too few runs"]
Purpose = Literal["accepted", "control", "memory probe", "too slow"]


@dataclass(frozen=True)
class Policy:
    """The factors by which measurements become limits. docs/calibrating.md explains each."""

    headroom: float = 2
    tight: float = 1.5
    loose: float = 3
    margin: float = 1.5
    lift: float = 4
    slow_machine: float = 3
    memory_headroom: float = 1.25
    least_timeout_s: float = 5
    least_runs: float = 3

    def adjusted(self, factors: Mapping[str, float], place: str) -> "Policy":
        for name, value in factors.items():
            if name not in asdict(self):
                raise UsageError(
                    f"{place}: no factor is called {name}; {suggest(name, asdict(self))}"
                )
            if not 1 <= value <= 1e6:
                raise UsageError(f"{place}: {name} is {value:g}; give a number from 1 to 1000000")
        policy = replace(self, **factors)
        return replace(policy, tight=min(policy.tight, policy.headroom))


def round_up(value: float) -> float:
    """To two significant digits."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return float(f"{math.ceil(value / unit - 1e-9) * unit:.2g}")


@dataclass(frozen=True)
class Sample:
    """One trial. `used` is by limit, and `failed` says why it would not pass today's limits."""

    solution: str
    role: Purpose
    contended: bool
    seed: int | None
    verdict: str
    failed: tuple[str, ...]
    used: Mapping[str, float]
    phases: tuple[Phase, ...]
    timings: tuple[Timing, ...]
    slowdown: float | None
    outside_load: float | None = None


@dataclass(frozen=True)
class Judgement:
    name: str
    unit: str
    present: float
    verdict: Soundness
    worst: float | None
    proposed: float | None
    writable: bool
    reason: str


@dataclass(frozen=True)
class PassRate:
    """Under the present limits, with a 95% interval. `causes` counts the failures.

    `only_contended` are the causes that no idle run showed, even with the same seed.
    """

    solution: str
    passes: int
    runs: int
    low: float
    high: float
    causes: Mapping[str, int]
    only_contended: tuple[str, ...] = ()


@dataclass(frozen=True)
class Separation:
    """`ratio` is what a too-slow solution used, or at least would have, over the proposed limit."""

    solution: str
    limit: str | None
    ratio: float | None
    separated: bool
    reason: str


@dataclass(frozen=True)
class Calibration:
    task: str
    verdict: Literal["pass", "fail", "incomplete"]
    fingerprint: str
    policy: Policy
    limits: tuple[Judgement, ...]
    pass_rates: tuple[PassRate, ...]
    separations: tuple[Separation, ...]
    notes: tuple[str, ...]
    left_out: tuple[str, ...]
    written: Mapping[str, float]
    machine: Machine | None
    samples: tuple[Sample, ...]
    folder: str
    revision: int = 1
    origin: str = ""
    finished_at: str = ""

    def document(self) -> dict[str, Any]:
        return {"schema": 1, "kind": "calibration", **asdict(self)}
