"""The facts of casts, broadcasts, sums and entrywise products, which many rules share."""

import numpy as np
from pytensor.assumptions.facts import Fact, closure
from pytensor.assumptions.knowledge import is_matrix, is_real, is_scalar, shared
from pytensor.graph.basic import Variable

# What survives any function of the entries that takes zero to zero.
PATTERN = Fact.DIAGONAL | Fact.SYMMETRIC | Fact.ZERO
# What a matrix of zeros has, if it is square.
OF_ZEROS = PATTERN | Fact.SEMIDEFINITE | Fact.NONNEGATIVE


def cast(has: Fact, source: Variable, target: Variable) -> Fact:
    old, new = np.dtype(source.type.dtype), np.dtype(target.type.dtype)
    if np.can_cast(old, new, "same_kind"):
        return has
    return has & (PATTERN | Fact.NONNEGATIVE)


def is_stretched(operand: Variable, output: Variable) -> bool:
    """Whether `operand` is broadcast along either of the last two axes of `output`."""
    own = (True, True, *operand.type.broadcastable)[-2:]
    its = output.type.broadcastable[-2:]
    return bool((own[0] and not its[0]) or (own[1] and not its[1]))


def broadcast(has: Fact, operand: Variable, output: Variable, square: bool) -> Fact:
    """The facts of `operand` once it has the shape of `output`, which may be known to be square."""
    if not is_matrix(output):
        return has
    if is_stretched(operand, output):
        has &= Fact.ENTRYWISE
        if square and is_scalar(operand):  # A multiple of a matrix of ones.
            has |= Fact.SYMMETRIC | Fact.SEMIDEFINITE.given(Fact.NONNEGATIVE in has)
    return closure(has | Fact.SQUARE.given(square), is_real(operand))


def add(x: Fact, y: Fact, output: Variable) -> Fact:
    if Fact.ZERO in x or Fact.ZERO in y:
        return y if Fact.ZERO in x else x
    both, either = shared(x, y), x | y
    has = both & (OF_ZEROS | Fact.POSITIVE_DIAGONAL)
    if Fact.NONNEGATIVE in both:
        has |= either & (Fact.NONZERO | Fact.POSITIVE_DIAGONAL)
    if Fact.SEMIDEFINITE in both:
        has |= either & Fact.NONSINGULAR
    # Booleans add by `or`.
    return has & ~Fact.DEFINITE if output.type.dtype == "bool" else has


def multiply(x: Fact, y: Fact) -> Fact:
    both, either = shared(x, y), x | y
    has = either & (Fact.DIAGONAL | Fact.ZERO)
    has |= both & (Fact.SYMMETRIC | Fact.SEMIDEFINITE | Fact.POSITIVE | Fact.POSITIVE_DIAGONAL)
    # Schur's product theorem. The semidefinite factor must have no zero on its diagonal.
    if Fact.SEMIDEFINITE | Fact.POSITIVE_DIAGONAL in both:
        has |= either & Fact.NONSINGULAR
    return has
