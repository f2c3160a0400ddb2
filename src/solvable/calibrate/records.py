"""What a calibration found. docs/formats.md describes each field."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from solvable.calibrate.policy import Policy
from solvable.kit import Timing
from solvable.trial.result import Machine, Phase

Soundness = Literal["too tight", "sound", "loose", "too few runs"]
Purpose = Literal["accepted", "control", "memory probe", "too slow"]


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
