"""Cheap forms of matrix products."""

import pytensor.tensor as pt
from pytensor.assumptions.facts import Fact
from pytensor.assumptions.feature import feature_of
from pytensor.assumptions.inference import Inference
from pytensor.assumptions.rewriting.driver import register_structured
from pytensor.assumptions.rewriting.parts import parts_of, square_parts_of
from pytensor.assumptions.rewriting.solvers import cheap_solve
from pytensor.assumptions.rewriting.structure import (
    core_op,
    diagonal,
    identity_for,
    in_place_of,
    inverted_in,
    peel,
    tracks,
)
from pytensor.graph.basic import Apply
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.rewriting.basic import node_rewriter
from pytensor.tensor import TensorVariable
from pytensor.tensor.math import Dot, matmul


def _cheap_product(
    facts: Inference, left: TensorVariable, right: TensorVariable, dtype: str
) -> TensorVariable | None:
    """`left @ right`, if `left` is an inverse or has parts."""
    # An inverse would be rewritten next, and then no longer be seen as one.
    if (a := inverted_in(left)) is not None:
        return cheap_solve(facts, a, right.astype(dtype))
    if parts := square_parts_of(facts, left, dtype):
        return parts.apply(matmul, right.astype(dtype))
    return None


@register_structured
@node_rewriter(tracks(Dot))
def structured_product(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    (left, right), [old], facts = node.inputs, node.outputs, feature_of(fgraph)
    of_left, of_right, dtype = facts.know(left), facts.know(right), old.type.dtype
    if Fact.DIAGONAL in of_left.has:
        new = diagonal(left)[..., :, None] * right
    elif Fact.DIAGONAL in of_right.has:
        new = left * diagonal(right)[..., None, :]
    elif Fact.ORTHOGONAL in of_left.has | of_right.has and of_left.is_transpose_of(of_right):
        new = identity_for(left, dtype)
    elif (new := _cheap_product(facts, left, right, dtype)) is None:
        if inverted_in(right) is None and parts_of(facts, right, dtype) is None:
            return None  # Before any transposes are built.
        if (transposed := _cheap_product(facts, right.mT, left.mT, dtype)) is None:
            return None
        new = transposed.mT
    return [in_place_of(old, new)]


@register_structured
@node_rewriter(tracks(Dot))
def weighted_gram(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    """`b @ d @ b.T` is `r @ r.T`, which takes half the work, if `d` is a nonnegative diagonal."""
    (left, right), [old], facts = node.inputs, node.outputs, feature_of(fgraph)
    if not old.type.dtype.startswith("float"):
        return None
    triples = []
    if isinstance(core_op(left), Dot) and len(fgraph.clients[left]) == 1:
        triples.append((*left.owner.inputs, right))
    if isinstance(core_op(right), Dot) and len(fgraph.clients[right]) == 1:
        triples.append((left, *right.owner.inputs))
    for first, weights, last in triples:
        is_gram = facts.know(first).is_transpose_of(facts.know(last))
        if is_gram and Fact.DIAGONAL | Fact.NONNEGATIVE in facts.has(weights):
            roots = pt.sqrt(diagonal(weights).astype(old.type.dtype))
            # Scale the one that is not a transpose, so as to read it in the order of its memory.
            if peel(first)[1]:
                scaled = roots[..., :, None] * last
                return [in_place_of(old, scaled.mT @ scaled)]
            scaled = first * roots[..., None, :]
            return [in_place_of(old, scaled @ scaled.mT)]
    return None
