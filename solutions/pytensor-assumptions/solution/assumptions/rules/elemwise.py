"""Rules for `Elemwise`, by its scalar `Op`."""

from functools import reduce, singledispatch

import numpy as np
from pytensor import scalar as ps
from pytensor.assumptions.constants import of_number
from pytensor.assumptions.facts import Fact
from pytensor.assumptions.inference import Answer, Call, rule
from pytensor.assumptions.knowledge import (
    Knowledge,
    Mask,
    Ramp,
    is_matrix,
    is_real,
    is_scalar,
    shared,
)
from pytensor.assumptions.rules.arithmetic import (
    PATTERN,
    add,
    broadcast,
    cast,
    is_stretched,
    multiply,
)
from pytensor.tensor.elemwise import Elemwise

_COMMUTATIVE = (ps.Add, ps.Mul, ps.Maximum, ps.Minimum)


@rule.register(Elemwise)
def _elemwise(op: Elemwise, call: Call) -> Answer:
    scalar_op, output, inputs = op.scalar_op, call.output, call.inputs
    if isinstance(scalar_op, ps.Identity):
        return inputs

    pairs = list(zip(call.node.inputs, inputs, strict=True))
    square = is_matrix(output) and (
        (output.type.shape[-1] or -1) == output.type.shape[-2]
        or any(Fact.SQUARE in known.has and not is_stretched(var, output) for var, known in pairs)
    )
    operands = [broadcast(known.has, var, output, square) for var, known in pairs]
    has = Fact.SQUARE.given(square) | shared(*operands) & Fact.SYMMETRIC
    if len(call.node.outputs) > 1:
        return [has] * len(call.node.outputs)

    if isinstance(scalar_op, _COMMUTATIVE) and len(inputs) == 2:
        has |= Fact.SYMMETRIC.given(inputs[0].is_transpose_of(inputs[1]))
    has |= _of_scalar_op(scalar_op, call, operands)
    if (number := _folded(scalar_op, call)) is not None:
        known = of_number(number)
        return [Knowledge(has | known.has, form=known.form)]
    mask = _mask(scalar_op, call)
    has |= Fact.LOWER.given(mask and mask.offset <= 0)
    return [Knowledge(has | Fact.NONNEGATIVE.given(output.type.dtype == "bool"), form=mask)]


def _folded(scalar_op: ps.ScalarOp, call: Call) -> float | None:
    """The result of the arithmetic that `triu` and others do on a constant offset."""
    dtype = call.output.type.numpy_dtype
    if not isinstance(scalar_op, ps.Cast | ps.Neg | ps.Add | ps.Sub) or dtype.kind not in "if":
        return None
    numbers = [known.number for known in call.inputs]
    if None in numbers or not is_scalar(call.output):
        return None
    with np.errstate(all="ignore"):
        typed = [np.asarray(number).astype(dtype) for number in numbers]
        number: float = np.asarray(scalar_op.impl(*typed)).item()
    return number if np.isfinite(number) else None


def _mask(scalar_op: ps.ScalarOp, call: Call) -> Mask | None:
    match scalar_op, [known.form for known in call.inputs]:
        case ps.GE(), [Ramp(-2, first_row), Ramp(-1, first_column)]:
            rows, columns = (x.type.broadcastable for x in call.node.inputs)
            # A ramp that is broadcast along its own axis no longer counts.
            counts = (rows[-2], columns[-1]) == call.output.type.broadcastable[-2:]
            return Mask(first_row - first_column) if counts else None
        case ps.Cast(), [Mask() as mask]:
            return mask
    return None


@singledispatch
def _of_scalar_op(op: ps.ScalarOp, call: Call, operands: list[Fact]) -> Fact:
    """The facts of the output, from those of the operands as they are once broadcast."""
    keeps_zero = isinstance(op, ps.Maximum | ps.Minimum) or getattr(op, "preserves_zero", False)
    return (shared(*operands) & PATTERN).given(keeps_zero)


@_of_scalar_op.register(ps.Cast)
def _cast(op: ps.Cast, call: Call, operands: list[Fact]) -> Fact:
    return cast(operands[0], call.node.inputs[0], call.output)


@_of_scalar_op.register(ps.Second)
@_of_scalar_op.register(ps.Conj)
def _last_operand(op: ps.ScalarOp, call: Call, operands: list[Fact]) -> Fact:
    return operands[-1]


