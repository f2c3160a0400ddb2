"""Kronecker products and block-diagonal matrices, also when scaled, inverted or factored."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import pytensor.tensor as pt
from pytensor.assumptions.facts import LOWER_TRIANGULAR, POSITIVE_DEFINITE, UPPER_TRIANGULAR, Fact
from pytensor.assumptions.inference import Inference
from pytensor.assumptions.knowledge import is_real
from pytensor.assumptions.marker import SpecifyAssumptions
from pytensor.assumptions.rewriting.structure import (
    REACH,
    core_op,
    lengths,
    peel,
    scale_of,
    scaled_in,
)
from pytensor.tensor import TensorVariable
from pytensor.tensor.extra_ops import concat_with_broadcast
from pytensor.tensor.linalg.constructors import BlockDiagonal, block_diag
from pytensor.tensor.linalg.decomposition.cholesky import Cholesky, cholesky
from pytensor.tensor.linalg.inverse import MatrixInverse, inv
from pytensor.tensor.rewriting.linalg.utils import kronecker_factors

BinaryOperation = Callable[[TensorVariable, TensorVariable], TensorVariable]


@dataclass(frozen=True)
class Parts:
    """Unless the whole is singular, each of `matrices` is square."""

    matrices: Sequence[TensorVariable]
    is_kronecker: bool
    # The operands as they were written. Two matrices with the same ones are split alike.
    operands: Sequence[TensorVariable]

    def holding(self, matrices: Iterable[TensorVariable]) -> "Parts":
        return replace(self, matrices=list(matrices))

    def all_have(self, facts: Inference, fact: Fact) -> bool:
        return all(fact in facts.has(part) for part in self.matrices)

    def join(self) -> TensorVariable:
        if not self.is_kronecker:
            return block_diag(*self.matrices)
        # Not `kron`, which would multiply the batch axes too.
        a, b = self.matrices
        product = a[..., :, None, :, None] * b[..., None, :, None, :]
        *batch, a_rows, b_rows, a_columns, b_columns = lengths(product)
        return product.reshape((*batch, a_rows * b_rows, a_columns * b_columns))

    def apply(self, operation: BinaryOperation, b: TensorVariable) -> TensorVariable:
        """`operation(whole, b)`, where that is a product or a solve, and the parts are square."""
        orders, columns = [lengths(part)[-1] for part in self.matrices], lengths(b)[-1]
        if not self.is_kronecker:
            results = []
            for block, rows in zip(self.matrices, pt.split(b, orders, axis=-2), strict=True):
                static = (*b.type.shape[:-2], block.type.shape[-1], b.type.shape[-1])
                results.append(operation(block, pt.specify_shape(rows, static)))
            batches = {x.type.broadcastable[:-2] for x in results}
            return (pt.concatenate if len(batches) == 1 else concat_with_broadcast)(results, -2)

        # Each column of `b` is a table. One factor acts along each of its two axes.
        for part, own, other in zip(self.matrices, orders, orders[::-1], strict=True):
            b = operation(part, b.reshape((*lengths(b)[:-2], own, other * columns)))
            batch = lengths(b)[:-2]
            b = b.reshape((*batch, own, other, columns)).swapaxes(-3, -2)
            b = b.reshape((*batch, own * other, columns))
        return b


def parts_of(
    facts: Inference,
    matrix: TensorVariable,
    dtype: str,
    is_inverted: bool = False,
    reach: int = REACH,
) -> Parts | None:
    """The parts of `matrix` in `dtype`, with the facts that they inherit from it."""
    root, transposed = peel(matrix)
    parts = _parts_of_root(facts, root, dtype, reach) if reach else None
    if parts is None:
        return None
    if transposed:
        parts = parts.holding(part.mT for part in parts.matrices)

    whole = facts.has(matrix)
    has_definite_part = any(Fact.DEFINITE in facts.has(part) for part in parts.matrices)
    if parts.is_kronecker and Fact.DEFINITE in whole and not has_definite_part:
        if not is_real(parts.matrices[0]):
            return None
        # Both factors may be negative definite.
        sign = pt.sign(parts.matrices[0][..., 0, 0])[..., None, None]
        parts = parts.holding(part * sign for part in parts.matrices)
    if not (is_inverted or Fact.NONSINGULAR in whole):
        return parts  # With one factor strictly triangular, the whole is so whatever the other is.
    inherited = [
        (key, True)
        for key in (LOWER_TRIANGULAR, UPPER_TRIANGULAR, POSITIVE_DEFINITE)
        if key.facts in whole and not parts.all_have(facts, key.facts)
    ]
    return parts.holding(map(SpecifyAssumptions(inherited), parts.matrices)) if inherited else parts


def square_parts_of(facts: Inference, matrix: TensorVariable, dtype: str) -> Parts | None:
    parts = parts_of(facts, matrix, dtype)
    return parts if parts and parts.all_have(facts, Fact.SQUARE) else None


def _parts_of_root(facts: Inference, root: TensorVariable, dtype: str, reach: int) -> Parts | None:
    op = core_op(root)
    operands = root.owner.inputs if isinstance(op, BlockDiagonal) else kronecker_factors(root)
    if operands:
        if any(Fact.SQUARE in facts.know(part).lacks for part in operands):
            return None
        matrices = [part.astype(dtype) for part in operands]
        return Parts(matrices, not isinstance(op, BlockDiagonal), list(operands))

    is_linalg = isinstance(op, MatrixInverse | Cholesky)
    inner = root.owner.inputs[0] if is_linalg else scaled_in(root)
    parts = None if inner is None else parts_of(facts, inner, dtype, is_linalg, reach - 1)
    if parts is None or root.type.dtype == "bool":
        return None
    if isinstance(op, MatrixInverse):
        return parts.holding(map(inv, parts.matrices))
    if isinstance(op, Cholesky):
        factored = parts.holding(cholesky(part, lower=op.lower) for part in parts.matrices)
        return factored if parts.all_have(facts, Fact.DEFINITE) else None
    scale = scale_of(root).astype(dtype)
    scaled = 1 if parts.is_kronecker else len(parts.matrices)
    return parts.holding(
        [part * scale for part in parts.matrices[:scaled]] + [*parts.matrices[scaled:]]
    )
