"""Runs the rules over the ancestors of a variable, and keeps their answers."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import singledispatch
from typing import TypeVar

import numpy as np
from pytensor.assumptions import constants
from pytensor.assumptions.facts import AssumptionKey, ConflictingAssumptionsError, Fact, FactState
from pytensor.assumptions.knowledge import Knowledge, fit_to, is_matrix, is_real
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.op import Op

# Constants up to this size are compared by their entries. Those that matter are indices.
_SMALL_CONSTANT_ENTRIES = 1024
_Inner = TypeVar("_Inner", bound="Inference")


@dataclass(frozen=True, slots=True)
class Call:
    """A node, with what is known of its inputs."""

    node: Apply
    inputs: Sequence[Knowledge]
    inference: "Inference"

    @property
    def output(self) -> Variable:
        return self.node.outputs[0]


Answer = Sequence[Knowledge | Fact]


@singledispatch
def rule(op: Op, call: Call) -> Answer:
    """What is known of each output, on inputs that are finite and for which `op` is defined."""
    return [Fact.NONE] * len(call.node.outputs)


UserRule = Callable[
    [AssumptionKey, Op, "Inference", FunctionGraph | None, Apply, list[FactState]],
    Sequence[FactState],
]
_user_rules: list[tuple[AssumptionKey, tuple[type[Op], ...], UserRule]] = []


def register_assumption(key: AssumptionKey, *op_types: type[Op]) -> Callable[[UserRule], UserRule]:
    """Add a rule for `key` to these classes of `Op`, before any graph uses them.

    It is called as ``rule(key, op, feature, fgraph, node, input_states)``, and returns a
    `FactState` for each output. ``feature.get`` gives the other facts of the node's inputs.
    """
    if not isinstance(key, AssumptionKey):
        raise TypeError(f"Expected a key such as pytensor.assumptions.DIAGONAL, got {key!r}")
    if not op_types or not all(isinstance(t, type) and issubclass(t, Op) for t in op_types):
        raise TypeError(f"Expected one or more classes of Op after the key, got {op_types}")

    def register(user_rule: UserRule) -> UserRule:
        _user_rules.append((key, op_types, user_rule))
        return user_rule

    return register


def has_user_rule(op: Op) -> bool:
    return any(isinstance(op, op_types) for _, op_types, _ in _user_rules)


class Inference:
    """The facts of one graph. Whenever a variable is known, so are all of its ancestors.

    A fact holds wherever the variable's ancestors are finite. With `if_finite`, it need only hold
    where the variable itself is finite too, which is all that a rewrite has to get right.
    """

    def __init__(self, if_finite: bool = False) -> None:
        self.if_finite = if_finite
        self.fgraph: FunctionGraph | None = None
        self._known: dict[Variable, Knowledge] = {}
        # Not `fgraph.clients`: rewrites ask about nodes that are not in the graph yet.
        self._dependents: defaultdict[Variable, set[Apply]] = defaultdict(set)
        self._values: dict[Hashable, int] = {}

    def get(self, var: Variable, key: AssumptionKey) -> FactState:
        if not is_matrix(var):
            return FactState.UNKNOWN
        return self.know(var).state(key, is_real(var))

    def check(self, var: Variable, key: AssumptionKey) -> bool:
        state = self.get(var, key)
        if state is FactState.CONFLICT:
            raise ConflictingAssumptionsError(
                f"It follows both that {var} is {key} and that it is not. "
                "Correct or remove one of the statements that `assume` makes of it or its inputs."
            )
        return state is FactState.TRUE

    def has(self, var: Variable) -> Fact:
        return self.know(var).has

    def know(self, var: Variable) -> Knowledge:
        known, pending = self._known, [var]
        while pending:
            top = pending[-1]
            if top in known:
                pending.pop()
            elif top.owner is None:
                known[top] = fit_to(top, self._of_root(top))
            elif missing := [parent for parent in top.owner.inputs if parent not in known]:
                pending.extend(missing)
            else:
                self._infer(top.owner)
        return known[var]

    def call(self, node: Apply) -> Call:
        return Call(node, [self.know(var) for var in node.inputs], self)

    def enter(
        self, inner: _Inner, inputs: Iterable[Variable], given: Iterable[Knowledge]
    ) -> _Inner:
        """Start `inner`, which is new, on an inner graph whose inputs are known from this one."""
        inner.fgraph, inner.if_finite, inner._values = self.fgraph, self.if_finite, self._values
        for var, known in zip(inputs, given, strict=True):
            if known.value is None:
                known = replace(known, value=self.value_of(object()))
            inner._known[var] = fit_to(var, known)
        return inner

    def value_of(self, definition: Hashable) -> int:
        return self._values.setdefault(definition, len(self._values))

    def forget(self, node: Apply, old_input: Variable) -> None:
        """Drop what rests on `node`, which has another input in place of `old_input`."""
        self._dependents.get(old_input, set()).discard(node)
        stale = [node]
        while stale:
            for output in stale.pop().outputs:
                self._known.pop(output, None)
                stale.extend(self._dependents.pop(output, ()))

    def _of_root(self, var: Variable) -> Knowledge:
        if not (isinstance(var, Constant) and isinstance(var.data, np.ndarray | np.generic)):
            return Knowledge(value=self.value_of(var))
        data = np.asarray(var.data)
        if data.dtype.kind not in "biufc":
            return Knowledge(value=self.value_of(var))
        small = data.size <= _SMALL_CONSTANT_ENTRIES
        definition = (data.dtype, data.shape, data.tobytes()) if small else var
        return replace(constants.of_array(data), value=self.value_of(definition))

    def _infer(self, node: Apply) -> None:
        inputs = [self._known[var] for var in node.inputs]
        answers = [
            Knowledge(answer) if isinstance(answer, Fact) else answer
            for answer in rule(node.op, Call(node, inputs, self))
        ]
        for key, op_types, user_rule in _user_rules:
            if isinstance(node.op, op_types):
                states = self._ask(user_rule, key, node)
                answers = [a.told(key, state) for a, state in zip(answers, states, strict=True)]

        arguments = tuple(
            (known.value, known.transposed, getattr(var.type, "ndim", 0))
            for var, known in zip(node.inputs, inputs, strict=True)
        )
        for index, (output, known) in enumerate(zip(node.outputs, answers, strict=True)):
            if known.value is None:
                value = self.value_of((node.op, index, arguments))
                known = Knowledge(known.has, known.lacks, value, form=known.form)
            self._known[output] = fit_to(output, known)
        for var in node.inputs:
            self._dependents[var].add(node)

    def _ask(self, user_rule: UserRule, key: AssumptionKey, node: Apply) -> Sequence[FactState]:
        input_states = [self.get(var, key) for var in node.inputs]
        states = user_rule(key, node.op, self, self.fgraph, node, input_states)
        if not (
            isinstance(states, Sequence)
            and len(states) == len(node.outputs)
            and all(isinstance(state, FactState) for state in states)
        ):
            raise TypeError(
                f"The {key} rule of {node.op} must return a list of {len(node.outputs)} FactState, "
                f"one for each output, not {states!r}"
            )
        return states
