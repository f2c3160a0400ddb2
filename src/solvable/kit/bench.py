"""How a benchmark reports its figures. Only bench hooks get this module, so no bundle holds it."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from .atomic import write_json
from .check import Bound, is_within

FIGURES_FILE = "figures.json"


@dataclass(frozen=True)
class Figure:
    """One measure of the reference. `peer` is the same measure of the peer, in the same run.

    `value` meets `target` when it is at most that, or at least that if `bound` is lower. It is
    None if it could not be measured, and `note` then says why.
    """

    name: str
    value: float | None
    unit: str = ""
    peer: float | None = None
    target: float | None = None
    bound: Bound = "upper"
    note: str = ""

    @property
    def verdict(self) -> Literal["met", "missed", "not measured", "no target"]:
        if self.value is None or not math.isfinite(self.value):
            return "not measured"
        if self.target is None:
            return "no target"
        return "met" if is_within(self.value, self.target, self.bound) else "missed"

    def document(self) -> dict[str, Any]:
        numbers = {"value": self.value, "peer": self.peer, "target": self.target}
        finite = {
            k: None if x is None or not math.isfinite(x) else float(x) for k, x in numbers.items()
        }
        return {**asdict(self), **finite, "verdict": self.verdict}


def report_figures(figures: Iterable[Figure], out_dir: Path = Path("/out")) -> None:
    """Leave the figures for `solvable bench`, which shows them as a table and writes the JSON."""
    document = {"schema": 1, "figures": [figure.document() for figure in figures]}
    write_json(out_dir / FIGURES_FILE, document)
