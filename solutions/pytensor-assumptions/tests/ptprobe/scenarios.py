"""The interface, used as the instruction describes it. Each scenario raises if it is not kept."""

import pickle
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.compile.builders import OpFromGraph
from pytensor.compile.mode import Mode
from pytensor.graph.basic import Apply
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.op import Op
from pytensor.graph.replace import clone_replace, vectorize_graph
from pytensor.tensor.blockwise import Blockwise

from ptprobe.recorder import recorded

Scenario = Callable[[Any], None]
SCENARIOS: dict[str, Scenario] = {}
_OPTIMIZERS = ("fast_run", "fast_compile", None)
_MATRIX = np.array([[2.0, 0.5], [0.5, 3.0]])


@dataclass(frozen=True)
class ScenarioJob:
    name: str

    def answer(self, assume: Callable[..., Any]) -> dict[str, Any]:
        import pytensor.assumptions

        SCENARIOS[self.name](pytensor.assumptions)
        return {"kept": self.name}


class BrokenError(Exception):
    pass


def scenario(function: Scenario) -> Scenario:
    SCENARIOS[function.__name__] = function
    return function


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise BrokenError(otherwise)


def expect_state(feature: Any, var: Any, key: Any, state: str, where: str) -> None:
    got = feature.get(var, key).name
    expect(got == state, f"{where} is {got}, not {state}")


@contextmanager
def raises(kind: type[Exception], what: str) -> Iterator[None]:
    try:
        yield
    except kind:
        return
    raise BrokenError(f"{what} does not raise {kind.__name__}")


def graph_of(api: Any, *outputs: Any) -> tuple[Any, Any]:
    fgraph = FunctionGraph(outputs=list(outputs), clone=False)
    fgraph.attach_feature(feature := api.AssumptionFeature())
    return fgraph, feature


def compiled(inputs: list[Any], output: Any, optimizer: str | None = "fast_run") -> Any:
    return pytensor.function(inputs, output, mode=Mode(linker="py", optimizer=optimizer))


def classes_run(inputs: list[Any], output: Any, *values: Any) -> tuple[Any, set[str]]:
    with recorded() as recording:
        function = compiled(inputs, output)
        recording.is_running = True
        return function(*values), {name for name, _ in recording.calls}


def new_op_class(n_outputs: int = 1) -> Any:
    """A class that no rule has been registered for. Each output is a copy of the first input."""

    class Copy(Op):
        __props__ = ()

        def make_node(self, *inputs: Any) -> Any:
            return Apply(self, list(inputs), [inputs[0].type() for _ in range(n_outputs)])

        def perform(self, node: Any, inputs: list[Any], outputs: list[Any]) -> None:
            for output in outputs:
                output[0] = inputs[0].copy()

    return Copy


def passing_on(api: Any, key: Any, calls: Counter[Any]) -> Any:
    """An `Op` whose rule gives its output the state of its input, and counts its calls by node."""
    op_class = new_op_class()

    @api.register_assumption(key, op_class)
    def rule(key: Any, op: Any, feature: Any, fgraph: Any, node: Any, states: Any) -> Any:
        calls[node] += 1
        return [states[0]]

    return op_class()


@scenario
def assume_keeps_type_and_value(api: Any) -> None:
    for dtype, shape in (
        ("float32", (2, None)),
        ("int64", (None, 2, 2)),
        ("complex128", (1, 2, 2)),
    ):
        x = pt.tensor(dtype=dtype, shape=shape)
        for said in (True, False, None):
            expect(
                api.assume(x, symmetric=said).type == x.type, f"assume changes the type {x.type}"
            )
    for optimizer in _OPTIMIZERS:
        x = pt.matrix()
        value = compiled([x], api.assume(x, diagonal=True), optimizer)(_MATRIX)
        expect(np.array_equal(value, _MATRIX), "assume changes a value, or checks it")
    stated = api.assume(_MATRIX, positive_definite=True)
    expect(np.array_equal(compiled([], stated)(), _MATRIX), "assume changes an array")
    for low in (pt.scalar(), pt.vector(), np.ones(3)):
        with raises(ValueError, "assume, under two dimensions,"):
            api.assume(low, diagonal=True)


