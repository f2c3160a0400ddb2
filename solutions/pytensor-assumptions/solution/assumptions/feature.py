"""Keeps the facts of a `FunctionGraph` right while it is rewritten."""

from pytensor.assumptions.facts import AssumptionKey
from pytensor.assumptions.inference import Inference
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.features import Feature
from pytensor.graph.fg import FunctionGraph


class AssumptionFeature(Inference, Feature):
    """Answers ``get(var, key)`` for the variables of the graph that it is attached to."""

    def on_attach(self, fgraph: FunctionGraph) -> None:
        self.fgraph = fgraph

    def on_detach(self, fgraph: FunctionGraph) -> None:
        Inference.__init__(self, self.if_finite)

    def on_change_input(
        self,
        fgraph: FunctionGraph,
        node: Apply,
        i: int,
        var: Variable,
        new_var: Variable,
        reason: object = None,
    ) -> None:
        self.forget(node, var)

    def clone(self) -> "AssumptionFeature":
        return type(self)(self.if_finite)

    def __reduce__(self) -> tuple[type, tuple[bool], dict[str, object]]:
        return type(self), (self.if_finite,), {"fgraph": self.fgraph}


def feature_of(fgraph: FunctionGraph) -> AssumptionFeature:
    """The graph's newest `AssumptionFeature`, which is attached now if it has none."""
    for feature in reversed(fgraph._features):
        if isinstance(feature, AssumptionFeature):
            return feature
    fgraph.attach_feature(feature := AssumptionFeature())
    return feature


def check_assumption(fgraph: FunctionGraph | None, var: Variable, key: AssumptionKey) -> bool:
    """Whether `var` is known to have the fact `key`. With no graph, no answer is kept.

    Raises `ConflictingAssumptionsError` if it is also known to lack it.
    """
    return (Inference() if fgraph is None else feature_of(fgraph)).check(var, key)
