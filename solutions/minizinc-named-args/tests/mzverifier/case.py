"""A hidden model, with what decides whether the compiler did right by it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

MODEL = "model.mzn"
DATA = "model.dzn"
CHECKER = "model.mzc.mzn"

Files = Mapping[str, str]


@dataclass(frozen=True)
class Case:
    """Either `twin` gives the truth, or the model must be rejected on one of `fault_lines`.

    Those are lines of `fault_file`.
    """

    name: str
    files: Files
    twin: Files = field(default_factory=dict)
    fault_lines: frozenset[int] = frozenset()
    fault_file: str = MODEL
    options: tuple[str, ...] = ()
    may_fail: bool = False  # The twin may have no solution, or an error when it is evaluated.
