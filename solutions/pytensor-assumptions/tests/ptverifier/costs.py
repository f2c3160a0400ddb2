"""The instruction's table of what must be compiled."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from ptverifier.required import (
    DEFINITE,
    DIAGONAL,
    LOWER,
    ORTHOGONAL,
    PATTERNS,
    SQUARE,
    SYMMETRIC,
    Term,
)


class Cost(IntEnum):
    NOTHING = 0
    PRODUCTS = 1
    TRIANGULAR_SOLVES = 2
    CHOLESKY = 3
    EIGH = 4
    GENERAL = 5

    def __str__(self) -> str:
        return self.name.lower().replace("_", " ")


_CLASSES = {
    Cost.PRODUCTS: "Dot Dot22 Dot22Scalar Gemm Gemv CGemv BatchedDot",
    Cost.TRIANGULAR_SOLVES: "SolveTriangular CholeskySolve",
    Cost.CHOLESKY: "Cholesky Solve.pos",
    Cost.EIGH: "Eigh Eigvalsh",
    Cost.GENERAL: """Solve MatrixInverse MatrixPinv TensorInv TensorSolve Lstsq Det SLogDet LU
        LUFactor LUFactorTridiagonal SolveLUFactorTridiagonal QR SVD Eig Schur QZ""",
}
COST_OF_CLASS = {name: cost for cost, names in _CLASSES.items() for name in names.split()}

_DETERMINANTS = ("det", "log_det", "sign_det", "log_abs_det")
_SOLVES = ("solve", "inv")
_AS_WRITTEN = {
    **dict.fromkeys(("matmul", "dot"), Cost.PRODUCTS),
    **dict.fromkeys(("solve_triangular", "cho_solve"), Cost.TRIANGULAR_SOLVES),
    "cholesky": Cost.CHOLESKY,
    "eigh": Cost.EIGH,
    **dict.fromkeys((*_SOLVES, *_DETERMINANTS, "pinv", "eig", "qr", "lu", "svd"), Cost.GENERAL),
}
_ROWS = (
    ((*_SOLVES, *_DETERMINANTS, "pinv", "cholesky", "eig"), {DIAGONAL}, Cost.NOTHING),
    (("solve_triangular", "cho_solve"), {DIAGONAL}, Cost.NOTHING),
    (_DETERMINANTS, PATTERNS, Cost.NOTHING),
    (_SOLVES, PATTERNS, Cost.TRIANGULAR_SOLVES),
    (("solve",), {ORTHOGONAL}, Cost.PRODUCTS),
    (("inv", "pinv", "log_abs_det"), {ORTHOGONAL}, Cost.NOTHING),
    ((*_SOLVES, *_DETERMINANTS, "pinv"), {DEFINITE}, Cost.CHOLESKY),
    (("eig",), {SYMMETRIC}, Cost.EIGH),
)


def as_written(op: str) -> Cost:
    return _AS_WRITTEN.get(op, Cost.NOTHING)


def allowed(op: str, args: Sequence[Any]) -> Cost:
    """The dearest kind of call that the operation itself may make."""
    if op not in _AS_WRITTEN:
        return Cost.NOTHING
    if op in ("matmul", "dot"):
        x, y = args
        cancel = ORTHOGONAL in x.has and x.is_transpose_of(y)
        plain = op == "matmul" or max(x.var.ndim, y.var.ndim) <= 2
        return Cost.NOTHING if plain and (DIAGONAL in x.has | y.has or cancel) else Cost.PRODUCTS

    matrix = args[0]
    rows = [cost for ops, facts, cost in _ROWS if op in ops and matrix.has & facts]
    whole, parts = min(rows, default=as_written(op)), _parts(matrix)
    splits = op in (*_SOLVES, *_DETERMINANTS) or (
        op == "cholesky" and all(DEFINITE in part.has for part in parts)
    )
    if not (parts and splits):
        return whole
    dearest_part = max(allowed(op, [part]) for part in parts)
    by_parts = max(dearest_part, Cost.PRODUCTS)
    return by_parts if whole < dearest_part else min(whole, by_parts)


def allowed_for_gradient(op: str, args: Sequence[Any]) -> Cost:
    if op in (*_SOLVES, *_DETERMINANTS):
        is_listed = args[0].has & {*PATTERNS, DEFINITE}
        parts = [allowed_for_gradient(op, [part]) for part in _parts(args[0])]
        return max([Cost.CHOLESKY, *parts]) if is_listed else Cost.GENERAL
    return Cost.GENERAL if op == "expm" or as_written(op) > Cost.CHOLESKY else Cost.CHOLESKY


def own_factor(op: str, args: Sequence[Any]) -> Term | None:
    """`L`, if this is `cholesky(L @ L.mT)`."""
    if op == "cholesky" and args[0].factors:
        factors: Sequence[Term] = args[0].factors
        left, right = factors
        square = SQUARE in left.has | right.has
        if left.is_transpose_of(right) and LOWER in left.has and square:
            return left
    return None


def _parts(matrix: Term) -> Sequence[Term]:
    while matrix.op == "assume":
        matrix = matrix.args[0]
    if matrix.op not in ("kron", "block_diag") or not all(SQUARE in p.has for p in matrix.args):
        return ()
    batched_twice = matrix.op == "kron" and all(part.var.ndim > 2 for part in matrix.args)
    return () if batched_twice else matrix.args