@_of_scalar_op.register(ps.Switch)
def _switch(op: ps.Switch, call: Call, operands: list[Fact]) -> Fact:
    has = shared(*operands[1:])
    return has if is_scalar(call.node.inputs[0]) else has & (Fact.DIAGONAL | Fact.ENTRYWISE)


@_of_scalar_op.register(ps.Add)
def _add(op: ps.Add, call: Call, operands: list[Fact]) -> Fact:
    return reduce(lambda x, y: add(x, y, call.output), operands)


@_of_scalar_op.register(ps.Sub)
def _subtract(op: ps.Sub, call: Call, operands: list[Fact]) -> Fact:
    minuend, subtrahend = call.inputs
    if minuend.number == 1 and isinstance(subtrahend.form, Mask):  # As in `triu`.
        is_whole = not is_stretched(call.node.inputs[1], call.output)
        return Fact.NONNEGATIVE | Fact.UPPER.given(is_whole and subtrahend.form.offset >= -1)
    return shared(*operands) & PATTERN


@_of_scalar_op.register(ps.Neg)
def _negate(op: ps.Neg, call: Call, operands: list[Fact]) -> Fact:
    return operands[0] & (PATTERN | Fact.NONSINGULAR | Fact.ORTHOGONAL | Fact.NONZERO)


@_of_scalar_op.register(ps.Mul)
def _multiply(op: ps.Mul, call: Call, operands: list[Fact]) -> Fact:
    squared = len(operands) == 2 and call.inputs[0].equals(call.inputs[1]) and is_real(call.output)
    return reduce(multiply, operands) | Fact.NONNEGATIVE.given(squared)


@_of_scalar_op.register(ps.Sqr)
def _square(op: ps.Sqr, call: Call, operands: list[Fact]) -> Fact:
    return multiply(*operands, *operands) | Fact.NONNEGATIVE.given(is_real(call.output))


@_of_scalar_op.register(ps.TrueDiv)
@_of_scalar_op.register(ps.Reciprocal)
def _divide(op: ps.ScalarOp, call: Call, operands: list[Fact]) -> Fact:
    *numerator, denominator = operands
    by_scalar = is_scalar(call.node.inputs[-1])
    # 0 / 0 is not zero. A scalar 0 would leave no entry finite, so no rewrite can hide its NaN.
    if Fact.NONZERO not in denominator and not (by_scalar and call.inference.if_finite):
        return Fact.NONE
    kept = Fact.POSITIVE | Fact.POSITIVE_DIAGONAL | Fact.SYMMETRIC
    kept |= Fact.SEMIDEFINITE.given(by_scalar)
    return reduce(multiply, numerator, denominator & kept)


@_of_scalar_op.register(ps.Pow)
def _power(op: ps.Pow, call: Call, operands: list[Fact]) -> Fact:
    base, exponent = operands
    if not is_real(call.output):
        return (base & Fact.DIAGONAL).given(Fact.POSITIVE in exponent)
    has = Fact.POSITIVE.given(Fact.POSITIVE in base)
    if Fact.POSITIVE in exponent:  # 0 ** 0 is one.
        has |= base & (Fact.DIAGONAL | Fact.ZERO | Fact.NONNEGATIVE | Fact.POSITIVE_DIAGONAL)
    if (number := call.inputs[1].number) is not None and number % 2 == 0:
        has |= Fact.NONNEGATIVE | (base & Fact.NONZERO)
    return has


@_of_scalar_op.register(ps.Abs)
def _absolute(op: ps.Abs, call: Call, operands: list[Fact]) -> Fact:
    return Fact.NONNEGATIVE | operands[0] & (PATTERN | Fact.NONZERO | Fact.POSITIVE_DIAGONAL)


@_of_scalar_op.register(ps.Sqrt)
def _root(op: ps.Sqrt, call: Call, operands: list[Fact]) -> Fact:
    [has] = operands
    return has & (PATTERN | (Fact.POSITIVE | Fact.POSITIVE_DIAGONAL).given(Fact.NONNEGATIVE in has))


@_of_scalar_op.register(ps.Exp)
@_of_scalar_op.register(ps.Exp2)
@_of_scalar_op.register(ps.Cosh)
@_of_scalar_op.register(ps.Sigmoid)
@_of_scalar_op.register(ps.Softplus)
def _positive(op: ps.ScalarOp, call: Call, operands: list[Fact]) -> Fact:
    return Fact.POSITIVE.given(is_real(call.output))
