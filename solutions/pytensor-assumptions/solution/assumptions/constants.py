"""Reads the facts of a constant off its entries.

Each test has three outcomes. A constant that is within rounding of a fact is not said to lack it,
so that a user can state that fact with no conflict.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pytensor.assumptions.facts import Fact
from pytensor.assumptions.knowledge import Knowledge, Number

Array = NDArray[np.inexact]

_CORNER_ORDER = 16


def of_number(value: float) -> Knowledge:
    signs = Fact.NONNEGATIVE.given(value >= 0) | (Fact.ZERO if value == 0 else Fact.NONZERO)
    return Knowledge(signs, form=Number(value))


def of_array(data: NDArray[Any]) -> Knowledge:
    if data.size > _CORNER_ORDER**2 and data.ndim == 2 and (known := _of_data_matrix(data)):
        return known
    if data.size == 0 or not np.isfinite(data).all():
        return Knowledge()
    real = data.dtype.kind != "c"
    entries: Array = data.astype(data.dtype if data.dtype.kind in "fc" else float, copy=False)
    if real and (lowest := entries.min()) == entries.max():
        known = of_number(data.flat[0].item())
    else:
        signs = Fact.NONNEGATIVE.given(real and lowest >= 0) | Fact.NONZERO.given(entries.all())
        known = Knowledge(signs)
    if data.ndim < 2:
        return known

    has, lacks = known.has, set()
    with np.errstate(all="ignore"):
        for fact, holds, clearly_fails in _tests(entries):
            has |= fact.given(holds)
            if clearly_fails:
                lacks.add(fact)
    return Knowledge(has, frozenset(lacks), form=known.form)


def _of_data_matrix(data: NDArray[Any]) -> Knowledge | None:
    """Most large constants are data. One corner shows that, so the rest need not be read."""
    corner = of_array(data[:_CORNER_ORDER, :_CORNER_ORDER])
    lacks = corner.lacks & {Fact.LOWER, Fact.UPPER, Fact.SYMMETRIC, Fact.DEFINITE}
    if data.shape[0] == data.shape[1]:
        if len(lacks) < 4 or data.dtype.kind == "c" or abs(np.linalg.norm(data[0]) - 1) < 0.01:
            return None
        lacks |= {Fact.ORTHOGONAL}
    elif not lacks >= {Fact.LOWER, Fact.UPPER}:
        return None
    nonnegative = Fact.NONNEGATIVE in corner.has and (lowest := data.min()) >= 0
    return Knowledge(
        Fact.NONNEGATIVE | Fact.NONZERO.given(lowest > 0) if nonnegative else Fact.NONE, lacks
    )


def _tests(entries: Array) -> Iterator[tuple[Fact, bool, bool]]:
    epsilon = float(np.finfo(entries.dtype.name).eps)
    margin = epsilon**0.5
    matrices = entries.astype(np.promote_types(entries.dtype, float), copy=False)
    transposes = matrices.swapaxes(-1, -2)
    scales = _largest(matrices)

    def exactly_zero(fact: Fact, errors: Array) -> tuple[Fact, bool, bool]:
        largest = _largest(errors)
        return fact, not largest.any(), bool((largest > margin * scales).any())

    yield exactly_zero(Fact.LOWER, np.triu(matrices, 1))
    yield exactly_zero(Fact.UPPER, np.tril(matrices, -1))
    order = matrices.shape[-1]
    if matrices.shape[-2] != order:
        return
    yield exactly_zero(Fact.SYMMETRIC, matrices - transposes)

    # Both of the cubic tests come after a quadratic one that most matrices fail.
    error = np.abs((matrices * matrices).sum(axis=-1) - 1).max()
    if error <= margin:
        error = np.abs(matrices @ transposes - np.eye(order)).max()
    yield Fact.ORTHOGONAL, error <= 8 * order**0.5 * epsilon, error > margin

    _, hermitian, clearly_not = exactly_zero(Fact.DEFINITE, matrices - transposes.conj())
    if clearly_not or (matrices.diagonal(0, -2, -1).real <= 0).any():
        yield Fact.DEFINITE, False, True
        return
    # With a unit diagonal, the margin does not depend on the units of each row.
    roots = np.sqrt(matrices.diagonal(0, -2, -1).real)
    correlations = matrices / roots[..., :, None] / roots[..., None, :]
    shift = 16 * order * epsilon * np.eye(order)
    definite = _has_cholesky(correlations - shift)
    indefinite = not definite and not _has_cholesky(correlations + margin * np.eye(order))
    yield Fact.DEFINITE, hermitian and definite, indefinite


def _largest(matrices: Array) -> Array:
    largest: Array = np.abs(matrices).max(axis=(-2, -1))
    return largest


def _has_cholesky(matrices: Array) -> bool:
    try:
        return bool(np.isfinite(np.linalg.cholesky(matrices)).all())
    except np.linalg.LinAlgError:
        return False
