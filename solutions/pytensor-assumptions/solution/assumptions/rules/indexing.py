"""Rules for reading and writing parts of a tensor."""

from collections.abc import Sequence

from pytensor.assumptions.facts import Fact
from pytensor.assumptions.inference import Answer, Call, rule
from pytensor.assumptions.knowledge import Buffer, Knowledge, is_matrix, shared
from pytensor.assumptions.rules.arithmetic import OF_ZEROS, add, broadcast, cast
from pytensor.graph.op import Op
from pytensor.tensor.subtensor import (
    AdvancedIncSubtensor,
    AdvancedIncSubtensor1,
    AdvancedSubtensor,
    AdvancedSubtensor1,
    IncSubtensor,
    Subtensor,
    unflatten_index_variables,
)

# The bounds of a slice are `Knowledge` too. None stands for an axis under a boolean mask.
Index = Knowledge | slice | None
_WHOLE = slice(None)


def _indices(op: Op, call: Call, first: int) -> list[Index]:
    """The index of each axis of the first input. `first` is where index inputs start."""
    indices: list[Index] = []
    for entry, index in zip(
        unflatten_index_variables(call.node.inputs[first:], op.idx_list),
        unflatten_index_variables(call.inputs[first:], op.idx_list),
        strict=True,
    ):
        is_mask = not isinstance(entry, slice) and entry.type.dtype == "bool"
        indices += [None] * entry.type.ndim if is_mask else [index]
    return indices + [_WHOLE] * (call.node.inputs[0].type.ndim - len(indices))


def _same(these: Sequence[Knowledge | None], those: Sequence[Knowledge | None]) -> bool:
    return all(
        this.equals(that) if this and that else this is that
        for this, that in zip(these, those, strict=True)
    )


def _principal_submatrix(has: Fact, rows: slice, columns: slice) -> Fact:
    bounds = (rows.start, rows.stop, rows.step), (columns.start, columns.stop, columns.step)
    if Fact.SQUARE not in has or not _same(*bounds):
        return Fact.NONE
    kept = has & (OF_ZEROS | Fact.POSITIVE_DIAGONAL) | Fact.DEFINITE.given(Fact.DEFINITE in has)
    step = 1 if rows.step is None else rows.step.number
    if step is None:
        return shared(kept, kept.transposed())
    return kept if step > 0 else kept.transposed()


@rule.register(AdvancedSubtensor)
@rule.register(AdvancedSubtensor1)
@rule.register(Subtensor)
def _read(op: Op, call: Call) -> Answer:
    has = call.inputs[0].has
    match _indices(op, call, first=1)[-2:]:
        case [rows, columns] if rows == columns == _WHOLE:
            return [has]
        case [slice() as rows, slice() as columns]:
            return [has & Fact.ENTRYWISE | _principal_submatrix(has, rows, columns)]
    return [has & Fact.ENTRYWISE]


@rule.register(AdvancedIncSubtensor)
@rule.register(AdvancedIncSubtensor1)
@rule.register(IncSubtensor)
def _write(op: Op, call: Call) -> Answer:
    output, value_var = call.output, call.node.inputs[1]
    old, value = call.inputs[0].has, cast(call.inputs[1].has, value_var, output)
    indices = _indices(op, call, first=2)
    whole_matrices = indices[-2:] == [_WHOLE, _WHOLE]
    if whole_matrices:
        value = broadcast(value, value_var, output, Fact.SQUARE in old)
    else:
        value &= Fact.ENTRYWISE

    if call.inputs[0].form == Buffer() and op.set_instead_of_inc:
        match indices:
            case [slice(start=None, step=None), *others] if all(i == _WHOLE for i in others):
                return [Knowledge(form=Buffer(value))]

    written = value if op.set_instead_of_inc else add(old, value, output)
    has = shared(old, written) | old & Fact.SQUARE
    if whole_matrices or not is_matrix(output):
        return [has]
    has &= Fact.ENTRYWISE | Fact.SQUARE
    match indices[-2:]:
        # Negative indices meet on the diagonal only in a square matrix.
        case [Knowledge() as i, Knowledge() as j] if i.equals(j) and Fact.SQUARE in old:
            has |= old & (Fact.DIAGONAL | Fact.SYMMETRIC)
            jitter = not op.set_instead_of_inc and Fact.NONNEGATIVE in value
            if jitter and Fact.SEMIDEFINITE in old and output.type.dtype != "bool":
                has |= old & Fact.DEFINITE
    return [has]
