"""The records that grading is made of."""

import math
from dataclasses import dataclass
from numbers import Integral
from typing import Literal

from .text import printable, printable_line

MAX_DETAIL_CHARACTERS = 8000
Bound = Literal["upper", "lower"]


def is_within(value: float, limit: float, bound: Bound) -> bool:
    return value >= limit if bound == "lower" else value <= limit


@dataclass(frozen=True)
class Gate:
    """A value passes when it is at most `limit`, or at least that if `bound` is lower.

    `target` is what the reference aims for.
    """

    limit: float
    unit: str = ""
    target: float | None = None
    bound: Bound = "upper"


@dataclass(frozen=True)
class Check:
    """One requirement, and whether the submission met it. `input` names the deciding input."""

    name: str
    passed: bool
    value: float | None = None
    limit: float | None = None
    unit: str = ""
    input: str | None = None
    detail: str = ""
    bound: Bound = "upper"

    def __post_init__(self) -> None:
        # Verifiers hand over numpy scalars and compiler output; JSON and terminals take neither.
        detail = self.detail
        if len(detail) > MAX_DETAIL_CHARACTERS:
            detail = detail[:MAX_DETAIL_CHARACTERS] + " [cut short]"
        value = _plain_number(self.value)
        cleaned = {
            "name": printable_line(self.name),
            "passed": bool(self.passed) and (self.value is None or value is not None),
            "value": value,
            "limit": _plain_number(self.limit),
            "unit": printable_line(self.unit),
            "input": None if self.input is None else printable_line(self.input),
            "detail": printable(detail),
        }
        for field, content in cleaned.items():
            object.__setattr__(self, field, content)


def _plain_number(number: float | None) -> float | None:
    if number is None or not math.isfinite(number):
        return None
    return int(number) if isinstance(number, Integral) else float(number)


@dataclass(frozen=True)
class Timing:
    """One timed run of the submission, in seconds of the reference machine."""

    input: str
    cpu_s: float
    wall_s: float
    peak_mb: float | None = None
