"""Evaluates a program on one draw, and tracks whether the instruction's premises hold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.random import Generator

from ptprobe.program import (
    Function,
    Program,
    as_tuple,
    call,
    leaves_of,
    map_leaves,
    one_or_tuple,
    run,
)
from ptverifier.numerics import OPERATIONS, Qualified
from ptverifier.properties import Array, is_tame, verdict
from ptverifier.sizes import MAX_OPERATIONS, check_entries, entries_of_result

# What rounds each entry by a share of its terms, and what rounds by a share of the largest entry.
_SUMS = {"add", "sub", "sum", "matmul", "dot"}
_DENSE = {
    "inv",
    "pinv",
    "solve",
    "solve_triangular",
    "cho_solve",
    "cholesky",
    "expm",
    "qr",
    "lu",
    "svd",
    "eigh",
}
_PRODUCTS = {
    "mul",
    "truediv",
    "pow",
    "kron",
    "exp",
    "expm1",
    "log",
    "sqrt",
    "sin",
    "cos",
    "tanh",
    "det",
    "astype",
}
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Value:
    array: Array
    defined: bool = True  # Its ancestors are finite and tame, and their linear algebra is defined.
    stated: bool = True  # The statements that it rests on hold.
    unique: bool = True
    is_exact: bool = False
    eigen_of: "Value | None" = None

    @property
    def counts(self) -> bool:
        return self.defined and self.stated

    @cached_property
    def is_usable(self) -> bool:
        return self.defined and is_tame(self.array)

    def verdict(self, fact: str) -> bool | None:
        return verdict(fact, self.array, least_scale=0.0 if self.is_exact else 1.0)


def _derived(array: Any, operands: Sequence[Value]) -> Value:
    return Value(
        np.asarray(array),
        defined=all(operand.is_usable for operand in operands),
        stated=all(operand.stated for operand in operands),
        unique=all(operand.unique for operand in operands),
    )


class Truth:
    """With no `noise`, what is zero but for rounding becomes zero, as in exact arithmetic.

    With it, each operation errs by that share instead, which shows how far a correct program's
    results may stray.
    """

    def __init__(self, noise: float | None = None, rng: Generator | None = None) -> None:
        self._noise, self._rng = noise, rng or np.random.default_rng(0)
        self._operations = 0
        self.all_stated = True

    def evaluate(self, program: Program, draw: Mapping[str, Array]) -> dict[str, Value]:
        given = {name: Value(self._rounded(x, np.abs(x))) for name, x in draw.items()}
        with np.errstate(all="ignore"):
            return run(program.steps, self, given)

    def apply(self, op: str, args: list[Any], options: dict[str, Any]) -> Any:
        self._operations += 1
        if self._operations > MAX_OPERATIONS:
            raise ValueError(f"a graph may run {MAX_OPERATIONS:,} operations. Use fewer steps")
        if op not in OPERATIONS:
            return getattr(self, f"_{op}")(*args, **options)
        operands = leaves_of(Value, [args, options])
        arrays, plain_options = map_leaves(_as_operand, [args, options])
        check_entries(entries_of_result(op, arrays, plain_options))
        answer = OPERATIONS[op](*arrays, **plain_options)
        if not isinstance(answer, Qualified):
            answer = Qualified(answer)
        values = []
        for array in map(np.asarray, as_tuple(answer.result)):
            check_entries(array.size)
            value = _derived(self._rounded(array, _sizes(op, arrays, options, array)), operands)
            values.append(
                replace(
                    value,
                    defined=value.defined and answer.defined,
                    unique=value.unique and answer.unique,
                    is_exact=op == "constant",
                    eigen_of=operands[0] if op == "eig" else None,
                )
            )
        return one_or_tuple(values)

    def _rounded(self, array: Array, sizes: Any) -> Array:
        if array.dtype.kind not in "fc" or sizes is None:
            return array
        if self._noise is None:
            return np.where(np.abs(array) < _ROUNDING * sizes, 0, array)
        return np.asarray(array + self._noise * sizes * self._rng.uniform(-1, 1, array.shape))

    def _assume(self, x: Value, **statements: bool | None) -> Value:
        holds = all(said is None or x.verdict(fact) is said for fact, said in statements.items())
        self.all_stated &= holds
        return replace(x, stated=x.stated and holds)

    def _ifelse(self, condition: Value, then: Value, otherwise: Value) -> Value:
        taken = then if condition.array else otherwise
        value = _derived(taken.array, [condition, then, otherwise])
        return replace(value, stated=condition.stated and taken.stated)

    def _op_from_graph(self, function: Function, *args: Value) -> Any:
        results = call(function, self, args)
        return one_or_tuple([_together(result.array, results, args) for result in results])

    def _vectorize(
        self, function: Function, mapped: list[Value], fixed: Sequence[Value] = ()
    ) -> Any:
        return self._scan(function, len(mapped[0].array), mapped, fixed=fixed)

    def _scan(
        self,
        function: Function,
        n_steps: int,
        sequences: Sequence[Value] = (),
        initial: Sequence[Value] = (),
        fixed: Sequence[Value] = (),
    ) -> Any:
        if not 1 <= n_steps <= 100:
            raise ValueError("a scan or a vectorized axis has 1 to 100 steps here")
        states, steps = list(initial), []
        for step in range(n_steps):
            items = [_derived(sequence.array[step], [sequence]) for sequence in sequences]
            steps.append(call(function, self, [*items, *states, *fixed]))
            states = steps[-1][: len(states)]
        results = [result for step_results in steps for result in step_results]
        stacks = [
            np.stack([result.array for result in column]) for column in zip(*steps, strict=True)
        ]
        operands = [*sequences, *initial, *fixed]
        return one_or_tuple([_together(stack, results, operands) for stack in stacks])


def _together(array: Array, results: Sequence[Value], operands: Sequence[Value]) -> Value:
    """An output of a node that computes all of `results`."""
    return _derived(array, [*results, *operands])


def _as_operand(item: Any) -> Any:
    """What is not finite is cleared, so that LAPACK still gives the shape. It no longer counts."""
    if not isinstance(item, Value):
        return item
    return item.array if item.is_usable else np.where(np.abs(item.array) < 1e9, item.array, 0)


def _sizes(op: str, args: list[Any], options: dict[str, Any], result: Array) -> Any:
    """What the rounding error of each entry of `result` is a share of."""
    if result.dtype.kind not in "fc":
        return None
    if op in _SUMS:
        magnitudes = [np.abs(np.multiply(arg, 1.0)) for arg in args[: 1 if op == "sum" else 2]]
        return OPERATIONS["add" if op == "sub" else op](
            *magnitudes, *args[len(magnitudes) :], **options
        )
    if op in _DENSE:
        return np.abs(result).max(initial=0)
    return np.abs(result) if op in _PRODUCTS else None
