"""Draws types for generated programs. Each has values, given one for each variable in scope."""

import itertools
from collections.abc import Sequence
from random import Random

from mlverifier.ml_types import (
    ARRAY,
    BOOL,
    FLOAT,
    INT,
    LIST,
    OPTION,
    PAIR,
    STRING,
    Arrow,
    Con,
    Poly,
    Type,
    Var,
)


class Signatures:
    def __init__(self, rng: Random) -> None:
        self._rng, self._numbers = rng, itertools.count()

    def fresh(self, prefix: str) -> str:
        return f"{prefix}{next(self._numbers)}"

    def data(self, variables: Sequence[str] = (), depth: int = 1) -> Type:
        """A type without functions."""
        rng = self._rng
        if depth == 0 or rng.random() < 0.5:
            if variables and rng.random() < 0.7:
                return Var(rng.choice(variables))
            return rng.choice((INT, INT, BOOL, STRING, FLOAT))
        form = rng.choice((LIST, OPTION, ARRAY, PAIR))
        return Con(form, tuple(self.data(variables, depth - 1) for _ in range(form.count("{}"))))

    def function(self, own: Sequence[str], outer: Sequence[str] = (), rank: int = 2) -> Type:
        """It takes a value for each of its `own` variables. Rank 1 has no polymorphic parameter."""
        rng, variables = self._rng, [*own, *outer]
        parameters = [self._parameter(variables, rank) for _ in range(rng.randint(not own, 1))]
        parameters += map(Var, own)
        if rank > 1:
            parameters.append(self._polytype(variables, rank - 1))
        rng.shuffle(parameters)
        labels = rng.sample(["", "", "", "", "k", "l", "n"], len(parameters))
        ty = self.data(variables, 2)
        for label, parameter in zip(labels, parameters, strict=True):
            ty = Arrow(label, parameter, ty)
        return Arrow("?o", INT, ty) if not labels[-1] and rng.random() < 0.2 else ty

    def _parameter(self, variables: Sequence[str], rank: int) -> Type:
        rng = self._rng
        if rng.random() < 0.4:
            return self.data(variables)
        if rank > 1 and rng.random() < 0.4:
            return self._polytype(variables, rank - 1)
        function = self.function((), variables, max(1, rank - 1))
        return rng.choice((function, function, Con(rng.choice((LIST, OPTION)), (function,))))

    def _polytype(self, outer: Sequence[str], rank: int) -> Poly:
        rng = self._rng
        own = tuple(self.fresh("a") for _ in range(rng.choice((1, 1, 2))))
        function = self.function(own, outer, rank)
        empty = Con(rng.choice((LIST, OPTION)), (Var(own[0]),))
        return Poly(own, rng.choice((*[function] * 5, empty, Con(PAIR, (function, empty)))))
