"""Takes what is small from a large matrix, without building it.

The cotangent of a matrix that is used in solves, products and determinants is a sum of three kinds
of term: thin products, diagonal matrices, and matrices with the same parts as itself. A diagonal,
a part's cotangent and an inner product are linear in it, and cheap to take from each kind.
"""

from itertools import accumulate
from typing import NamedTuple

import pytensor.tensor as pt
from pytensor.assumptions.cotangents import PartCotangent
from pytensor.assumptions.facts import Fact
from pytensor.assumptions.feature import feature_of
from pytensor.assumptions.inference import Inference
from pytensor.assumptions.rewriting.driver import register_structured
from pytensor.assumptions.rewriting.parts import Parts, square_parts_of
from pytensor.assumptions.rewriting.structure import (
    REACH,
    core_op,
    diagonal,
    from_diagonal,
    in_place_of,
    inverted_in,
    lengths,
    peel,
    scale_of,
    scaled_in,
)
from pytensor.assumptions.rules.arithmetic import is_stretched
from pytensor.graph.basic import Apply
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.rewriting.basic import node_rewriter
from pytensor.scalar.basic import Add, Mul, Sub
from pytensor.tensor import TensorVariable
from pytensor.tensor.basic import AllocDiag, ExtractDiag, Eye
from pytensor.tensor.elemwise import Elemwise
from pytensor.tensor.linalg.decomposition.cholesky import Cholesky
from pytensor.tensor.math import Dot, Sum, variadic_add, variadic_mul
from pytensor.tensor.rewriting.linalg.utils import is_main_diagonal


class Term(NamedTuple):
    matrix: TensorVariable
    # The nodes that scale it, or None for a minus. A search that finds nothing builds nothing.
    scalings: tuple[TensorVariable | None, ...] = ()

    def scaled(self, x: TensorVariable) -> TensorVariable:
        for scaling in self.scalings:
            x = -x if scaling is None else x * scale_of(scaling).squeeze()
        return x


def _is_plain(var: TensorVariable) -> bool:
    return bool(var.type.ndim == 2 and var.type.dtype.startswith("float"))


def _are_alike(result: TensorVariable) -> bool:
    """Whether all the operands of an elementwise `result` are plain, and none is broadcast."""
    return all(_is_plain(x) and not is_stretched(x, result) for x in result.owner.inputs)


def _terms(facts: Inference, matrix: TensorVariable) -> list[Term]:
    terms, pending, reach = [], [(Term(matrix), False)], 4 * REACH
    while pending:
        (var, scalings), flipped = pending.pop()
        root, transposed = peel(var)
        inner: list[Term] | None = None
        if (reach := reach - 1) > 0 and _is_plain(root):
            match root.owner_op_and_inputs:
                case Elemwise(Add() | Sub() as op), first, *rest if _are_alike(root):
                    minus = (None,) if isinstance(op, Sub) else ()
                    inner = [Term(first), *(Term(x, minus) for x in rest)]
                case PartCotangent(), *_:
                    inner = _terms_of_part(facts, root.owner)
                case _ if (x := scaled_in(root)) is not None:
                    inner = [Term(x, (root,))]
        if inner is None:
            terms.append(Term(var.mT if flipped else var, scalings))
        else:
            pending += [(Term(x, scalings + more), flipped != transposed) for x, more in inner]
    return terms


def _factors(
    facts: Inference, matrix: TensorVariable
) -> tuple[TensorVariable, TensorVariable] | None:
    """`p` and `q`, if `matrix` is `p @ q.T` and no rewrite of its own will spare that product."""
    root, transposed = peel(matrix)
    if not isinstance(core_op(root), Dot) or not _is_plain(root):
        return None
    left, right = root.owner.inputs
    if any(Fact.DIAGONAL in facts.has(x) for x in (left, right)):
        return None
    return (right.mT, left) if transposed else (left, right.mT)


def _terms_of_part(facts: Inference, node: Apply) -> list[Term] | None:
    _, whole, *parts = node.inputs
    if not all(Fact.SQUARE in facts.has(part) for part in parts):
        return None
    take = _of_factor if node.op.is_kronecker else _of_block
    terms = _terms(facts, whole)
    return [Term(take(facts, x, parts, node.op.index), scalings) for x, scalings in terms]


def _split_alike(
    facts: Inference, matrix: TensorVariable, operands: list[TensorVariable], is_kronecker: bool
) -> Parts | None:
    parts = square_parts_of(facts, matrix, matrix.type.dtype)
    is_alike = parts and parts.is_kronecker == is_kronecker and parts.operands == operands
    return parts if is_alike else None


def _of_block(
    facts: Inference, term: TensorVariable, blocks: list[TensorVariable], index: int
) -> TensorVariable:
    ends = [0, *accumulate(lengths(block)[-1] for block in blocks)]
    span = slice(ends[index], ends[index + 1])
    if alike := _split_alike(facts, term, blocks, is_kronecker=False):
        return alike.matrices[index]
    if Fact.DIAGONAL in facts.has(term):
        return from_diagonal(diagonal(term)[span])
    if factors := _factors(facts, term):
        return factors[0][span] @ factors[1][span].mT
    return term[span, span]


