"""Cheap forms of `det`. `slogdet` is `sign(det(x))` and `log(abs(det(x)))`."""

from collections.abc import Iterator
from typing import NamedTuple

import pytensor.tensor as pt
from pytensor.assumptions.facts import Fact
from pytensor.assumptions.feature import feature_of
from pytensor.assumptions.inference import Inference
from pytensor.assumptions.knowledge import is_real
from pytensor.assumptions.marker import assume
from pytensor.assumptions.rewriting.driver import register_structured
from pytensor.assumptions.rewriting.factors import lower_factor
from pytensor.assumptions.rewriting.parts import Parts, parts_of
from pytensor.assumptions.rewriting.structure import (
    broadcast,
    core_op,
    diagonal,
    in_place_of,
    lengths,
    tracks,
)
from pytensor.compile.mode import optdb
from pytensor.graph.basic import Apply
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.rewriting.basic import graph_rewriter, node_rewriter
from pytensor.ifelse import IfElse
from pytensor.scalar.basic import Abs, Add, Exp, Log, Mul, Sign, TrueDiv
from pytensor.tensor import TensorVariable
from pytensor.tensor.elemwise import Elemwise
from pytensor.tensor.linalg.decomposition.cholesky import Cholesky
from pytensor.tensor.linalg.summary import Det, det, slogdet
from pytensor.tensor.math import Prod, variadic_add, variadic_mul
from pytensor.tensor.rewriting.basic import register_specialize, register_stabilize
from pytensor.tensor.rewriting.linalg.utils import crop_to_square


class Determinant(NamedTuple):
    """As LAPACK has it. A product of diagonal entries would overflow at a modest order."""

    sign: TensorVariable
    log_abs: TensorVariable


def _cheap_determinant(facts: Inference, a: TensorVariable, dtype: str) -> Determinant | None:
    has = facts.has(a)
    if has & Fact.TRIANGLES:
        entries = diagonal(a).astype(dtype)
        return Determinant(pt.sign(entries).prod(axis=-1), pt.log(abs(entries)).sum(axis=-1))
    if parts := parts_of(facts, a, dtype):
        return _of_parts(facts, parts, dtype)
    if Fact.DEFINITE in has:
        log_abs = 2 * pt.log(diagonal(lower_factor(facts, a, dtype))).sum(axis=-1)
        return Determinant(pt.ones_like(log_abs), log_abs)
    return None


def _of_parts(facts: Inference, parts: Parts, dtype: str) -> Determinant:
    signs, logs, all_square = [], [], []
    for part in parts.matrices:
        if Fact.SQUARE not in facts.has(part):
            part, is_square = crop_to_square(part)
            all_square.append(is_square)
        sign, log_abs = slogdet(part)
        signs.append(sign)
        logs.append(log_abs)
    if parts.is_kronecker:  # Each is raised to the order of the other.
        powers = [lengths(part)[-1] for part in reversed(parts.matrices)]
        signs = [sign**power for sign, power in zip(signs, powers, strict=True)]
        logs = [log_abs * power for log_abs, power in zip(logs, powers, strict=True)]
    # With a part that is not square, the whole is singular.
    sign = variadic_mul(*signs, *all_square)
    log_abs = variadic_add(*logs, *(pt.log(flag.astype(dtype)) for flag in all_square))
    return Determinant(sign, log_abs)


def _clients(fgraph: FunctionGraph, var: TensorVariable, kind: type) -> Iterator[TensorVariable]:
    for client, _ in fgraph.clients[var]:
        if client.outputs and _is_result_of(client.outputs[0], kind):
            yield client.outputs[0]


def _is_result_of(var: TensorVariable, kind: type) -> bool:
    return isinstance(var.owner_op, Elemwise) and isinstance(var.owner_op.scalar_op, kind)


def _is(var: TensorVariable, kind: type, operand: TensorVariable) -> bool:
    return _is_result_of(var, kind) and var.owner.inputs[0] is operand


