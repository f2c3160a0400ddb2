"""Rules for what makes a matrix from numbers, vectors or smaller matrices."""

from pytensor.assumptions.facts import Fact
from pytensor.assumptions.inference import Answer, Call, rule
from pytensor.assumptions.knowledge import Buffer, Knowledge, Ramp, shared
from pytensor.tensor.basic import AllocDiag, AllocEmpty, ARange, ExtractDiag, Eye
from pytensor.tensor.linalg.constructors import BlockDiagonal
from pytensor.tensor.linalg.products import KroneckerProduct
from pytensor.tensor.rewriting.linalg.utils import is_main_diagonal


def _one_diagonal(offset: float | None) -> Fact:
    if offset is None:
        return Fact.NONE
    return Fact.LOWER.given(offset <= 0) | Fact.UPPER.given(offset >= 0)


@rule.register(Eye)
def _eye(op: Eye, call: Call) -> Answer:
    rows, columns, offset = call.inputs
    square = rows.equals(columns)
    has = Fact.NONNEGATIVE | Fact.SQUARE.given(square) | _one_diagonal(offset.number)
    if offset.number == 0:
        has |= Fact.POSITIVE_DIAGONAL | Fact.ORTHOGONAL.given(square)
    return [has]


@rule.register(AllocDiag)
def _diag(op: AllocDiag, call: Call) -> Answer:
    entries = call.inputs[0].has
    has = entries & (Fact.NONNEGATIVE | Fact.ZERO)
    if op.axis1 == call.output.type.ndim - 2:
        has |= Fact.SQUARE | _one_diagonal(op.offset)
        has |= Fact.POSITIVE_DIAGONAL.given(op.offset == 0 and Fact.POSITIVE in entries)
    return [has]


@rule.register(ExtractDiag)
def _diagonal(op: ExtractDiag, call: Call) -> Answer:
    matrix = call.inputs[0].has
    has = matrix & Fact.ENTRYWISE
    if is_main_diagonal(call.node):
        has |= Fact.NONNEGATIVE.given(Fact.SEMIDEFINITE in matrix)
        has |= Fact.POSITIVE.given(Fact.POSITIVE_DIAGONAL in matrix)
    return [has]


@rule.register(ARange)
def _arange(op: ARange, call: Call) -> Answer:
    start, _, step = (known.number for known in call.inputs)
    if step == 1 and start is not None and start % 1 == 0:
        return [Knowledge(form=Ramp(-1, start))]
    return [Fact.NONE]


@rule.register(AllocEmpty)
def _empty(op: AllocEmpty, call: Call) -> Answer:
    return [Knowledge(form=Buffer())]


@rule.register(KroneckerProduct)
@rule.register(BlockDiagonal)
def _of_parts(op: KroneckerProduct | BlockDiagonal, call: Call) -> Answer:
    has = shared(*(part.has for part in call.inputs))
    if Fact.SQUARE not in has:  # The diagonals of the parts need not lie on that of the whole.
        has &= Fact.ENTRYWISE
    return [has & ~Fact.NONZERO if isinstance(op, BlockDiagonal) else has]