@scenario
def states_are_those_stated(api: Any) -> None:
    x, v = pt.matrix(), pt.vector()
    stated = api.assume(x, lower_triangular=True, symmetric=False, orthogonal=None)
    others = (v * 2, x.shape, pt.scalar_from_tensor(v.sum()), pt.diagonal(stated))
    fgraph = FunctionGraph([x, v], [stated, *others], clone=False)
    expect(api.check_assumption(fgraph, stated, api.LOWER_TRIANGULAR), "a stated fact is not true")
    for var, key in ((stated, api.SYMMETRIC), (stated, api.ORTHOGONAL), (x, api.LOWER_TRIANGULAR)):
        expect(not api.check_assumption(fgraph, var, key), "check_assumption is true without TRUE")
    features = [f for f in fgraph._features if isinstance(f, api.AssumptionFeature)]
    expect(len(features) == 1, f"check_assumption attached {len(features)} features")
    expect(features[0].get(stated, api.SYMMETRIC) is api.FactState.FALSE, "a denial is not FALSE")
    for var in others:
        for key in (api.DIAGONAL, api.SYMMETRIC, api.POSITIVE_DEFINITE):
            expect(not api.check_assumption(fgraph, var, key), f"a {var.type} has a fact")


@scenario
def conflicts_are_reported(api: Any) -> None:
    error = api.ConflictingAssumptionsError
    expect(issubclass(error, ValueError), "ConflictingAssumptionsError is no ValueError")
    x = pt.matrix(shape=(2, 2))
    conflicts: tuple[tuple[Callable[[Any], Any], Any], ...] = (
        (lambda x: api.assume(x, diagonal=True, symmetric=False), api.SYMMETRIC),
        (lambda x: api.assume(pt.tril(x), lower_triangular=False), api.LOWER_TRIANGULAR),
        (lambda x: api.assume(api.assume(x, orthogonal=False), orthogonal=True), api.ORTHOGONAL),
    )
    for build, key in conflicts:
        fgraph, feature = graph_of(api, stated := build(x))
        expect_state(feature, stated, key, "CONFLICT", "a fact that is stated both ways")
        with raises(error, "check_assumption of a conflict"):
            api.check_assumption(fgraph, stated, key)
        for optimizer in _OPTIMIZERS:
            with raises(error, f"compiling a conflict with the optimizer {optimizer}"):
                compiled([x], build(x) + 1, optimizer)
    with raises(error, "compiling a false statement about a constant"):
        compiled([x], x * api.assume(_MATRIX, diagonal=True))


@scenario
def statements_about_one_variable_stay_apart(api: Any) -> None:
    x, c = pt.matrix(), pt.scalar()
    yes, no = (api.assume(x, symmetric=said) for said in (True, False))
    _, feature = graph_of(api, output := pytensor.ifelse(c > 0, yes * 2, no * 3))
    expect_state(feature, yes, api.SYMMETRIC, "TRUE", "one statement about x")
    expect_state(feature, no, api.SYMMETRIC, "FALSE", "the other statement about x")
    expect_state(feature, x, api.SYMMETRIC, "UNKNOWN", "x itself")
    expect(np.allclose(compiled([x, c], output)(_MATRIX, 1), 2 * _MATRIX), "a wrong value")


