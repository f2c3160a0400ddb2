"""Cheap forms of the solves, `inv` and `pinv`."""

from functools import partial

import pytensor.tensor as pt
from pytensor.assumptions.facts import Fact
from pytensor.assumptions.feature import feature_of
from pytensor.assumptions.inference import Inference
from pytensor.assumptions.knowledge import is_real
from pytensor.assumptions.rewriting.driver import register_structured
from pytensor.assumptions.rewriting.factors import lower_factor
from pytensor.assumptions.rewriting.parts import parts_of
from pytensor.assumptions.rewriting.structure import (
    core_op,
    diagonal,
    from_diagonal,
    identity,
    in_place_of,
    inverted_in,
    lengths,
    tracks,
)
from pytensor.graph.basic import Apply
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.rewriting.basic import node_rewriter
from pytensor.tensor import TensorVariable
from pytensor.tensor.linalg.inverse import MatrixInverse, MatrixPinv, inv
from pytensor.tensor.linalg.solvers.general import Solve, solve
from pytensor.tensor.linalg.solvers.psd import CholeskySolve, cho_solve
from pytensor.tensor.linalg.solvers.triangular import SolveTriangular, solve_triangular

# `numpy.linalg.pinv` takes a singular value for zero up to this share of the largest.
_PINV_CUTOFF = 1e-15


def cheap_solve(facts: Inference, a: TensorVariable, b: TensorVariable) -> TensorVariable | None:
    """`inv(a) @ b` for a matrix `b` that has the result's dtype, if `a` has any structure."""
    has, dtype = facts.has(a), b.type.dtype
    if Fact.TRIANGLES in has:
        return b / diagonal(a)[..., None]
    if Fact.ORTHOGONAL in has:
        return a.mT @ b
    if (inverse := inverted_in(a)) is not None:
        return inverse @ b
    if parts := parts_of(facts, a, dtype, is_inverted=True):
        return parts.apply(partial(solve, b_ndim=2), b)

    # A later rewrite makes one call of a batch of vectors, but not of a batch of columns.
    is_column = b.type.shape[-1] == 1
    right_side, b_ndim = (b.squeeze(-1), 1) if is_column else (b, 2)
    if has & Fact.TRIANGLES:
        x = solve_triangular(a, right_side, lower=Fact.LOWER in has, b_ndim=b_ndim)
    elif Fact.DEFINITE in has:
        x = cho_solve((lower_factor(facts, a, dtype), True), right_side, b_ndim=b_ndim)
    else:
        return None
    return x[..., None] if is_column else x


def _cheap_inverse(facts: Inference, a: TensorVariable, dtype: str) -> TensorVariable | None:
    has = facts.has(a)
    if Fact.TRIANGLES in has:
        return from_diagonal(1 / diagonal(a).astype(dtype))
    if Fact.ORTHOGONAL in has:
        return a.mT
    if (inverse := inverted_in(a)) is not None:
        return inverse
    if parts := parts_of(facts, a, dtype, is_inverted=True):
        return parts.holding(map(inv, parts.matrices)).join()
    return cheap_solve(facts, a, identity(lengths(a)[-1], dtype))


@register_structured
@node_rewriter(tracks(Solve, SolveTriangular, CholeskySolve))
def structured_solve(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    (a, b), [old], facts = node.inputs, node.outputs, feature_of(fgraph)
    op, has = core_op(old), facts.has(a)
    b = (b if op.b_ndim == 2 else b[..., None]).astype(old.type.dtype)
    symmetric = Fact.SYMMETRIC in has and is_real(a)
    match op:
        case Solve(assume_a="gen" | "banded"):
            x = cheap_solve(facts, a, b)
        # Each of the others reads a part of the matrix.
        case Solve(assume_a="sym" | "her" | "pos") if symmetric:
            x = cheap_solve(facts, a, b)
        case SolveTriangular(unit_diagonal=True) if Fact.TRIANGLES in has:
            x = pt.second(diagonal(a)[..., None], b)
        case SolveTriangular() if Fact.TRIANGLES in has:
            x = cheap_solve(facts, a, b)
        case CholeskySolve() if Fact.TRIANGLES in has:
            entries = diagonal(a).astype(old.type.dtype)[..., None]
            x = b / entries / entries.conj()
        case _:
            x = None
    return None if x is None else [in_place_of(old, x if op.b_ndim == 2 else x.squeeze(-1))]


@register_structured
@node_rewriter(tracks(MatrixInverse, MatrixPinv))
def structured_inverse(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    [a], [old], facts = node.inputs, node.outputs, feature_of(fgraph)
    op, has = core_op(old), facts.has(a)
    if isinstance(op, MatrixPinv):
        if op.hermitian and not (Fact.SYMMETRIC in has and is_real(a)):
            return None
        if Fact.DIAGONAL in has:
            entries = diagonal(a).astype(old.type.dtype)
            kept = abs(entries) > _PINV_CUTOFF * abs(entries).max(axis=-1, keepdims=True)
            return [in_place_of(old, from_diagonal(kept / pt.switch(kept, entries, 1)))]
        if not (Fact.DEFINITE in has or Fact.ORTHOGONAL in has):
            return None
    inverse = _cheap_inverse(facts, a, old.type.dtype)
    return None if inverse is None else [in_place_of(old, inverse)]
