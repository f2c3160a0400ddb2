"""Cheap forms of `cholesky` and `eig`."""

import numpy as np
import pytensor.tensor as pt
from pytensor.assumptions.facts import Fact
from pytensor.assumptions.feature import feature_of
from pytensor.assumptions.inference import Inference
from pytensor.assumptions.knowledge import is_real
from pytensor.assumptions.rewriting.driver import register_structured
from pytensor.assumptions.rewriting.parts import parts_of
from pytensor.assumptions.rewriting.structure import (
    core_op,
    diagonal,
    from_diagonal,
    identity_for,
    in_place_of,
    peel,
    tracks,
)
from pytensor.graph.basic import Apply
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.rewriting.basic import node_rewriter
from pytensor.tensor import TensorVariable
from pytensor.tensor.linalg.decomposition.cholesky import Cholesky, cholesky
from pytensor.tensor.linalg.decomposition.eigen import Eig, eigh
from pytensor.tensor.math import Dot
from pytensor.tensor.rewriting.linalg.utils import as_cholesky_factor


def lower_factor(facts: Inference, matrix: TensorVariable, dtype: str) -> TensorVariable:
    """The Cholesky factor of a positive definite `matrix`, perhaps less its leading new axes.

    Every use of one matrix, or of its transpose, gets an equal graph. A later merge makes them one.
    """
    if Fact.TRIANGLES in facts.has(matrix):
        return from_diagonal(pt.sqrt(diagonal(matrix).astype(dtype)))
    parts = parts_of(facts, matrix, dtype)
    if parts and parts.all_have(facts, Fact.DEFINITE):
        return parts.holding(map(cholesky, parts.matrices)).join()

    root, transposed = peel(matrix)
    if isinstance(core_op(root), Dot) and is_real(root):
        left, right = map(facts.know, root.owner.inputs)
        has = left.has | right.has.transposed()
        if left.is_transpose_of(right) and Fact.LOWER in has:
            factor = root.owner.inputs[0].astype(dtype)
            is_one = Fact.SQUARE | Fact.POSITIVE_DIAGONAL in has
            return factor if is_one else as_cholesky_factor(factor)
    # To LAPACK, which reads by columns, this is the lower factor, which is a tenth quicker.
    factor = cholesky(root.astype(dtype), lower=False).mT
    return factor if transposed else factor.conj()


@register_structured
@node_rewriter(tracks(Cholesky))
def structured_cholesky(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    [matrix], [old], facts = node.inputs, node.outputs, feature_of(fgraph)
    # It reads one triangle, so the other can stand in for it only if the matrix is symmetric.
    if Fact.SYMMETRIC not in facts.has(matrix) or not is_real(matrix):
        return None
    factor = lower_factor(facts, matrix, old.type.dtype)
    upper, _ = peel(factor)
    if upper.owner_op == node.op and upper.owner.inputs == node.inputs:
        return None
    return [in_place_of(old, factor if core_op(old).lower else factor.mT.conj())]


@register_structured
@node_rewriter(tracks(Eig))
def structured_eig(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    [matrix], dtype = node.inputs, node.outputs[0].type.dtype
    has = feature_of(fgraph).has(matrix)
    if Fact.TRIANGLES in has:
        pairs = [diagonal(matrix), identity_for(matrix, dtype)]
    elif Fact.SYMMETRIC in has and is_real(matrix):
        pairs = eigh(matrix.astype(np.finfo(dtype).dtype.name))
    else:
        return None
    return [new.astype(dtype) for new in pairs]
