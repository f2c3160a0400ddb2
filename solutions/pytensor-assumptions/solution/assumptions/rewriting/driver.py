"""The one pass that uses the facts, and removes the markers that state them.

It comes before canonicalisation, which a marker would block and which takes apart the forms that
facts are read from. It walks from the outputs to the inputs. So when it comes to a node, the node's
ancestors are as the user wrote them, and no fact has to be inferred twice.
"""

from copy import copy

from pytensor.assumptions.facts import KEYS
from pytensor.assumptions.feature import AssumptionFeature
from pytensor.assumptions.inference import Call
from pytensor.assumptions.knowledge import is_matrix
from pytensor.assumptions.marker import Marker, SpecifyAssumptions, assume
from pytensor.assumptions.rewriting.sources import has_source_of_facts, stated_by_tags
from pytensor.assumptions.rules.inner import core_call, step_invariants
from pytensor.compile.builders import OpFromGraph
from pytensor.compile.mode import optdb
from pytensor.graph.basic import Apply
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.op import Op
from pytensor.graph.rewriting.basic import (
    NodeProcessingGraphRewriter,
    NodeRewriter,
    SequentialNodeRewriter,
    graph_rewriter,
)
from pytensor.graph.rewriting.db import LocalGroupDB
from pytensor.scan.op import Scan
from pytensor.tensor.blockwise import Blockwise


def _holder(op: Op) -> OpFromGraph | Scan | None:
    """The `Op` with an inner graph that `op` is, or vectorises."""
    core = op.core_op if isinstance(op, Blockwise) else op
    return core if isinstance(core, OpFromGraph | Scan) else None


class UseAssumptions(NodeProcessingGraphRewriter):
    def __init__(self, rewrites: SequentialNodeRewriter) -> None:
        super().__init__(rewrites, ignore_newtrees=False, failure_callback=self.warn_inplace)

    def apply(self, fgraph: FunctionGraph) -> None:
        if has_source_of_facts(fgraph):
            self._rewrite(fgraph, AssumptionFeature(if_finite=True))

    def _rewrite(self, fgraph: FunctionGraph, feature: AssumptionFeature) -> bool:
        nodes = [node for node in fgraph.toposort() if self._concerns(node.op)]
        if not nodes:
            return False
        fgraph.attach_feature(feature)
        try:
            for node in nodes:
                if isinstance(node.op, SpecifyAssumptions):
                    for key in KEYS:
                        feature.check(node.outputs[0], key)
            changed = self._walk(fgraph, feature, nodes)
            # Last, since a rewrite may have made markers, or brought back one that was unused.
            markers = [node for node in fgraph.apply_nodes if isinstance(node.op, Marker)]
            for node in markers:
                fgraph.replace(node.outputs[0], node.inputs[0], reason="assumptions")
            return changed or bool(markers)
        finally:
            fgraph.remove_feature(feature)

    def _walk(
        self, fgraph: FunctionGraph, feature: AssumptionFeature, pending: list[Apply]
    ) -> bool:
        def visit_next(node: Apply) -> None:
            if not _holder(node.op) and self._concerns(node.op):
                pending.append(node)

        changed, updater = False, self.attach_updater(fgraph, visit_next, None)
        try:
            while pending:
                if (node := pending.pop()) in fgraph.apply_nodes:
                    changed |= self._rewrite_node(fgraph, feature, node)
        finally:
            self.detach_updater(fgraph, updater)
        return changed

    def _concerns(self, op: Op) -> bool:
        if holder := _holder(op):
            return any(self._concerns(node.op) for node in holder.fgraph.apply_nodes)
        return isinstance(op, Marker) or bool(self.node_rewriter.tracker.get_trackers(op))

    def _rewrite_node(self, fgraph: FunctionGraph, feature: AssumptionFeature, node: Apply) -> bool:
        if not _holder(node.op):
            return bool(self.process_node(fgraph, node))
        new_op = self._specialize(node.op, feature.call(node))
        if new_op is None:
            return False
        new_node = Apply(new_op, node.inputs, [output.clone() for output in node.outputs])
        fgraph.replace_all(zip(node.outputs, new_node.outputs, strict=True), reason="assumptions")
        return True

    def _specialize(self, op: Op, call: Call) -> Op | None:
        """A copy of `op` for these inputs alone. Other nodes may share `op`, and not the facts."""
        if isinstance(op, Blockwise):
            core = self._specialize(op.core_op, core_call(op, call))
            return core and Blockwise(core, signature=op.signature, name=op.name)

        given = step_invariants(op, call)[0] if isinstance(op, Scan) else call.inputs
        inner, _ = op.fgraph.clone_get_equiv(check_integrity=False, attach_feature=False)
        if not self._rewrite(inner, call.inference.enter(AssumptionFeature(), inner.inputs, given)):
            return None
        new_op = copy(op)
        new_op.fgraph, new_op._frozen_fgraph, new_op._fn = inner, inner.freeze(), None
        return new_op


class _StructuredDB(LocalGroupDB):
    def query(self, *tags: object, **kwtags: object) -> UseAssumptions:
        return UseAssumptions(super().query(*tags, **kwtags))


@graph_rewriter
def tags_to_statements(fgraph: FunctionGraph) -> None:
    """A merge keeps one of two equal variables, which may be the one with no tag."""
    for var in [var for var in fgraph.variables if var.owner and is_matrix(var)]:
        if said := stated_by_tags(var):
            fgraph.replace(var, assume(var, **said), reason="tags_to_statements")


optdb.register("tags_to_statements", tags_to_statements, "fast_run", position=-0.005)

_rewrites = _StructuredDB()
# After the first merge, and before `Scan`'s rewrites, which move a factorisation out of its loop.
optdb.register(
    "assumptions", _rewrites, "fast_run", "fast_compile", "minimum_compile", position=0.02
)


def register_structured(rewriter: NodeRewriter) -> NodeRewriter:
    """Register a node rewriter that runs in ``fast_run``, while `assume` is still in the graph.

    The first to match a node wins. The nodes that it makes are rewritten next, so it must not make
    one that it matches in the same way.
    """
    _rewrites.register(
        rewriter.__name__, rewriter, "fast_run", "shape_unsafe", use_db_name_as_tag=False
    )
    return rewriter