@scenario
def derivatives_have_no_stated_structure(api: Any) -> None:
    x, tangent = pt.matrix(), pt.matrix()
    stated, diagonal = api.assume(x, diagonal=True), np.diag([2.0, 4.0])
    inverse = np.linalg.inv(diagonal)
    forward = pytensor.pushforward(pt.linalg.inv(stated), x, tangent)
    got = compiled([x, tangent], forward)(diagonal, _MATRIX)
    expect(np.allclose(got, -inverse @ _MATRIX @ inverse), "pushforward through assume is wrong")
    for derivative in (
        pytensor.pushforward(stated, x, tangent),
        pytensor.pushforward(stated, x, tangent, use_op_pushforward=True),
        pytensor.grad((stated * tangent).sum(), x),
    ):
        function = pytensor.function(
            [x, tangent],
            pt.linalg.inv(derivative),
            Mode("py", "fast_run"),
            on_unused_input="ignore",
        )
        got = function(diagonal, _MATRIX)
        expect(np.allclose(got, np.linalg.inv(_MATRIX)), "a derivative is taken to be diagonal")


@scenario
def statements_survive_copies(api: Any) -> None:
    x, batch = pt.matrix(), pt.tensor3()
    stated = api.assume(x, upper_triangular=True, symmetric=False)
    fgraph, feature = graph_of(api, stated)
    feature.get(stated, api.UPPER_TRIANGULAR)
    for how, copy in (
        ("cloned", clone_replace(stated, {x: pt.matrix()})),
        ("pickled", pickle.loads(pickle.dumps(stated))),
        ("vectorized", vectorize_graph(stated, {x: batch})),
    ):
        _, feature = graph_of(api, copy)
        expect_state(feature, copy, api.UPPER_TRIANGULAR, "TRUE", f"a {how} statement")
        expect_state(feature, copy, api.SYMMETRIC, "FALSE", f"a {how} denial")
    loaded = pickle.loads(pickle.dumps(fgraph))
    expect(
        api.check_assumption(loaded, loaded.outputs[0], api.UPPER_TRIANGULAR), "a pickle lost it"
    )
    function = pickle.loads(pickle.dumps(compiled([x], pt.linalg.inv(stated))))
    upper = np.triu(_MATRIX)
    expect(np.allclose(function(upper), np.linalg.inv(upper)), "a pickled function is wrong")


@scenario
def clones_have_their_own_states(api: Any) -> None:
    x = pt.matrix()
    fgraph, feature = graph_of(api, output := pt.sin(-api.assume(x, diagonal=True)))
    expect_state(feature, output, api.DIAGONAL, "TRUE", "the original")
    clone = fgraph.clone()
    expect(api.check_assumption(clone, clone.outputs[0], api.DIAGONAL), "a clone lacks a fact")
    clone.replace(clone.outputs[0].owner.inputs[0].owner.inputs[0], clone.inputs[0])
    expect(not api.check_assumption(clone, clone.outputs[0], api.DIAGONAL), "a clone is stale")
    expect_state(
        feature, output, api.DIAGONAL, "TRUE", "the original, after a change to its clone,"
    )


@scenario
def replacements_are_followed(api: Any) -> None:
    x, y = pt.matrix(), pt.matrix()
    stated = api.assume(x, lower_triangular=True)
    middle = pt.sin(pt.tanh(stated))
    fgraph, feature = graph_of(api, output := -middle, y)
    expect_state(feature, output, api.LOWER_TRIANGULAR, "TRUE", "the output")
    fgraph.replace(middle, y)
    expect_state(feature, output, api.LOWER_TRIANGULAR, "UNKNOWN", "the output, on another input,")
    # `middle` comes back, as it does when a rewrite is undone, and then its own ancestor changes.
    fgraph.change_node_input(output.owner, 0, middle)
    expect_state(feature, output, api.LOWER_TRIANGULAR, "TRUE", "the output, on its old input,")
    fgraph.replace(stated, x)
    expect_state(feature, output, api.LOWER_TRIANGULAR, "UNKNOWN", "the output, with no statement,")

    offset, v = pt.constant(np.int64(0)), pt.vector()
    scale = pt.exp(v)
    fgraph, feature = graph_of(
        api, eye := pt.eye(3, 3, offset), diagonal := pt.diag(scale * pt.exp(-v))
    )
    expect_state(feature, eye, api.LOWER_TRIANGULAR, "TRUE", "eye")
    expect_state(feature, diagonal, api.POSITIVE_DEFINITE, "TRUE", "diag of a positive vector")
    fgraph.replace(offset, pt.constant(np.int64(1)))
    fgraph.replace(scale, -v)
    expect(not api.check_assumption(fgraph, eye, api.LOWER_TRIANGULAR), "eye keeps an old offset")
    expect(not api.check_assumption(fgraph, diagonal, api.POSITIVE_DEFINITE), "an old sign is kept")


