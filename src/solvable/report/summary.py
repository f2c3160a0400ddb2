"""What is to be shown, apart from the format that shows it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from solvable.kit.check import Bound

Tone = Literal["good", "bad", "doubtful", "skipped", "plain"]
TONES: dict[str, Tone] = {
    **dict.fromkeys(("pass", "ok", "resisted", "sound", "separated", "met"), "good"),
    **dict.fromkeys(("fail", "timeout", "out-of-memory", "error", "invalid"), "bad"),
    **dict.fromkeys(("finding", "too tight"), "bad"),
    **dict.fromkeys(("review", "loose", "too few runs", "incomplete"), "doubtful"),
    **dict.fromkeys(("missed", "not measured", "unsupported"), "doubtful"),
    "no target": "plain",
    **dict.fromkeys(("not applicable", "left out", "unchanged"), "skipped"),
}


@dataclass(frozen=True)
class Row:
    """The first cell names it. `detail` is shown apart from the table."""

    cells: Sequence[str]
    tone: Tone = "plain"
    detail: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    heading: Sequence[str]
    rows: Sequence[Row]
    right_aligned: Collection[int] = ()


@dataclass(frozen=True)
class Summary:
    """One command's word on one subject. `closing` follows the verdict on the last line."""

    command: str
    subject: str
    verdict: str
    closing: str
    tables: Sequence[Table] = ()
    notes: Sequence[str] = ()

    @property
    def details(self) -> list[str]:
        return [row.detail for table in self.tables for row in table.rows if row.detail]


def quantity(number: float | None, unit: str = "") -> str:
    if number is None:
        return ""
    digits = f"{number:.0f}" if 1000 <= abs(number) < 1e12 else f"{number:.4g}"
    return f"{digits} {unit}".strip()


def bounded(limit: float | None, unit: str, bound: Bound) -> str:
    """An upper bound is the usual kind, and goes unmarked."""
    return "≥ " * (bound == "lower" and limit is not None) + quantity(limit, unit)


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    size, unit = (3600, "h") if seconds >= 5400 else (60, "min") if seconds >= 120 else (1, "s")
    return f"{seconds / size:.3g} {unit}"
