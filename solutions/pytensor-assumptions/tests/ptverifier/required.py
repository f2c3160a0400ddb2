"""The instruction's table of what must be inferred, row by row, and no more than it says."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ptprobe.jobs import FACTS
from ptverifier.properties import verdict

Facts = frozenset[str]
DIAGONAL, LOWER, UPPER, SYMMETRIC, DEFINITE, ORTHOGONAL = FACTS
SQUARE, SEMIDEFINITE, POSITIVE, NONNEGATIVE = "square", "semidefinite", "positive", "nonnegative"
NOTHING: Facts = frozenset()
SIX = frozenset(FACTS)
PATTERNS = frozenset({DIAGONAL, LOWER, UPPER})
SIGNS = frozenset({POSITIVE, NONNEGATIVE})


@dataclass(frozen=True, eq=False)
class Term:
    """A variable of the unpatched PyTensor, which gives its static type, and how it was written."""

    var: Any
    has: Facts = NOTHING
    lacks: Facts = NOTHING
    op: str = ""
    args: Sequence[Any] = ()
    graph: object = None  # The inner graph that it is in.
    cost: int = 0
    gradient_cost: int = 0

    def is_transpose_of(self, other: "Term") -> bool:
        return any(a.op == "mT" and a.args[0] is b for a, b in ((self, other), (other, self)))

    @property
    def factors(self) -> Sequence["Term"]:
        is_product = self.op in ("matmul", "dot") and all(x.var.ndim >= 2 for x in self.args)
        return self.args if is_product else ()


def when(condition: object, *facts: str) -> Facts:
    return frozenset(facts) if condition else NOTHING


def closed(has: Facts, var: Any) -> Facts:
    """The first row, and the definitions above the table."""
    has |= when(POSITIVE in has, NONNEGATIVE)
    if var.ndim < 2:
        return has & SIGNS
    rows, columns = var.type.shape[-2:]
    has |= when(DEFINITE in has, SYMMETRIC, SEMIDEFINITE)
    has |= when(has & {DIAGONAL, SYMMETRIC, ORTHOGONAL} or (rows and rows == columns), SQUARE)
    diagonal = {LOWER, UPPER, SQUARE} <= has or (SYMMETRIC in has and has & PATTERNS)
    return has | when(diagonal or DIAGONAL in has, *PATTERNS, SYMMETRIC)


def transposed(facts: Facts) -> Facts:
    return frozenset({LOWER: UPPER, UPPER: LOWER}.get(fact, fact) for fact in facts & SIX)


def must_lack(op: str, args: list[Any], options: dict[str, Any]) -> Facts:
    lacks = NOTHING
    if op == "assume":
        lacks = frozenset(fact for fact, said in options.items() if said is False)
    elif op == "constant" and np.ndim(args[0]) >= 2:
        lacks = frozenset(fact for fact in FACTS if _clearly_lacks(fact, np.array(args[0])))
    elif op == "mT":
        lacks = transposed(args[0].lacks)
    lacks |= when(lacks & {LOWER, UPPER, SYMMETRIC}, DIAGONAL)
    return lacks | when(SYMMETRIC in lacks, DEFINITE)


def _clearly_lacks(fact: str, entries: Any) -> bool:
    if np.abs(entries[entries != 0]).min(initial=1) < 0.01:
        return False
    if fact == DEFINITE and verdict(SYMMETRIC, entries):
        return bool(np.linalg.eigvalsh(entries).min() < -0.01)
    return verdict(fact, entries) is False


def _constant(entries: Any, dtype: str = "float64") -> Facts:
    array = np.array(entries)
    has = when((array >= 0).all(), NONNEGATIVE) | when((array > 0).all(), POSITIVE)
    if array.ndim < 2 or np.linalg.svd(array, compute_uv=False).min() < 0.01:
        return has
    # Only orthogonality cannot be exact. What is within rounding of another fact need not have it.
    symmetric = np.array_equal(array, array.mT)
    exact = {
        LOWER: not np.triu(array, 1).any(),
        UPPER: not np.tril(array, -1).any(),
        SYMMETRIC: symmetric,
        DEFINITE: symmetric and verdict(DEFINITE, array),
        ORTHOGONAL: verdict(ORTHOGONAL, array) and _off_orthogonal(array) < 1e-15,
    }
    return has | {fact for fact, holds in exact.items() if holds}


def _off_orthogonal(array: Any) -> float:
    return float(np.abs(array @ array.mT - np.eye(array.shape[-1])).max())


@dataclass(frozen=True)
class _Operand:
    """An operand of an elementwise operation, less the facts that broadcasting takes away."""

    has: Facts
    is_scalar: bool

    def is_scalar_with(self, sign: str) -> bool:
        return self.is_scalar and sign in self.has


def _elementwise(op: str, args: list[Any], result: Any) -> Facts:
    operands = []
    for arg in args:
        if not isinstance(arg, Term):
            operands.append(_Operand(_constant(arg), is_scalar=True))
            continue
        ones = (True, True, *arg.var.type.broadcastable)[-2:]
        whole = arg.var.ndim >= 2 and ones == result.type.broadcastable[-2:]
        operands.append(_Operand(arg.has if whole else arg.has & SIGNS, is_scalar=all(ones)))
    symmetric = [SYMMETRIC in operand.has for operand in operands]
    has = when(
        any(symmetric) and all(s or o.is_scalar for s, o in zip(symmetric, operands, strict=True)),
        SYMMETRIC,
    )
    x, y = operands[0], operands[-1]
    both, either = x.has & y.has, x.has | y.has
    match op:
        case "add":
            has |= both & {*PATTERNS, SEMIDEFINITE, NONNEGATIVE}
            has |= when(SEMIDEFINITE in both and DEFINITE in either, DEFINITE)
            has |= when(NONNEGATIVE in both and POSITIVE in either, POSITIVE)
            return has | when(SQUARE in both and args[0].is_transpose_of(args[1]), SYMMETRIC)
        case "sub":
            return has | both & PATTERNS
        case "mul":
            for matrix, scalar in ((x, y), (y, x)):
                has |= matrix.has & when(scalar.is_scalar_with(POSITIVE), DEFINITE)
                has |= matrix.has & when(scalar.is_scalar_with(NONNEGATIVE), SEMIDEFINITE)
            return has | either & PATTERNS | both & {DEFINITE, *SIGNS}
        case "truediv":
            has |= x.has & when(POSITIVE in y.has, *PATTERNS, POSITIVE)
            return has | x.has & when(y.is_scalar_with(POSITIVE), DEFINITE)
        case "pow" if not isinstance(args[1], Term):
            return has | x.has & when(args[1] > 0, *PATTERNS) | when(args[1] == 2, NONNEGATIVE)
        case "neg":
            return has | x.has & {*PATTERNS, ORTHOGONAL}
        case "abs":
            return has | x.has & PATTERNS | {NONNEGATIVE}
        case "sqrt":
            return has | x.has & {*PATTERNS, POSITIVE}
        case "sin" | "tanh" | "expm1" | "astype":
            return has | x.has & PATTERNS
        case "exp":
            return has | {POSITIVE}
        case "switch" if x.is_scalar:
            return has | operands[1].has & y.has & SIX
    return has


def _product(x: Term, y: Term) -> Facts:
    if min(x.var.ndim, y.var.ndim) < 2:
        return NOTHING
    has = x.has & y.has & {*PATTERNS, ORTHOGONAL}
    triples: list[tuple[Term, Facts, Term]] = [(x, closed(frozenset({DEFINITE}), x.var), y)]
    triples += [(x.factors[0], x.factors[1].has, y)] if x.factors else []
    triples += [(x, y.factors[0].has, y.factors[1])] if y.factors else []
    for left, middle, right in triples:
        if left.is_transpose_of(right):
            nonsingular = any(
                b.has & {DEFINITE, ORTHOGONAL} or b.op == "cholesky" for b in (left, right)
            )
            has |= middle & {SYMMETRIC, SEMIDEFINITE} | middle & when(nonsingular, DEFINITE)
    return has


def _one_diagonal(k: Any) -> Facts:
    return NOTHING if isinstance(k, Term) else when(k <= 0, LOWER) | when(k >= 0, UPPER)


def _eye(n: Any, m: Any = None, k: Any = 0, dtype: str = "") -> Facts:
    return SIX if m is None and k == 0 else _one_diagonal(k)


def _diag(v: Term, k: int = 0) -> Facts:
    if v.var.ndim != 1:
        return when(k == 0 and DEFINITE in v.has, POSITIVE)
    has = when(POSITIVE in v.has, DEFINITE) | when(NONNEGATIVE in v.has, SEMIDEFINITE)
    return _one_diagonal(k) | {SQUARE} | (has if k == 0 else NOTHING)


def _triangle(keeps: str) -> Callable[..., Facts]:
    def rule(x: Term, k: Any = 0) -> Facts:
        if any(x.var.type.broadcastable[-2:]):  # It may be broadcast against the mask.
            return NOTHING
        return _one_diagonal(k) & {keeps} | x.has & PATTERNS

    return rule


def _axes(x: Term, index: list[Any]) -> list[Any]:
    """`index` with an entry for every axis of `x`, and for every new one."""
    taken = sum(entry is not None and entry is not ... for entry in index)
    where = index.index(...) if ... in index else len(index)
    return [*index[:where], *[slice(None)] * (x.var.ndim - taken), *index[where + 1 :]]


def _index(x: Term, index: list[Any]) -> Facts:
    axes = _axes(x, index)
    has = x.has & when(all(entry in (None, slice(None)) for entry in axes), *SIGNS)
    match axes[-2:]:
        case [slice() as rows, columns] if rows == columns == slice(None):
            vectors = sum(isinstance(entry, Term) and entry.var.ndim > 0 for entry in axes)
            return has | x.has & when(vectors <= 1, *SIX)
        case [slice(step=None | 1) as rows, columns] if rows == columns and SQUARE in x.has:
            plain = all(entry == slice(None) for entry in axes[:-2])
            return x.has & when(plain, *PATTERNS, SYMMETRIC, DEFINITE)
    return has


def _write(is_set: bool) -> Callable[..., Facts]:
    def rule(x: Term, index: list[Any], y: Any) -> Facts:
        *batch, rows, columns = [None, None, *_axes(x, index)]
        if rows == columns == slice(None) and is_set and isinstance(y, Term):
            whole = y.var.type.broadcastable[-2:] == x.var.type.broadcastable[-2:]
            return x.has & y.has & when(whole, *SIX)
        on_diagonal = rows == columns and isinstance(rows, int | Term)
        plain = all(entry == slice(None) for entry in batch[2:])
        return x.has & when(on_diagonal and plain and SQUARE in x.has, *PATTERNS, SYMMETRIC)

    return rule


def _transpose(x: Term, axes: list[int]) -> Facts:
    last = [x.var.ndim - 2, x.var.ndim - 1]
    return (
        x.has & SIX
        if axes[-2:] == last
        else transposed(x.has & when(axes[-2:] == last[::-1], *SIX))
    )


def _is_batch_axis(axis: int, ndim: int) -> bool:
    return axis % ndim < ndim - 2


def _shared(*terms: Term) -> Facts:
    return SIX.intersection(*(term.has for term in terms))


def _sum(x: Term, axis: Any = None) -> Facts:
    batch = axis is not None and all(_is_batch_axis(a, x.var.ndim) for a in np.atleast_1d(axis))
    return x.has & when(batch, *PATTERNS, SYMMETRIC)


def _broadcast_to(x: Term, shape: list[Any]) -> Facts:
    return x.has & when(not any(x.var.type.broadcastable[-2:]) or shape[-2:] == [1, 1], *SIX)


def _solve(a: Term, b: Term, **options: Any) -> Facts:
    plain = options.get("b_ndim") != 1 and "assume_a" not in options
    return _shared(a, b) & when(plain, *PATTERNS, ORTHOGONAL)


def _qr(x: Term, mode: str = "full", pivoting: bool = False) -> list[Facts]:
    q = [] if mode == "r" else [when(mode == "full", ORTHOGONAL)]
    return [*q, frozenset({UPPER}), *[NOTHING] * pivoting]


def _lu(x: Term, permute_l: bool = False) -> list[Facts]:
    before = [NOTHING] if permute_l else [frozenset({ORTHOGONAL}), frozenset({LOWER})]
    return [*before, frozenset({UPPER})]


def _svd(x: Term, full_matrices: bool = True) -> list[Facts]:
    return [when(full_matrices, ORTHOGONAL), NOTHING, when(full_matrices, ORTHOGONAL)]


def _of_parts(*parts: Term) -> Facts:
    return _shared(*parts) if all(SQUARE in part.has for part in parts) else NOTHING


_ELEMENTWISE = "add sub mul truediv pow neg abs sin cos tanh exp expm1 log sqrt maximum switch"
_ROWS: dict[str, Callable[..., Facts | list[Facts]]] = {
    "assume": lambda x, **said: x.has & SIX | {fact for fact in said if said[fact]},
    "constant": _constant,
    "eye": _eye,
    "diag": _diag,
    "diagonal": lambda x, k=0: when(k == 0 and DEFINITE in x.has, POSITIVE),
    "tril": _triangle(LOWER),
    "triu": _triangle(UPPER),
    "mT": lambda x: transposed(x.has),
    "transpose": _transpose,
    "expand_dims": lambda x, axis: (
        x.has & (SIGNS | when(_is_batch_axis(axis, x.var.ndim + 1), *SIX))
    ),
    "index": _index,
    "broadcast_to": _broadcast_to,
    "specify_shape": lambda x, shape: x.has & SIX,
    "copy": lambda x: x.has & SIX,
    "stack": lambda xs, axis=0: _shared(*xs) & when(_is_batch_axis(axis, xs[0].var.ndim + 1), *SIX),
    "concatenate": lambda xs, axis=0: (
        _shared(*xs) & when(_is_batch_axis(axis, xs[0].var.ndim), *SIX)
    ),
    "set_subtensor": _write(is_set=True),
    "inc_subtensor": _write(is_set=False),
    "ifelse": lambda condition, then, otherwise: _shared(then, otherwise),
    "sum": _sum,
    "matmul": _product,
    "dot": lambda x, y: _product(x, y) if max(x.var.ndim, y.var.ndim) == 2 else NOTHING,
    "inv": lambda x: x.has & SIX,
    "pinv": lambda x: x.has & {DIAGONAL, SYMMETRIC, DEFINITE, ORTHOGONAL},
    "solve": _solve,
    "expm": lambda x: x.has & PATTERNS | when(SYMMETRIC in x.has, DEFINITE),
    "cholesky": lambda x, lower=True: x.has & {DIAGONAL} | {SQUARE, LOWER if lower else UPPER},
    "qr": _qr,
    "lu": _lu,
    "svd": _svd,
    "eigh": lambda x: [NOTHING, frozenset({ORTHOGONAL})],
    "kron": _of_parts,
    "block_diag": _of_parts,
}


def must_have(
    op: str, args: list[Any], options: dict[str, Any], results: Sequence[Any]
) -> list[Facts]:
    """The facts of each result of an operation on real floating-point tensors."""
    if op in _ELEMENTWISE.split() or op == "astype":
        return [_elementwise(op, args[:1] if op == "astype" else args, results[0])]
    if op not in _ROWS:
        return [NOTHING] * len(results)
    has = _ROWS[op](*args, **options)
    return has if isinstance(has, list) else [has]
