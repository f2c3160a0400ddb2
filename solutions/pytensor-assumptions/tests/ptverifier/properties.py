"""Tests the six facts on numbers. Between "holds" and "fails" is a gap where neither is said."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# Errors, as shares of the largest entry. With tame operands, rounding stays under the first.
_HOLDS, _FAILS = 1e-11, 1e-6
# The same for the least eigenvalue, which rounding leaves near 1e-16 in a singular matrix.
_DEFINITE, _SINGULAR = 1e-7, 5e-14


def verdict(fact: str, array: Array, least_scale: float = 1.0) -> bool | None:
    """Whether every matrix clearly has `fact`, or some matrix clearly lacks it, or neither."""
    x = array.astype(np.result_type(array, float))
    if x.ndim < 2:
        return False
    if x.size == 0:
        return None
    if fact not in ("lower_triangular", "upper_triangular") and x.shape[-1] != x.shape[-2]:
        return False
    finite = np.isfinite(x)
    scale = max(least_scale, float(np.abs(x[finite]).max(initial=0))) or 1.0
    x = np.where(finite, x, 7 * scale) / scale  # Not zero, and equal to each other.
    if fact in ("positive_definite", "orthogonal") and not finite.all():
        return False

    match fact:
        case "lower_triangular":
            error = np.triu(x, 1)
        case "upper_triangular":
            error = np.tril(x, -1)
        case "diagonal":
            error = np.triu(x, 1) + np.tril(x, -1)
        case "symmetric":
            error = x - x.mT
        case "orthogonal":
            error = x @ x.mT * scale**2 - np.eye(x.shape[-1])
        case _:
            error = x - x.mT.conj()
    largest = np.abs(error).max()
    if largest > _HOLDS:
        return False if largest > _FAILS else None
    if fact != "positive_definite":
        return True
    least = np.linalg.eigvalsh(x).min()
    return True if least > _DEFINITE else False if least < _SINGULAR else None


def is_tame(array: Array) -> bool:
    """Whether one more operation on it rounds so little that a zero is still plainly zero."""
    if array.dtype.kind in "bi" and array.ndim < 2:
        return True
    sizes = np.abs(array.astype(np.result_type(array, float)))
    least = 1e-6 if array.ndim >= 2 else 1e-3
    if not ((sizes == 0) | ((sizes >= least) & (sizes <= 1e3))).all():
        return False
    if array.ndim < 2 or array.size == 0:
        return True
    singular = np.linalg.svd(array * 1.0, compute_uv=False)
    return bool(((singular >= 1e-3) | (singular <= 1e-14 * singular[..., :1])).all())
