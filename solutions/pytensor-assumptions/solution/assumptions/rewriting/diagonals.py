"""Reads and adds to the diagonal of a matrix without touching the rest."""

import pytensor.tensor as pt
from pytensor.assumptions.facts import Fact
from pytensor.assumptions.feature import feature_of
from pytensor.assumptions.knowledge import is_scalar
from pytensor.assumptions.rewriting.driver import register_structured
from pytensor.assumptions.rewriting.structure import broadcast, diagonal, from_diagonal, scaled_in
from pytensor.assumptions.rules.arithmetic import is_stretched
from pytensor.graph.basic import Apply, Constant
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.rewriting.basic import node_rewriter
from pytensor.tensor import TensorVariable
from pytensor.tensor.basic import AllocDiag, ExtractDiag, Eye
from pytensor.tensor.elemwise import DimShuffle, Elemwise
from pytensor.tensor.rewriting.basic import register_canonicalize
from pytensor.tensor.rewriting.linalg.utils import is_main_diagonal
from pytensor.tensor.shape import Shape, Shape_i


# Also in the earlier pass, since constant folding would build a large `eye`.
@register_structured
@register_canonicalize("shape_unsafe")
@node_rewriter([ExtractDiag])
def lift_main_diagonal(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    if not is_main_diagonal(node):
        return None
    [matrix], [old] = node.inputs, node.outputs
    match matrix.owner_op_and_inputs:
        case AllocDiag(offset=0, axis1=axis), entries if axis == matrix.type.ndim - 2:
            return [entries]
        case Eye(), _, _, Constant(0):
            length = old.type.shape[0] or pt.minimum(*matrix.owner.inputs[:2])
            return [broadcast(pt.constant(1, dtype=old.type.dtype), [length])]
        case DimShuffle(input_ndim=ndim) as op, x if ndim >= 2 and (
            op.is_left_expand_dims or op.is_left_expanded_matrix_transpose
        ):
            return [pt.atleast_Nd(diagonal(x), n=old.type.ndim)]
        case Elemwise() as op, *operands if len(matrix.owner.outputs) == 1 and all(
            isinstance(client.op, Shape | Shape_i)
            or (isinstance(client.op, ExtractDiag) and is_main_diagonal(client))
            for client, _ in fgraph.clients[matrix]
        ):
            whole = [x for x in operands if not any(x.type.broadcastable[-2:])]
            if whole:
                length = diagonal(whole[0]).shape[-1]
                return [op(*(_diagonal_once_broadcast(x, length) for x in operands))]
    return None


@register_structured
@node_rewriter([pt.add])
def add_to_diagonal(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    """`x + s * eye(n)` as `x + diag(v)`, which a later rewrite turns into an update in place."""
    [old] = node.outputs
    if old.type.ndim != 2 or any(is_stretched(x, old) or x.dtype != old.dtype for x in node.inputs):
        return None
    jitters = [x for x in node.inputs if _is_scaled_identity(x)]
    facts = feature_of(fgraph)
    if not jitters or Fact.TRIANGLES in facts.has(old):
        return None
    terms = [
        from_diagonal(diagonal(x)) if x in jitters and Fact.DIAGONAL in facts.has(x) else x
        for x in node.inputs
    ]
    return None if terms == node.inputs else [pt.add(*terms)]


def _is_scaled_identity(x: TensorVariable) -> bool:
    inner = scaled_in(x)
    return inner is not None and isinstance(inner.owner_op, Eye)


def _diagonal_once_broadcast(x: TensorVariable, length: TensorVariable) -> TensorVariable:
    if is_scalar(x):
        return x.squeeze(-1)
    if any(ones := x.type.broadcastable[-2:]):
        return x.squeeze(-2 if ones[0] else -1)[..., :length]
    return diagonal(x)
