"""Small ways to read how a matrix was built, and to build one."""

from typing import TypeAlias

import pytensor.tensor as pt
from pytensor.assumptions.knowledge import is_scalar
from pytensor.assumptions.marker import SpecifyAssumptions
from pytensor.graph.basic import Apply
from pytensor.graph.op import Op
from pytensor.scalar.basic import Mul, Neg, TrueDiv
from pytensor.tensor import TensorVariable
from pytensor.tensor.basic import Alloc, Eye, alloc_diag
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.elemwise import DimShuffle, Elemwise
from pytensor.tensor.linalg.inverse import MatrixInverse
from pytensor.tensor.math import variadic_mul
from pytensor.tensor.rewriting.blockwise import blockwise_of
from pytensor.tensor.shape import SpecifyShape

Shape: TypeAlias = list[int | TensorVariable]

# How many nodes a search for structure looks at. The bound keeps rewriting linear.
REACH = 64


def tracks(*op_types: type[Op]) -> list[object]:
    """These classes, in a `Blockwise` or not. Gradients have both."""
    return [*op_types, blockwise_of(op_types)]


def core_op(var: TensorVariable) -> Op:
    """The `Op` that gives `var`, less any `Blockwise`. For an input of the graph, it is None."""
    op = var.owner_op
    return op.core_op if isinstance(op, Blockwise) else op


def lengths(var: TensorVariable) -> Shape:
    return [var.shape[axis] if n is None else n for axis, n in enumerate(var.type.shape)]


def diagonal(matrix: TensorVariable) -> TensorVariable:
    return matrix.diagonal(axis1=-2, axis2=-1)


def from_diagonal(entries: TensorVariable) -> TensorVariable:
    return alloc_diag(entries, axis1=-2, axis2=-1)


# `eye` and `alloc` rewrite the whole graph above their lengths, in search of static ones. Once for
# each node that would be quadratic, so these two take the static lengths as they are given.


def _of_shape(op: Op, inputs: list[object], shape: Shape, dtype: str) -> TensorVariable:
    output = pt.tensor(dtype=dtype, shape=[n if isinstance(n, int) else None for n in shape])
    return Apply(op, [pt.as_tensor(x) for x in inputs], [output]).outputs[0]


def broadcast(value: TensorVariable, shape: Shape) -> TensorVariable:
    return _of_shape(Alloc(), [value, *shape], shape, value.type.dtype) if shape else value


def identity(order: int | TensorVariable, dtype: str) -> TensorVariable:
    return _of_shape(Eye(dtype), [order, order, 0], [order, order], dtype)


def identity_for(matrix: TensorVariable, dtype: str) -> TensorVariable:
    """The identity, with the shape of `matrix`, which is square."""
    *batch, order, _ = lengths(matrix)
    eye = identity(order, dtype)
    return broadcast(eye, [*batch, order, order]) if batch else eye


def in_place_of(old: TensorVariable, new: TensorVariable) -> TensorVariable:
    return pt.atleast_Nd(new, n=old.type.ndim).astype(old.type.dtype)


def peel(matrix: TensorVariable) -> tuple[TensorVariable, bool]:
    """What is under the statements, leading new axes and transposes, and whether those swap it."""
    transposed = False
    while True:
        match matrix.owner_op:
            case SpecifyAssumptions() | SpecifyShape():
                pass
            case DimShuffle(input_ndim=ndim) as op if ndim >= 2 and (
                op.is_left_expand_dims or op.is_left_expanded_matrix_transpose
            ):
                transposed ^= bool(op.is_left_expanded_matrix_transpose)
            case _:
                return matrix, transposed
        matrix = matrix.owner.inputs[0]


def inverted_in(matrix: TensorVariable) -> TensorVariable | None:
    """`x`, if `matrix` is `inv(x)`."""
    root, transposed = peel(matrix)
    if not isinstance(core_op(root), MatrixInverse):
        return None
    [x] = root.owner.inputs
    return x.mT if transposed else x


def scaled_in(matrix: TensorVariable) -> TensorVariable | None:
    """`x`, if `matrix` is a scalar times `x`."""
    match matrix.owner_op_and_inputs:
        case Elemwise(Mul() | Neg() | TrueDiv() as op), *operands:
            matrices = [x for x in operands if not is_scalar(x)]
            if len(matrices) == 1 and (isinstance(op, Mul) or matrices[0] is operands[0]):
                return matrices[0]
    return None


def scale_of(matrix: TensorVariable) -> TensorVariable:
    """The scalar that goes with `scaled_in(matrix)`. It has the axes of `matrix`, or none."""
    scalars = [x.astype(matrix.type.dtype) for x in matrix.owner.inputs if is_scalar(x)]
    match matrix.owner.op.scalar_op:
        case Neg():
            return pt.constant(-1, dtype="int8")
        case TrueDiv():
            return pt.reciprocal(scalars[0])
    return variadic_mul(*scalars)
