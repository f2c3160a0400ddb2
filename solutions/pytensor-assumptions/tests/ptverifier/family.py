"""A family is a function that writes graphs, and a count. Each goes round its templates."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import TypeVar

import numpy as np

from ptprobe.program import StepError
from ptverifier.cases import FactsCase, UnusableError, ValuesCase, facts_case, values_case
from ptverifier.language import parse
from ptverifier.writer import Shape, Writer

T = TypeVar("T")

_MAX_LINES = 60
_ATTEMPTS = 8


def pick(items: Sequence[T], number: int) -> T:
    return items[number % len(items)]


def draw_shape(rng: Random, orders: Sequence[int] = (1, 2, 2, 3, 3, 3, 4, 4)) -> Shape:
    n = rng.choice(orders)
    return (*rng.choice([(), (), (), (2,), (3,), (n + (n == 1),), (2, 3)]), n, n)


def draw_dtype(rng: Random, share: float) -> str:
    """float64, but for this share of the draws."""
    others = ["complex128", "complex128", "float32", "int64"]
    return rng.choice(others) if rng.random() < share else "float64"


@dataclass(frozen=True)
class Family:
    name: str
    write: Callable[[Random, int], Writer]
    count: int
    mode: str | None = None  # How it is compiled. With None, only its facts are asked for.
    stride: int = 1  # Over 1, it takes a sample of the templates, which the seed moves.
    is_excusable: bool = True  # A wrong value, if the control gets it wrong too.

    def cases(self, seed: int) -> Iterator[FactsCase | ValuesCase]:
        offset = Random(f"{seed} {self.name}").randrange(1000) if self.stride > 1 else 0
        for number in range(self.count):
            if case := self._case(seed, offset + number * self.stride):
                yield case

    def _case(self, seed: int, number: int) -> FactsCase | ValuesCase | None:
        """Some fillings are not valid PyTensor, as complex ones, or are never defined."""
        rng, name = Random(f"{seed} {self.name} {number}"), f"{self.name}-{number}"
        for _ in range(_ATTEMPTS):
            lines = self.write(rng, number).lines
            if len(lines) > _MAX_LINES or any("tensor(0" in line for line in lines):
                continue
            generator = np.random.default_rng(rng.getrandbits(64))
            try:
                graph = parse("\n".join(lines) + "\n")
                if self.mode is None:
                    return facts_case(name, graph, generator)
                case = values_case(name, graph, generator, self.mode)
                return replace(case, is_excusable=self.is_excusable)
            except (StepError, UnusableError):
                continue
        return None
