"""Each operation of the graph language in NumPy and SciPy, with no PyTensor."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.linalg

from ptverifier.properties import Array, verdict

_LEAST_SINGULAR_VALUE = 1e-3
_LARGEST_EXPONENT = 6


@dataclass(frozen=True)
class Qualified:
    """A result that is not simply the answer."""

    result: Any
    defined: bool = True  # And so far from being undefined that rounding does not matter.
    unique: bool = True  # Signs and orders may be free, as in a factorisation.


def _inexact(x: Array) -> Array:
    return np.asarray(x, np.result_type(x, float))


def _hermitian(x: Array, lower: bool, conjugate: bool = True) -> Array:
    strict = np.tril(x, -1) if lower else np.triu(x, 1)
    diagonal = x * np.eye(x.shape[-1])
    if conjugate:
        return np.asarray(strict + strict.mT.conj() + diagonal.real)
    return np.asarray(strict + strict.mT + diagonal)


def _inv(x: Array) -> Qualified:
    if x.shape[-1] != x.shape[-2]:
        raise ValueError(f"a matrix of shape {x.shape[-2:]} is not square")
    if np.linalg.svd(_inexact(x), compute_uv=False).min() < _LEAST_SINGULAR_VALUE:
        return Qualified(np.zeros_like(_inexact(x)), defined=False)
    return Qualified(np.linalg.inv(_inexact(x)))


def _solve(
    a: Array, b: Array, assume_a: str = "gen", lower: bool = False, b_ndim: int | None = None
) -> Qualified:
    if assume_a not in ("gen", "sym", "pos"):
        raise ValueError("assume_a must be gen, sym or pos")
    read = a if assume_a == "gen" else _hermitian(a, lower, conjugate=assume_a == "pos")
    inverse = _inv(read)
    definite = assume_a != "pos" or (
        verdict("positive_definite", read) and not np.imag(a.diagonal(0, -2, -1)).any()
    )
    is_vector = (b_ndim or min(b.ndim, 2)) == 1
    x = (inverse.result @ b[..., None])[..., 0] if is_vector else inverse.result @ b
    return Qualified(x, defined=inverse.defined and bool(definite))


def _solve_triangular(
    a: Array, b: Array, lower: bool = False, unit_diagonal: bool = False, b_ndim: int | None = None
) -> Qualified:
    read = np.tril(a) if lower else np.triu(a)
    return _solve(np.where(np.eye(a.shape[-1]) * unit_diagonal, 1, read), b, b_ndim=b_ndim)


def _cho_solve(c: Array, b: Array, lower: bool, b_ndim: int | None = None) -> Qualified:
    factor = np.tril(c) if lower else np.triu(c).mT.conj()
    x = _solve(factor @ factor.mT.conj(), b, b_ndim=b_ndim)
    return Qualified(x.result, x.defined and not np.imag(c.diagonal(0, -2, -1)).any())


def _cholesky(x: Array, lower: bool = True) -> Qualified:
    read = _hermitian(_inexact(x), lower)
    if np.linalg.eigvalsh(read).min() < _LEAST_SINGULAR_VALUE:
        return Qualified(np.zeros_like(read), defined=False)
    factor = np.linalg.cholesky(read, upper=not lower)
    return Qualified(factor, defined=bool(verdict("positive_definite", x)))


def _pinv(x: Array) -> Qualified:
    # Rounding decides whether a singular value is cut off, unless the matrix is diagonal.
    exact = verdict("diagonal", x) or np.linalg.matrix_rank(_inexact(x)).min() == min(x.shape[-2:])
    return Qualified(np.linalg.pinv(_inexact(x), rcond=1e-13), unique=bool(exact))


def _slogdet(x: Array) -> Qualified:
    singular = np.linalg.matrix_rank(_inexact(x)) < x.shape[-1]
    sign, log = np.linalg.slogdet(_inexact(x))
    result = np.where(singular, 0, sign), np.where(singular, -np.inf, log)
    return Qualified(result, unique=not singular.any())


def _det(x: Array) -> Array:
    sign, log = _slogdet(x).result
    return np.asarray(sign * np.exp(log))


def _log_det(x: Array) -> Qualified:
    sign, log = _slogdet(x).result
    return Qualified(log + np.log(sign), defined=_is_off_the_cut(sign))


def _factorisation(function: Callable[..., Any]) -> Callable[..., Qualified]:
    def factorise(x: Array, **options: Any) -> Qualified:
        factors = tuple(function(_inexact(x), **options))
        return Qualified(factors[0] if len(factors) == 1 else factors, unique=False)

    return factorise


def _eigh(x: Array) -> Qualified:
    hermitian = bool(verdict("symmetric", x)) and not np.iscomplexobj(x)
    return Qualified(tuple(np.linalg.eigh(_inexact(x))), defined=hermitian, unique=False)


def _block_diag(*blocks: Array) -> Array:
    return np.asarray(scipy.linalg.block_diag(*blocks))


def _is_off_the_cut(x: Array) -> bool:
    """On the negative real axis, the sign of a zero decides a complex root or logarithm."""
    return not (np.iscomplexobj(x) and ((x.real < 0) & (np.abs(x.imag) < 1e-6)).any())


def _power(x: Any, exponent: Any) -> Qualified:
    whole = bool((np.mod(np.real(exponent), 1) == 0).all())
    defined = np.abs(exponent).max() <= 4 and (whole or _is_off_the_cut(np.asarray(x)))
    return Qualified(_inexact(x) ** exponent, defined=bool(defined))


def _exponential(function: Callable[[Array], Any]) -> Callable[[Array], Qualified]:
    def exponential(x: Array) -> Qualified:
        size = np.abs(x).sum(axis=-1) if function is scipy.linalg.expm else np.abs(x)
        return Qualified(function(_inexact(x)), bool(size.max(initial=0) <= _LARGEST_EXPONENT))

    return exponential


def _astype(x: Array, dtype: str) -> Qualified:
    if np.dtype(dtype).kind in "fc":
        return Qualified(x.astype(np.result_type(dtype, float)))
    gap = np.abs(x - np.round(x * 1.0))
    return Qualified(x.astype(dtype), defined=not ((gap > 0) & (gap < 1e-4)).any())


def _written(increment: bool) -> Callable[[Array, list[Any], Any], Qualified]:
    def write(x: Array, index: list[Any], y: Any) -> Qualified:
        if np.iscomplexobj(y) and not np.iscomplexobj(x):
            raise TypeError("complex values cannot be written into a real tensor")
        result, visits = x.copy(), np.zeros(x.shape)
        np.add.at(visits, tuple(index), 1)
        if increment:
            np.add.at(result, tuple(index), np.asarray(y).astype(x.dtype))
        else:
            result[tuple(index)] = y
        return Qualified(result, unique=increment or visits.max() <= 1)

    return write


OPERATIONS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(np, name)
        for name in [
            "abs",
            "sin",
            "cos",
            "tanh",
            "conj",
            "maximum",
            "matmul",
            "dot",
            "diag",
            "tril",
            "triu",
            "arange",
            "copy",
            "kron",
            "transpose",
            "broadcast_to",
            "stack",
            "concatenate",
            "add",
        ]
    },
    **{name: _exponential(getattr(np, name)) for name in ("exp", "expm1")},
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.true_divide,
    "neg": np.negative,
    "gt": np.greater,
    "ge": np.greater_equal,
    "switch": np.where,
    "pow": _power,
    "sqrt": lambda x: Qualified(np.sqrt(_inexact(x)), _is_off_the_cut(x)),
    "log": lambda x: Qualified(np.log(_inexact(x)), _is_off_the_cut(x)),
    "mT": np.matrix_transpose,
    "sum": lambda x, axis=None: x.sum(tuple(axis) if isinstance(axis, list) else axis),
    "expand_dims": np.expand_dims,
    "index": lambda x, index: x[tuple(index)],
    "set_subtensor": _written(increment=False),
    "inc_subtensor": _written(increment=True),
    "constant": lambda entries, dtype="float64": _astype(np.array(entries), dtype),
    "eye": lambda n, m=None, k=0, dtype="float64": _astype(np.eye(n, m, int(k)), dtype),
    "tri": lambda n, m=None, k=0: np.tri(n, m, int(k)),
    "length": lambda x, axis: x.shape[axis],
    "astype": _astype,
    "specify_shape": lambda x, shape: Qualified(x, defined=x.shape == tuple(shape)),
    "diagonal": lambda x, k=0: x.diagonal(k, -2, -1),
    "alloc_diag": lambda x: x[..., None] * np.eye(x.shape[-1], dtype=x.dtype),
    "block_diag": _block_diag,
    "inv": _inv,
    "pinv": _pinv,
    "solve": _solve,
    "solve_triangular": _solve_triangular,
    "cho_solve": _cho_solve,
    "cholesky": _cholesky,
    "expm": _exponential(scipy.linalg.expm),
    "det": _det,
    "slogdet": _slogdet,
    "log_det": _log_det,
    "qr": _factorisation(scipy.linalg.qr),
    "lu": _factorisation(scipy.linalg.lu),
    "svd": _factorisation(np.linalg.svd),
    "eig": _factorisation(np.linalg.eig),
    "eigh": _eigh,
}