@scenario
def tags_state_facts(api: Any) -> None:
    x = pt.matrix()
    for tag in ("lower_triangular", "upper_triangular", "symmetric"):
        for said in (True, False):
            setattr((tagged := x * 2).tag, tag, said)
            fgraph, _ = graph_of(api, output := -tagged)
            holds = api.check_assumption(fgraph, output, getattr(api, tag.upper()))
            expect(holds == said, f"with tag.{tag} = {said}, the fact is {holds}")
    (factor := x + 0.5).tag.lower_triangular = True
    expected = np.linalg.cholesky(_MATRIX)
    got, run = classes_run([x], pt.linalg.cholesky(factor @ factor.mT), expected - 0.5)
    expect(np.allclose(got, expected) and "Cholesky" not in run, "a tagged factor is not reused")


@scenario
def rules_are_called_as_described(api: Any) -> None:
    base, other = new_op_class(n_outputs=2), new_op_class(n_outputs=2)
    op, seen = type("Derived", (base,), {})(), []

    @api.register_assumption(api.DIAGONAL, other, base)
    def rule(key: Any, op: Any, feature: Any, fgraph: Any, node: Any, states: Any) -> Any:
        seen.append((key, op, fgraph, node, [state.name for state in states]))
        orthogonal = feature.get(node.inputs[1], api.ORTHOGONAL)
        return [states[0], api.FactState.FALSE if orthogonal.name == "TRUE" else orthogonal]

    x = pt.matrix()
    first, second = op(pt.diag(x[0]), api.assume(x, orthogonal=True))
    fgraph, feature = graph_of(api, product := first @ first.mT, second)
    expect_state(feature, product, api.LOWER_TRIANGULAR, "TRUE", "what follows from a rule")
    expect_state(feature, first, api.SYMMETRIC, "TRUE", "what a rule's fact implies")
    expect_state(feature, second, api.DIAGONAL, "FALSE", "a rule's second output")
    arguments = (api.DIAGONAL, op, fgraph, first.owner, ["TRUE", "UNKNOWN"])
    expect(seen == [arguments], f"the rule was called with {seen}")
    stated = api.assume(second, diagonal=True)
    expect_state(
        graph_of(api, stated)[1], stated, api.DIAGONAL, "CONFLICT", "a rule's denial, stated,"
    )


@scenario
def rules_count_like_any_fact(api: Any) -> None:
    op = passing_on(api, api.POSITIVE_DEFINITE, Counter())
    x, batch, inner = pt.matrix(), pt.tensor3(), pt.matrix()
    definite = api.assume(x, positive_definite=True)
    batched = Blockwise(op, signature="(m,n)->(m,n)")
    for where, matrix, value in (
        ("a rule", op(definite), _MATRIX),
        (
            "a Blockwise",
            batched(api.assume(batch, positive_definite=True)),
            np.stack([_MATRIX] * 2),
        ),
        ("an OpFromGraph", OpFromGraph([inner], [op(inner)])(definite), _MATRIX),
    ):
        expect_state(
            graph_of(api, matrix)[1], matrix, api.SYMMETRIC, "TRUE", f"the output of {where}"
        )
        got, run = classes_run([x if value.ndim == 2 else batch], pt.linalg.inv(matrix), value)
        expect(np.allclose(got, np.linalg.inv(value)), f"a wrong inverse after {where}")
        expect(not run & {"MatrixInverse", "Solve"}, f"the fact from {where} is not used")
    for output in (batched(batch), Blockwise(op, signature="(n)->(n)")(definite)):
        state = graph_of(api, output)[1].get(output, api.POSITIVE_DEFINITE).name
        expect(state == "UNKNOWN", f"a Blockwise of a rule that knows nothing is {state}")


