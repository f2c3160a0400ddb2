"""Rules for what holds another `Op` or a graph: `Blockwise`, `OpFromGraph` and `Scan`."""

from collections.abc import Sequence
from dataclasses import replace

from pytensor.assumptions.facts import Fact
from pytensor.assumptions.inference import Answer, Call, Inference, has_user_rule, rule
from pytensor.assumptions.knowledge import Buffer, Knowledge, Number, Product, shared
from pytensor.assumptions.rules.arithmetic import OF_ZEROS
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.basic import Variable
from pytensor.scan.op import Scan
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.math import Dot


def _rank(op: Blockwise) -> int:
    """Cores with this many axes keep their identity, since their batch axes line up."""
    return max(2, *map(len, op.outputs_sig))


def core_call(op: Blockwise, call: Call) -> Call:
    """The call that `op` makes for each element of the batch."""
    given = []
    for known, axes in zip(call.inputs, op.inputs_sig, strict=True):
        if len(axes) != _rank(op):
            # A vector's last two axes are not those of the batched tensor.
            is_across = known.transposed and len(axes) < 2
            transposed = known.transposed and not is_across
            value = call.inference.value_of((known.value, is_across, len(axes)))
            form = known.form if isinstance(known.form, Number | Buffer) else None
            known = Knowledge(known.has, known.lacks, value, transposed, form)
        given.append(known)
    node, dummies = op._create_dummy_core_node(call.node.inputs, return_dummy_inputs=True)
    return call.inference.enter(Inference(), dummies, given).call(node)


@rule.register(Blockwise)
def _blockwise(op: Blockwise, call: Call) -> Answer:
    if isinstance(op.core_op, Dot) and not has_user_rule(op.core_op):
        return rule(op.core_op, call)  # By far the commonest, and its rule needs no core node.
    core = core_call(op, call)
    return [_batched(op, call, output, core.inference.know(output)) for output in core.node.outputs]


def _batched(op: Blockwise, call: Call, core_output: Variable, known: Knowledge) -> Knowledge:
    if core_output.type.ndim != _rank(op):
        form = None if isinstance(known.form, Product) else known.form
        return Knowledge(known.has, known.lacks, form=form)
    # It is an input, or its transpose, only if the other inputs do not broadcast it.
    batch = call.output.type.broadcastable[: op.batch_ndim(call.node)]
    for var, given in zip(call.node.inputs, call.inputs, strict=True):
        if given.value == known.value and var.type.broadcastable[: -_rank(op)] == batch:
            return known
    arguments = tuple((given.value, given.transposed) for given in call.inputs)
    return replace(known, value=call.inference.value_of((op, known.value, arguments)))


def _run(op: OpFromGraph | Scan, call: Call, given: Sequence[Knowledge]) -> list[Knowledge]:
    inner = call.inference.enter(Inference(), op.inner_inputs, given)
    return [inner.know(output) for output in op.inner_outputs]


@rule.register(OpFromGraph)
def _op_from_graph(op: OpFromGraph, call: Call) -> Answer:
    return _run(op, call, call.inputs)


def _initial(buffer: Knowledge) -> Fact:
    if isinstance(buffer.form, Buffer) and buffer.form.start is not None:
        return buffer.form.start
    return buffer.has & OF_ZEROS  # Rows that no step writes are set to zero.


def step_invariants(op: Scan, call: Call) -> tuple[list[Knowledge], list[Fact], list[Knowledge]]:
    """What is known of the step's inputs, of the recurrent states, and of the step's outputs.

    The states start with the facts of their initial values, and lose those that a step does not
    give back, until a step keeps them all. By induction, what is left holds at every step.
    """
    outer, info = call.inputs, op.info
    taps = [len(slices) for slices in info.mit_sot_in_slices] + [1] * (
        info.n_sit_sot + info.n_untraced_sit_sot
    )
    states = [_initial(buffer) for buffer in (*op.outer_mitsot(outer), *op.outer_sitsot(outer))]
    states += [initial.has for initial in op.outer_untraced_sit_sot(outer)]
    while True:
        given = [Knowledge(sequence.has) for sequence in op.outer_seqs(outer)]
        given += [Knowledge() for slices in info.mit_mot_in_slices for _ in slices]
        given += [Knowledge(has) for has, n in zip(states, taps, strict=True) for _ in range(n)]
        given += op.outer_non_seqs(outer)
        outputs = _run(op, call, given)
        recurrent = (
            *op.inner_mitsot_outs(outputs),
            *op.inner_sitsot_outs(outputs),
            *op.inner_untraced_sit_sot_outs(outputs),
        )
        kept = [shared(has, output.has) for has, output in zip(states, recurrent, strict=True)]
        if kept == states:
            return given, states, outputs
        states = kept


@rule.register(Scan)
def _scan(op: Scan, call: Call) -> Answer:
    _, states, outputs = step_invariants(op, call)
    n_steps, n_traced = call.inputs[0], op.info.n_mit_sot + op.info.n_sit_sot
    mapped = [
        output.has if length.equals(n_steps) else output.has & OF_ZEROS
        for output, length in zip(
            op.inner_nitsot_outs(outputs), op.outer_nitsot(call.inputs), strict=True
        )
    ]
    return [*[Fact.NONE] * op.info.n_mit_mot, *states[:n_traced], *mapped, *states[n_traced:]]
