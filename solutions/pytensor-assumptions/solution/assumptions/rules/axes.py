"""Rules for what passes a tensor on, moves its axes, or joins or sums along them."""

from dataclasses import replace

from pytensor.assumptions.facts import Fact
from pytensor.assumptions.inference import Answer, Call, rule
from pytensor.assumptions.knowledge import Knowledge, Number, Ramp, is_matrix, shared
from pytensor.assumptions.marker import Marker
from pytensor.assumptions.rules.arithmetic import OF_ZEROS, broadcast, cast
from pytensor.compile.ops import DeepCopyOp, ViewOp
from pytensor.graph.op import Op
from pytensor.ifelse import IfElse
from pytensor.raise_op import CheckAndRaise
from pytensor.tensor.basic import Alloc, Join, MakeVector, ScalarFromTensor, TensorFromScalar
from pytensor.tensor.elemwise import DimShuffle
from pytensor.tensor.math import Sum
from pytensor.tensor.shape import Reshape, SpecifyShape


@rule.register(CheckAndRaise)
@rule.register(DeepCopyOp)
@rule.register(Marker)
@rule.register(ScalarFromTensor)
@rule.register(SpecifyShape)
@rule.register(TensorFromScalar)
@rule.register(ViewOp)
def _unchanged(op: Op, call: Call) -> Answer:
    return call.inputs[:1]


@rule.register(DimShuffle)
def _dimshuffle(op: DimShuffle, call: Call) -> Answer:
    [known], ndim, order = call.inputs, op.input_ndim, op.new_order
    if order[len(op.augment) :] == tuple(range(ndim)):
        return [known]
    if ndim >= 2 and op.is_left_expanded_matrix_transpose and not isinstance(known.form, Ramp):
        return [known.transpose()]

    form: Number | Ramp | None = known.form if isinstance(known.form, Number) else None
    if isinstance(known.form, Ramp) and ndim + known.form.axis in order:
        form = replace(known.form, axis=order.index(ndim + known.form.axis) - len(order))
    if order[-2:] == (ndim - 1, ndim - 2):
        known = known.transpose()
    elif order[-2:] != (ndim - 2, ndim - 1):
        known = Knowledge(known.has & Fact.ENTRYWISE)
    return [Knowledge(known.has, known.lacks, form=form)]


@rule.register(Reshape)
def _reshape(op: Reshape, call: Call) -> Answer:
    return [call.inputs[0].has & Fact.ENTRYWISE]


@rule.register(Alloc)
def _alloc(op: Alloc, call: Call) -> Answer:
    known, *lengths = call.inputs
    square = is_matrix(call.output) and lengths[-2].equals(lengths[-1])
    has = broadcast(known.has, call.node.inputs[0], call.output, square)
    return [Knowledge(has, form=known.form if isinstance(known.form, Number) else None)]


@rule.register(Join)
def _join(op: Join, call: Call) -> Answer:
    axis, *parts = call.inputs
    has, ndim = shared(*(part.has for part in parts)), call.output.type.ndim
    along_batch = axis.number is not None and axis.number % ndim < ndim - 2
    return [has if along_batch else has & Fact.ENTRYWISE]


@rule.register(MakeVector)
def _make_vector(op: MakeVector, call: Call) -> Answer:
    return [shared(Fact.ENTRYWISE, *(entry.has for entry in call.inputs))]


@rule.register(IfElse)
def _ifelse(op: IfElse, call: Call) -> Answer:
    branches = zip(call.inputs[1 : 1 + op.n_outs], call.inputs[1 + op.n_outs :], strict=True)
    return [shared(then.has, otherwise.has) for then, otherwise in branches]


@rule.register(Sum)
def _sum(op: Sum, call: Call) -> Answer:
    [x], [known] = call.node.inputs, call.inputs
    along_batch = op.axis is not None and all(axis % x.ndim < x.ndim - 2 for axis in op.axis)
    # A slice may be empty, and its sum is then zero.
    kept = OF_ZEROS if along_batch else OF_ZEROS & Fact.ENTRYWISE
    if call.output.type.dtype == "bool":
        kept &= ~Fact.SEMIDEFINITE
    return [cast(known.has & kept, x, call.output)]