@scenario
def inference_is_lazy_and_kept(api: Any) -> None:
    calls = Counter[Any]()
    op, x, y = passing_on(api, api.SYMMETRIC, calls), pt.matrix(), pt.matrix()
    first = op(api.assume(x, symmetric=True))
    second = op(middle := pt.sin(first))
    last, aside = op(second), op(side := pt.cos(y))
    fgraph, feature = graph_of(api, last, aside)

    def expect_calls(when: str, *counts: int) -> None:
        got = tuple(calls[var.owner] for var in (first, second, last, aside))
        expect(got == counts, f"{when}, the rules of four nodes have run {got} times, not {counts}")

    expect_calls("before any query", 0, 0, 0, 0)
    for key in (api.SYMMETRIC, api.SYMMETRIC, api.DIAGONAL):
        feature.get(second, key)
    expect_calls("after queries of the second", 1, 1, 0, 0)
    feature.get(aside, api.SYMMETRIC)
    fgraph.replace(side, pt.tanh(y))
    expect_calls("after a replacement", 1, 1, 0, 1)
    expect_state(feature, last, api.SYMMETRIC, "TRUE", "the last")
    expect_calls("after a replacement aside", 1, 1, 1, 1)
    fgraph.replace(middle, first * y)
    expect_state(feature, last, api.SYMMETRIC, "UNKNOWN", "the last, after a replacement,")
    expect_calls("after a replacement between the first two", 1, 2, 2, 1)


@scenario
def deep_graphs_compile(api: Any) -> None:
    x = pt.matrix()
    matrix = api.assume(x, lower_triangular=True)
    for _ in range(600):
        matrix = api.assume((-matrix).mT.mT, orthogonal=False)
    lower = np.tril(_MATRIX)
    got, run = classes_run([x], pt.linalg.det(matrix), lower)
    expect(np.allclose(got, np.linalg.det(lower)) and "Det" not in run, "a deep fact is not used")


@scenario
def matrices_with_no_facts_are_treated_as_before(api: Any) -> None:
    x, y = pt.matrix(shape=(2, 2)), pt.matrix()
    for output, classes in ((x @ y, {"Dot", "Dot22"}), (pt.linalg.solve(x, y), {"Solve"})):
        _, run = classes_run([x, y], output, _MATRIX, _MATRIX)
        expect(run & classes, f"{output.owner.op} of general matrices runs only {sorted(run)}")


@scenario
def shared_variables_have_no_facts_of_their_value(api: Any) -> None:
    shared = pytensor.shared(np.eye(2))
    function = compiled([], pt.linalg.inv(shared))
    shared.set_value(_MATRIX)
    expect(np.allclose(function(), np.linalg.inv(_MATRIX)), "a shared value is taken as constant")


@scenario
def compiling_leaves_the_graph_as_it_was(api: Any) -> None:
    inner, x = pt.matrix(), pt.matrix()
    op = OpFromGraph([inner], [pt.linalg.inv(inner), api.assume(inner, symmetric=True)])
    steps = pytensor.scan(pt.linalg.inv, non_sequences=[x], n_steps=2, return_updates=False)
    diagonal = api.assume(x, diagonal=True)
    for output in (op(diagonal)[0], clone_replace(steps, {x: diagonal})):
        compiled([x], output)(np.eye(2))
    for output in (op(x)[0], steps[-1]):
        got = compiled([x], output)(_MATRIX)
        expect(np.allclose(got, np.linalg.inv(_MATRIX)), "an inner graph keeps another's facts")
    stated = op(x)[1]
    expect_state(graph_of(api, stated)[1], stated, api.SYMMETRIC, "TRUE", "an inner statement")
