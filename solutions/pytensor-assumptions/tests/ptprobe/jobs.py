"""The two things that are asked of a graph: its facts, and its values when compiled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytensor
from pytensor.compile.mode import Mode
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.rewriting.utils import rewrite_graph

from ptprobe.program import Program
from ptprobe.recorder import recorded
from ptprobe.tensors import Tensors

FACTS = (
    "diagonal",
    "lower_triangular",
    "upper_triangular",
    "symmetric",
    "positive_definite",
    "orthogonal",
)
_STAGES = ("canonicalize", "stabilize", "specialize")


@dataclass(frozen=True)
class FactsJob:
    program: Program

    def answer(self, assume: Callable[..., Any]) -> dict[str, Any]:
        import pytensor.assumptions as assumptions

        program = self.program
        values = Tensors(assume).build(program)
        inputs = [values[given.name] for given in program.inputs]
        fgraph = FunctionGraph(inputs, list(values.values()), clone=False)
        fgraph.attach_feature(feature := assumptions.AssumptionFeature())

        def states() -> dict[str, list[str]]:
            # The last first, so that nothing that it rests on has been asked about yet.
            return {
                name: [feature.get(var, getattr(assumptions, fact.upper())).name for fact in FACTS]
                for name, var in reversed(list(zip(values, fgraph.outputs, strict=True)))
            }

        answer = {"states": states()}
        if program.replacement:
            fgraph.replace(*(values[name] for name in program.replacement))
            answer["states_after"] = states()
        return answer


@dataclass(frozen=True)
class ValuesJob:
    """With gradients, each draw ends in a weight for every entry of each output."""

    program: Program
    draws: Sequence[Sequence[Any]]
    mode: str  # NUMBA, rewrite_graph, or the optimizer of the Python linker.

    def answer(self, assume: Callable[..., Any]) -> dict[str, Any]:
        inputs, outputs = self._graph(Tensors(assume).build(self.program))
        optimizer = None if self.mode in ("None", "rewrite_graph") else self.mode
        mode = "NUMBA" if self.mode == "NUMBA" else Mode(linker="py", optimizer=optimizer)
        with recorded() as recording:
            if self.mode == "rewrite_graph":
                outputs = list(rewrite_graph(outputs, include=_STAGES))
            function = pytensor.function(inputs, outputs, mode=mode, on_unused_input="ignore")
            if self.mode != "NUMBA":  # Whose own rewrites make classes as they go.
                for node in function.maker.fgraph.apply_nodes:
                    recording.note_classes(node.op)
            results = []
            for draw in self.draws:
                arrays = [np.array(x, var.dtype) for x, var in zip(draw, inputs, strict=True)]
                recording.matrices, recording.is_running = {}, True
                results.append([_encode(result) for result in function(*arrays)])
                recording.is_running = False
        return {
            "results": results,
            "classes": sorted(recording.classes),
            "failed_rewrites": sorted(recording.failed_rewrites),
            "largest_array": recording.largest_array,
            "calls": sorted(recording.calls),
            "matrices": recording.matrices,  # Of the last draw, when the inner graphs are compiled.
        }

    def _graph(self, values: Mapping[str, Any]) -> tuple[list[Any], list[Any]]:
        inputs = [values[given.name] for given in self.program.inputs]
        outputs = [values[name] for name in self.program.outputs]
        if not self.program.differentiated:
            return inputs, outputs
        weights = [output.type() for output in outputs]
        cost = sum((w * output).sum() for w, output in zip(weights, outputs, strict=True))
        wrt = [values[name] for name in self.program.differentiated]
        return inputs + weights, outputs + pytensor.grad(cost, wrt, disconnected_inputs="ignore")


def _encode(result: Any) -> list[Any]:
    array = np.asarray(result, complex)
    return [array.shape, array.real.ravel().tolist(), array.imag.ravel().tolist()]
