"""The points that a solver is asked about, and the error of its answer."""

import cmath
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from chharness.instance import Instance

# One random point in each cell of this grid, so that no mesh can be laid on the points.
RADIAL_CELLS, ANGULAR_CELLS = 32, 128


class AnswerError(Exception):
    """The output is not one finite number for each point."""


@dataclass(frozen=True)
class Question:
    instance: Instance
    points: Sequence[tuple[float, float]]
    areas: Sequence[float]
    truth: Sequence[float]

    def text(self) -> bytes:
        """A solver's standard input."""
        lines = "".join(f"{x!r} {y!r}\n" for x, y in self.points)
        return f"{self.instance.numbers_line()}{len(self.points)}\n{lines}".encode()

    def read_answer(self, output: bytes) -> list[float]:
        words = output.split()
        if len(words) != len(self.points):
            raise AnswerError(f"the output has {len(words)} words for {len(self.points)} points")
        return [_finite(word, number) for number, word in enumerate(words, start=1)]

    def error(self, answer: Sequence[float]) -> float:
        """The relative L2 error, weighted by area."""
        misses = [value - true for value, true in zip(answer, self.truth, strict=True)]
        return self._norm(misses) / self._norm(self.truth)

    def _norm(self, values: Sequence[float]) -> float:
        return math.hypot(*(math.sqrt(a) * v for a, v in zip(self.areas, values, strict=True)))


def ask(instance: Instance, draw: random.Random) -> Question:
    """Cells lie between circles whose centres slide from the hole's to the origin."""
    hole = complex(instance.hole_x, instance.hole_y)
    mean_gap = instance.outer_radius - instance.hole_radius
    points, areas = [], []
    for i in range(RADIAL_CELLS):
        for j in range(ANGULAR_CELLS):
            share = (i + draw.random()) / RADIAL_CELLS
            turn = cmath.exp(2j * math.pi * (j + draw.random()) / ANGULAR_CELLS)
            radius = instance.hole_radius + share * mean_gap
            point = (1 - share) * hole + radius * turn
            jacobian = radius * (mean_gap - (hole * turn.conjugate()).real)
            points.append((point.real, point.imag))
            areas.append(jacobian * 2 * math.pi / (RADIAL_CELLS * ANGULAR_CELLS))
    truth = [instance.solution(x, y, instance.final_time) for x, y in points]
    return Question(instance, points, areas, truth)


def _finite(word: bytes, number: int) -> float:
    try:
        value = float(word)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        shown = word[:40].decode(errors="replace")
        raise AnswerError(f"value {number} of the output is {shown!r}, not a finite number")
    return value