def _numerator(var: TensorVariable, old: TensorVariable) -> TensorVariable | None:
    """`g`, if `var` is `g / old` in a form that the gradient of a logarithm of `old` has."""
    numerators, terms = [], [var]
    while terms:
        match terms.pop().owner_op_and_inputs:
            case Elemwise(Add()), *more:
                terms += more
            case Elemwise(TrueDiv()), g, denominator if denominator is old:
                numerators.append(g)
            case Elemwise(Mul()), quotient, sign if _is(sign, Sign, old):
                match quotient.owner_op_and_inputs:
                    case Elemwise(TrueDiv()), g, denominator if _is(denominator, Abs, old):
                        numerators.append(g)
                    case _:
                        return None
            case _:
                return None
    return variadic_add(*numerators)


@register_structured
@node_rewriter(tracks(Det))
def structured_det(
    fgraph: FunctionGraph, node: Apply
) -> dict[TensorVariable, TensorVariable] | None:
    [a], [old], facts = node.inputs, node.outputs, feature_of(fgraph)
    if not is_real(a):  # PyTensor has no complex `sign`.
        return {old: diagonal(a).prod(axis=-1)} if facts.has(a) & Fact.TRIANGLES else None
    uses = {}
    if new := _cheap_determinant(facts, a, old.type.dtype):
        for product in _clients(fgraph, old, Mul):
            match product.owner.inputs:
                case [quotient, last] if (
                    last is old and (g := _numerator(quotient, old)) is not None
                ):
                    uses[product] = pt.second(new.log_abs, g)
        uses |= dict.fromkeys(_clients(fgraph, old, Sign), new.sign)
        uses |= dict.fromkeys(_clients(fgraph, old, Log), new.log_abs + pt.log(new.sign))
    log_abs = new and new.log_abs
    if Fact.ORTHOGONAL in facts.has(a):
        log_abs = broadcast(pt.constant(0, dtype=old.type.dtype), lengths(a)[:-2])
    if log_abs is not None:
        for magnitude in _clients(fgraph, old, Abs):
            uses |= dict.fromkeys(_clients(fgraph, magnitude, Log), log_abs)
    if new:
        uses[old] = new.sign * pt.exp(new.log_abs)
    return {var: in_place_of(var, value) for var, value in uses.items()}


@register_stabilize
@register_specialize
@node_rewriter([pt.log])
def log_of_structured_det(fgraph: FunctionGraph, node: Apply) -> list[TensorVariable] | None:
    """Finds the logarithms that only later rewrites bring to light, as in `log(sqrt(det(x)))`."""
    [value], [old] = node.inputs, node.outputs
    if is_absolute := _is_result_of(value, Abs):
        [value] = value.owner.inputs
    factors = value.owner.inputs if _is_result_of(value, Mul) else [value]
    sizes = [x.owner.inputs[0] for x in factors if _is_result_of(x, Exp)]
    signs = [
        x
        for x in factors
        if isinstance(x.owner_op, Prod) and _is_result_of(x.owner.inputs[0], Sign)
    ]
    if len(sizes) != 1 or len(signs) != len(factors) - 1 or not is_real(value):
        return None
    logs = (pt.log(abs(sign) if is_absolute else sign) for sign in signs)
    return [in_place_of(old, variadic_add(*sizes, *logs))] if signs or is_absolute else None


@graph_rewriter
def det_of_matrix_with_cholesky(fgraph: FunctionGraph) -> None:
    """Get the `det` of a matrix from its Cholesky factor, if that is computed anyway.

    This must see the user's own factorisations only. One that a rewrite made, or one in a branch of
    an `ifelse`, may be of a matrix that is positive definite only at times.
    """
    factors, determinants = {}, []
    for node in fgraph.apply_nodes:
        match core_op(node.outputs[0]):
            case IfElse():
                return
            case Cholesky():
                factors[node.inputs[0]] = node.outputs[0]
            case Det():
                determinants.append(node)
    for node in determinants:
        if (a := node.inputs[0]) in factors and is_real(a):
            lower = factors[a] if core_op(factors[a]).lower else factors[a].mT
            # The product is never computed: the rewrite of `det` takes its factor back out.
            product = assume(lower @ lower.mT, positive_definite=True)
            fgraph.replace(node.outputs[0], det(product), reason="det_of_matrix_with_cholesky")


optdb.register(
    "det_of_matrix_with_cholesky", det_of_matrix_with_cholesky, "fast_run", position=0.019
)
