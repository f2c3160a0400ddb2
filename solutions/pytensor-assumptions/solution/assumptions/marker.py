"""`assume`, and the `Op` that carries its statements until the graph is compiled."""

from collections.abc import Iterable, Sequence

import numpy as np
from pytensor.assumptions import facts
from pytensor.assumptions.facts import AssumptionKey, FactState
from pytensor.assumptions.inference import Answer, Call, rule
from pytensor.compile.ops import TypeCastingOp
from pytensor.gradient import disconnected_type
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.replace import _vectorize_node
from pytensor.tensor import TensorLike, TensorVariable, as_tensor_variable


class Marker(TypeCastingOp):
    """Gives its first input, and tells the rewrites something of it. None is left once compiled."""

    def make_node(self, x: TensorVariable, *context: TensorVariable) -> Apply:
        return Apply(self, [x, *context], [x.type()])

    def infer_shape(self, fgraph: FunctionGraph, node: Apply, shapes: list[object]) -> list[object]:
        return shapes[:1]

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        return [[index == 0] for index in range(len(node.inputs))]

    # What is said of a value does not hold of its derivative, so that is not marked.
    def pullback(
        self, inputs: Sequence[Variable], outputs: Sequence[Variable], cotangents: list[Variable]
    ) -> list[Variable]:
        return [*cotangents, *(disconnected_type() for _ in inputs[1:])]

    def pushforward(
        self, inputs: Sequence[Variable], outputs: Sequence[Variable], tangents: list[Variable]
    ) -> list[Variable]:
        return tangents[:1]


class SpecifyAssumptions(Marker):
    """Each of its `statements` is a key, and whether its output has that fact."""

    __props__ = ("statements",)

    def __init__(self, statements: Iterable[tuple[AssumptionKey, bool]]) -> None:
        super().__init__()
        self.statements = tuple(statements)

    def __str__(self) -> str:
        stated = ", ".join(f"{'' if holds else 'not '}{key}" for key, holds in self.statements)
        return f"SpecifyAssumptions{{{stated}}}"


@_vectorize_node.register(SpecifyAssumptions)
def _vectorize(op: SpecifyAssumptions, node: Apply, x: TensorVariable) -> Apply:
    return op.make_node(x)


@rule.register(SpecifyAssumptions)
def _stated(op: SpecifyAssumptions, call: Call) -> Answer:
    [known] = call.inputs
    for key, holds in op.statements:
        known = known.told(key, FactState.TRUE if holds else FactState.FALSE)
    return [known]


def assume(
    x: TensorLike,
    diagonal: bool | None = None,
    lower_triangular: bool | None = None,
    upper_triangular: bool | None = None,
    symmetric: bool | None = None,
    positive_definite: bool | None = None,
    orthogonal: bool | None = None,
) -> TensorVariable:
    """Return `x`, with facts stated of the matrices in its last two axes.

    Each fact is stated to be true (`True`) or false (`False`), or is left open (`None`). The
    statements hold where the result is used, and say nothing of other uses of `x`. They are not
    checked at run time: a wrong one gives wrong results.

    Examples
    --------
    >>> import pytensor.tensor as pt
    >>> from pytensor.assumptions import LOWER_TRIANGULAR, assume, check_assumption
    >>> factor = assume(pt.matrix("factor"), lower_triangular=True)
    >>> check_assumption(None, pt.linalg.inv(factor), LOWER_TRIANGULAR)
    True
    """
    x = as_tensor_variable(x)
    if x.type.ndim < 2:
        raise ValueError(f"assume needs a matrix or a batch of them, but {x} is a {x.type}")
    values = (
        diagonal,
        lower_triangular,
        upper_triangular,
        symmetric,
        positive_definite,
        orthogonal,
    )
    statements = []
    for key, value in zip(facts.KEYS, values, strict=True):
        if isinstance(value, bool | np.bool_):
            statements.append((key, bool(value)))
        elif value is not None:
            raise TypeError(f"{key} must be True, False or None, not {value!r}")
    return SpecifyAssumptions(statements)(x) if statements else x
