"""An instance: a ring, the equation's constants and a manufactured solution."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from chharness.formula import FUNCTIONS, VARIABLES, Formula, FormulaError, compile_formula

MAX_FILE_BYTES = 100_000
# In the order of a solver's input.
NUMBERS = ("outer_radius", "hole_x", "hole_y", "hole_radius", "mobility", "epsilon", "final_time")
_KEYS = (*NUMBERS, "solution", "define")


class InstanceError(Exception):
    """Each line gives the file, the place and the fix."""


@dataclass(frozen=True)
class Instance:
    name: str
    outer_radius: float
    hole_x: float
    hole_y: float
    hole_radius: float
    mobility: float
    epsilon: float
    final_time: float
    solution: Formula

    @property
    def offset(self) -> float:
        return math.hypot(self.hole_x, self.hole_y)

    @property
    def gap_ratio(self) -> float:
        """The narrowest gap over the widest."""
        mean_gap = self.outer_radius - self.hole_radius
        return (mean_gap - self.offset) / (mean_gap + self.offset)

    @property
    def duration(self) -> float:
        """The final time, in units of epsilon^2 / mobility."""
        return self.final_time * self.mobility / self.epsilon / self.epsilon

    def numbers_line(self) -> str:
        return " ".join(repr(getattr(self, key)) for key in NUMBERS) + "\n"

    def oracle_text(self) -> bytes:
        return (self.numbers_line() + self.solution.text()).encode()


def read_instance(path: Path, label: str | None = None) -> Instance:
    """`label` is the path as messages should give it."""
    label = label or str(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InstanceError(f"{label}: is over {MAX_FILE_BYTES // 1000} kB; shorten it")
        document = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InstanceError(f"{label}: {error.strerror}; name an instance file") from None
    except UnicodeDecodeError:
        raise InstanceError(f"{label}: is not UTF-8 text; save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        form = 'write lines like epsilon = 0.05 and solution = "x", with plain quotes and spaces'
        raise InstanceError(f"{label}: {error}; {form}") from None
    return make_instance(path.stem, document, label)


def make_instance(name: str, document: Mapping[str, object], label: str) -> Instance:
    problems: list[str] = []
    fields = _lower_keys(document, "", problems)
    known = ", ".join(_KEYS)
    problems += [f"{key}: is no key; use {known}" for key in fields if key not in _KEYS]
    numbers = {key: _number(key, fields.get(key), problems) for key in NUMBERS}
    definitions = _definitions(fields.get("define", {}), problems)
    solution = fields.get("solution")
    if not isinstance(solution, str):
        problems.append('solution: needs a formula in quotes, above [define], such as "x * t"')
    elif not problems:
        offset = math.hypot(numbers["hole_x"], numbers["hole_y"])
        if offset + numbers["hole_radius"] >= numbers["outer_radius"]:
            problems.append("hole_radius: the hole reaches the outer circle; shrink or centre it")
        try:
            formula = compile_formula(solution, definitions, numbers)
        except FormulaError as error:
            problems.append(f"{error.key}: {error}")
    if problems:
        raise InstanceError("\n".join(f"{label}: {problem}" for problem in problems))
    return Instance(name, **numbers, solution=formula)


def _lower_keys(table: Mapping[str, object], prefix: str, problems: list[str]) -> dict[str, object]:
    lowered: dict[str, object] = {}
    for key, value in table.items():
        if key.lower() in lowered:
            problems.append(f"{prefix}{key}: is there twice, but for letter case; rename one")
        lowered[key.lower()] = value
    return lowered


def _number(key: str, value: object, problems: list[str]) -> float:
    if value is None:
        problems.append(f"{key}: is missing; add a line `{key} = NUMBER` above [define]")
    elif isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) <= 1e30:
        problems.append(f"{key}: is {value!r:.40}; write a number up to 1e30, without quotes")
    elif value < 1e-30 and key not in ("hole_x", "hole_y"):
        problems.append(f"{key}: is {value}; make it positive, 1e-30 at least")
    else:
        return float(value)
    return math.nan


def _definitions(table: object, problems: list[str]) -> dict[str, str]:
    if not isinstance(table, dict):
        problems.append('define: must be a table; write [define], then lines of NAME = "FORMULA"')
        return {}
    definitions = {}
    for name, value in _lower_keys(table, "define.", problems).items():
        if name in _KEYS:
            problems.append(f"define.{name}: is a key of the file; move it above [define]")
        elif name in (*VARIABLES, *FUNCTIONS, "pi"):
            problems.append(f"define.{name}: is a built-in name in any letter case; rename it")
        elif isinstance(value, bool) or not isinstance(value, str | int | float):
            problems.append(f"define.{name}: is {value!r:.40}; write a number or a quoted formula")
        else:
            definitions[name] = str(value)
    return definitions
