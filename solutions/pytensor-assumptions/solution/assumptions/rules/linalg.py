"""Rules for products, inverses and factorisations."""

from pytensor.assumptions.facts import Fact
from pytensor.assumptions.inference import Answer, Call, rule
from pytensor.assumptions.knowledge import Knowledge, Product, is_real, shared
from pytensor.tensor.linalg.decomposition.cholesky import Cholesky
from pytensor.tensor.linalg.decomposition.eigen import Eigh
from pytensor.tensor.linalg.decomposition.lu import LU
from pytensor.tensor.linalg.decomposition.qr import QR
from pytensor.tensor.linalg.decomposition.svd import SVD
from pytensor.tensor.linalg.inverse import MatrixInverse, MatrixPinv
from pytensor.tensor.linalg.products import Expm
from pytensor.tensor.linalg.solvers.core import SolveBase
from pytensor.tensor.linalg.solvers.general import Solve
from pytensor.tensor.linalg.solvers.psd import CholeskySolve
from pytensor.tensor.linalg.solvers.triangular import SolveTriangular
from pytensor.tensor.math import Dot

_OF_IDENTITY = Fact.SYMMETRIC | Fact.DEFINITE


def _triangle(lower: bool) -> Fact:
    return Fact.LOWER if lower else Fact.UPPER


def _product(left: Fact, right: Fact) -> Fact:
    both = shared(left, right)
    has = both & (Fact.DIAGONAL | Fact.NONSINGULAR | Fact.ORTHOGONAL | Fact.NONNEGATIVE)
    if both & Fact.TRIANGLES and Fact.SQUARE in both:
        has |= both & Fact.POSITIVE_DIAGONAL
    return has | (left | right) & Fact.ZERO


def _congruence(left: Knowledge, middle: Fact, right: Knowledge, real: bool) -> Fact:
    """The facts of `left @ middle @ right` that come from its being `B @ middle @ B.T`."""
    if not left.is_transpose_of(right):
        return Fact.NONE
    has = Fact.SQUARE | middle & Fact.SYMMETRIC
    if real and Fact.SEMIDEFINITE in middle:
        has |= Fact.SEMIDEFINITE | shared(middle, left.has | right.has) & Fact.NONSINGULAR
    return has


@rule.register(Dot)
def _dot(op: Dot, call: Call) -> Answer:
    left, right = call.inputs
    left_is_real, right_is_real = map(is_real, call.node.inputs)
    has = _product(left.has, right.has) | _congruence(left, _OF_IDENTITY, right, left_is_real)
    if isinstance(left.form, Product):
        has |= _congruence(left.form.left, left.form.right.has, right, right_is_real)
    if isinstance(right.form, Product):
        has |= _congruence(left, right.form.left.has, right.form.right, left_is_real)
    if call.output.type.dtype == "bool":  # Booleans add by `or`.
        return [has & (Fact.DIAGONAL | Fact.SYMMETRIC)]
    return [Knowledge(has, form=Product(left, right))]


def _inverse(has: Fact) -> Fact:
    # An inverse exists, but only a matrix that was known to be nonsingular is called so. Rounding
    # makes a singular one invertible, and its Cholesky factorisation would then fail.
    kept = Fact.TRIANGLES | Fact.SYMMETRIC | Fact.DEFINITE | Fact.ORTHOGONAL
    return Fact.SQUARE | has & (kept | Fact.POSITIVE_DIAGONAL.given(has & Fact.TRIANGLES))


@rule.register(MatrixInverse)
def _inv(op: MatrixInverse, call: Call) -> Answer:
    return [_inverse(call.inputs[0].has)]


@rule.register(MatrixPinv)
def _pinv(op: MatrixPinv, call: Call) -> Answer:
    has = call.inputs[0].has
    if op.hermitian and not (Fact.SYMMETRIC in has and is_real(call.output)):
        return [Fact.NONE]  # It reads one triangle.
    kept = Fact.SQUARE | Fact.SYMMETRIC | Fact.DEFINITE | Fact.ORTHOGONAL
    return [has & (kept | Fact.DIAGONAL.given(Fact.DIAGONAL in has))]


@rule.register(Solve)
@rule.register(SolveTriangular)
@rule.register(CholeskySolve)
def _solve(op: SolveBase, call: Call) -> Answer:
    matrix, right_side = (known.has for known in call.inputs)
    if not (isinstance(op, Solve) and op.assume_a == "gen"):
        # The others read a part of the matrix, which need not share its facts.
        matrix = Fact.DIAGONAL.given(Fact.TRIANGLES in matrix)
        matrix |= _triangle(op.lower).given(isinstance(op, SolveTriangular))
    return [_product(_inverse(matrix), right_side)]


@rule.register(Expm)
def _expm(op: Expm, call: Call) -> Answer:
    has = call.inputs[0].has
    definite = Fact.SYMMETRIC in has and call.output.type.dtype.startswith("float")
    return [Fact.SQUARE | has & (Fact.TRIANGLES | Fact.SYMMETRIC) | Fact.DEFINITE.given(definite)]


@rule.register(Cholesky)
def _cholesky(op: Cholesky, call: Call) -> Answer:
    diagonal = Fact.DIAGONAL.given(Fact.TRIANGLES in call.inputs[0].has)
    return [Fact.SQUARE | Fact.POSITIVE_DIAGONAL | _triangle(op.lower) | diagonal]


# Of a complex matrix, the factors below are unitary, and so not orthogonal.


@rule.register(QR)
def _qr(op: QR, call: Call) -> Answer:
    square = call.inputs[0].has & Fact.SQUARE
    q = Fact.ORTHOGONAL.given(is_real(call.output) and (op.mode == "full" or square))
    before_r = {"r": [], "raw": [Fact.NONE] * 2}.get(op.mode, [q])
    return [*before_r, Fact.UPPER | square] + [Fact.NONE] * op.pivoting


@rule.register(LU)
def _lu(op: LU, call: Call) -> Answer:
    square = call.inputs[0].has & Fact.SQUARE
    if op.permute_l:
        return [square, Fact.UPPER | square]
    return [Fact.ORTHOGONAL, Fact.LOWER | Fact.POSITIVE_DIAGONAL | square, Fact.UPPER | square]


@rule.register(SVD)
def _svd(op: SVD, call: Call) -> Answer:
    if not op.compute_uv:
        return [Fact.NONNEGATIVE]
    square = op.full_matrices or Fact.SQUARE in call.inputs[0].has
    factor = (Fact.SQUARE | Fact.ORTHOGONAL.given(is_real(call.output))).given(square)
    return [factor, Fact.NONNEGATIVE, factor]


@rule.register(Eigh)
def _eigh(op: Eigh, call: Call) -> Answer:
    if len(call.inputs) > 1:  # The generalised problem.
        return [Fact.NONE, Fact.SQUARE]
    values = Fact.POSITIVE.given(Fact.DEFINITE in call.inputs[0].has)
    return [values, Fact.SQUARE | Fact.ORTHOGONAL.given(is_real(call.node.inputs[0]))]