def _of_factor(
    facts: Inference, term: TensorVariable, factors: list[TensorVariable], index: int
) -> TensorVariable:
    """For the first factor, the sum over k and l of `term[(i, k), (j, l)] * other[k, l]`."""
    other, orders = factors[1 - index], [lengths(factor)[-1] for factor in factors]
    if alike := _split_alike(facts, term, factors, is_kronecker=True):
        return alike.matrices[index] * (alike.matrices[1 - index] * other).sum()
    if Fact.DIAGONAL in facts.has(term):
        table = diagonal(term).reshape(orders).swapaxes(0, index)
        return from_diagonal((table * diagonal(other)).sum(axis=1))
    if thin := _factors(facts, term):
        own, rest, rank = orders[index], orders[1 - index], lengths(thin[0])[1]
        # Each has the axes: the other factor's, this factor's, and the product's inner one.
        p, q = (x.reshape((*orders, rank)).swapaxes(0, 1 - index) for x in thin)
        q = (other @ q.reshape((rest, own * rank))).reshape((rest, own, rank))
        p, q = (x.swapaxes(0, 1).reshape((own, rest * rank)) for x in (p, q))
        return p @ q.mT
    table = term.reshape((*orders, *orders)).transpose(index, 2 + index, 1 - index, 3 - index)
    return (table * other).sum(axis=(2, 3))


@register_structured
@node_rewriter([PartCotangent])
def cotangent_of_part(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    terms = _terms_of_part(feature_of(fgraph), node) if _is_plain(node.outputs[0]) else None
    if terms is None:
        return None
    return [in_place_of(node.outputs[0], variadic_add(*(t.scaled(t.matrix) for t in terms)))]


def _cheap_diagonal(facts: Inference, matrix: TensorVariable) -> TensorVariable | None:
    root, _ = peel(matrix)
    if isinstance(root.owner_op, AllocDiag | Eye) and root is not matrix:
        return diagonal(root)
    if Fact.DIAGONAL in facts.has(matrix):
        if (x := inverted_in(matrix)) is not None:
            return pt.reciprocal(diagonal(x).astype(matrix.type.dtype))
        if isinstance(core_op(root), Cholesky) and Fact.DIAGONAL in facts.has(root.owner.inputs[0]):
            return pt.sqrt(diagonal(root.owner.inputs[0]).astype(matrix.type.dtype))
    if parts := square_parts_of(facts, matrix, matrix.type.dtype):
        pieces = [diagonal(part) for part in parts.matrices]
        return (
            (pieces[0][:, None] * pieces[1]).ravel() if parts.is_kronecker else pt.join(0, *pieces)
        )
    if factors := _factors(facts, matrix):
        length = pt.minimum(*(lengths(x)[0] for x in factors))
        p, q = (x if Fact.SQUARE in facts.has(matrix) else x[:length] for x in factors)
        return (p * q).sum(axis=1)
    return None


@register_structured
@node_rewriter([ExtractDiag])
def diagonal_of_terms(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    [matrix], facts = node.inputs, feature_of(fgraph)
    if not (is_main_diagonal(node) and _is_plain(matrix)):
        return None
    terms = _terms(facts, matrix)
    cheap = [_cheap_diagonal(facts, term.matrix) for term in terms]
    is_split = terms[0].matrix is not matrix and any(
        isinstance(term.matrix.owner_op, AllocDiag | Eye) for term in terms
    )
    if not is_split and all(piece is None for piece in cheap):
        return None
    pieces = [
        term.scaled(diagonal(term.matrix) if piece is None else piece)
        for term, piece in zip(terms, cheap, strict=True)
    ]
    return [in_place_of(node.outputs[0], variadic_add(*pieces))]


def _cheap_inner_product(
    facts: Inference, term: TensorVariable, other: TensorVariable, parts: Parts | None
) -> TensorVariable | None:
    if parts is None or Fact.DIAGONAL in facts.has(term):
        return (diagonal(term) * diagonal(other)).sum()
    if factors := _factors(facts, term):
        return (factors[0] * (other @ factors[1])).sum()
    if alike := _split_alike(facts, term, list(parts.operands), parts.is_kronecker):
        products = [(x * y).sum() for x, y in zip(alike.matrices, parts.matrices, strict=True)]
        return variadic_mul(*products) if parts.is_kronecker else variadic_add(*products)
    return None


@register_structured
@node_rewriter([Sum])
def inner_product_of_terms(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    """`(x * y).sum()` for a diagonal `y` or one with parts, as in the gradient of its scale."""
    [product], [old] = node.inputs, node.outputs
    if old.type.ndim > 0 or not _is_plain(product) or old.type.dtype != product.type.dtype:
        return None
    scalings: tuple[TensorVariable, ...] = ()
    while len(scalings) < REACH and (inner := scaled_in(product)) is not None:
        scalings, product = (*scalings, product), inner
    match product.owner_op_and_inputs:
        case Elemwise(Mul()), x, y if _are_alike(product):
            pass
        case _:
            return None
    facts = feature_of(fgraph)
    for matrix, other in ((x, y), (y, x)):
        is_diagonal = Fact.DIAGONAL in facts.has(other)
        parts = None if is_diagonal else square_parts_of(facts, other, other.type.dtype)
        if is_diagonal or parts:
            terms = _terms(facts, matrix)
            sums = [_cheap_inner_product(facts, term.matrix, other, parts) for term in terms]
            if not any(total is None for total in sums):
                total = variadic_add(*map(Term.scaled, terms, sums))
                return [in_place_of(old, Term(product, scalings).scaled(total))]
    return None
