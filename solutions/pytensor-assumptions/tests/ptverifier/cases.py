"""A graph with its draws, their true values, and what the instruction demands of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from ptprobe.jobs import FactsJob, ValuesJob
from ptprobe.program import Name, Program, Step
from ptverifier.contract import Contract
from ptverifier.draws import draw_inputs
from ptverifier.language import Graph
from ptverifier.properties import Array
from ptverifier.required import Term
from ptverifier.truth import Truth, Value

_ADVERSARIAL_DRAWS = 7
_VALUE_DRAWS = 4
# The error that each operation may make, and the error that is then allowed in a result. Even in
# float64, PyTensor's Python linker computes some fused operations in single precision.
_NOISE_AND_TOLERANCE = {"float64": (6e-8, 1e-4), "float32": (1e-6, 3e-3)}
_STEP = 1e-4
GRADIENT_TOLERANCE = 1e-4


class UnusableError(Exception):
    """No draw meets the instruction's premises, so nothing can be asked of the compiled graph."""


@dataclass(frozen=True)
class Evaluation:
    draw: Mapping[str, Array]
    values: Mapping[str, Value]


@dataclass(frozen=True)
class Stage:
    """A graph before or after its replacement."""

    terms: Mapping[str, Term]
    evaluations: Sequence[Evaluation]


@dataclass(frozen=True)
class FactsCase:
    name: str
    graph: Graph
    stages: Mapping[str, Stage]

    @property
    def job(self) -> FactsJob:
        return FactsJob(self.graph.program)


def facts_case(name: str, graph: Graph, rng: Generator) -> FactsCase:
    draws = [draw_inputs(graph, rng, adversarial=n > 0) for n in range(1 + _ADVERSARIAL_DRAWS)]
    programs = {"states": graph.program}
    if graph.program.replacement:
        programs["states_after"] = _replaced(graph.program, *graph.program.replacement)
    stages = {
        key: Stage(
            Contract().evaluate(program),
            [Evaluation(draw, Truth().evaluate(program, draw)) for draw in draws],
        )
        for key, program in programs.items()
    }
    if graph.program.replacement:
        old, new = (stages["states"].terms[name].var for name in graph.program.replacement)
        if old.type != new.type:
            raise UnusableError("`replace` takes two values of one type")
    return FactsCase(name, graph, stages)


def _replaced(program: Program, old: str, new: str) -> Program:
    """`program`, with `new` for `old` from the step that gave `old`."""
    defined = {given.name for given in program.inputs}
    for index, step in enumerate(program.steps):
        if step.names == (old,) and new in defined:
            steps = (*program.steps[:index], Step((old,), Name(new), step.line))
            return replace(program, steps=steps + program.steps[index + 1 :])
        defined |= set(step.names)
    raise UnusableError("in `replace(old, new)`, compute `old` on a line of its own, after `new`")


@dataclass(frozen=True)
class Slope:
    """The derivative of the weighted outputs, when one input moves in `direction`."""

    direction: Array
    value: float
    scale: float


@dataclass(frozen=True)
class Expectation:
    """Of one call. An entry is None where rounding or a free choice decides the answer."""

    draw: Mapping[str, Array]
    weights: Sequence[Array]
    outputs: Sequence[Value | None]
    slopes: Sequence[Slope | None]


@dataclass(frozen=True)
class ValuesCase:
    name: str
    graph: Graph
    mode: str
    terms: Mapping[str, Term]
    expectations: Sequence[Expectation]
    tolerance: float
    is_excusable: bool = True

    @cached_property
    def job(self) -> ValuesJob:
        draws = [[*e.draw.values(), *e.weights] for e in self.expectations]
        return ValuesJob(self.graph.program, draws, self.mode)


def values_case(name: str, graph: Graph, rng: Generator, mode: str = "fast_run") -> ValuesCase:
    program = graph.program
    terms = Contract().evaluate(program)
    noise, tolerance = _NOISE_AND_TOLERANCE["float32" if graph.has_float32 else "float64"]
    expectations: list[Expectation] = []
    is_consistent = False
    for number in range(2 + _ADVERSARIAL_DRAWS):
        draw, truth = draw_inputs(graph, rng, adversarial=number > 1), Truth()
        values = truth.evaluate(program, draw)
        outputs = [values[name] for name in program.outputs]
        if not all(output.counts and np.isfinite(output.array).all() for output in outputs):
            continue
        is_consistent |= truth.all_stated
        noisy = Truth(noise, rng).evaluate(program, draw)
        steady = [
            output if _is_steady(output, noisy[name], tolerance) else None
            for name, output in zip(program.outputs, outputs, strict=True)
        ]
        if not all(np.isfinite(noisy[name].array).all() for name in program.outputs):
            continue
        weights, slopes = [], []
        if program.differentiated:
            if expectations and number > 1:  # Adversarial draws sit on kinks and poles.
                break
            weights = [rng.uniform(-1, 1, output.array.shape) for output in outputs]
            is_smooth = None not in steady and number <= 1
            slopes = [
                _slope(program, draw, weights, name, rng) if is_smooth else None
                for name in program.differentiated
            ]
        expectations.append(Expectation(draw, weights, steady, slopes))
    if not (expectations and is_consistent):
        raise UnusableError(
            "on no draw were its outputs finite, well conditioned, and true to its statements. "
            "Give `has=` to each `tensor` that `assume` speaks of"
        )
    # The last draws are the adversarial ones.
    kept = expectations[:1] + expectations[1:][1 - _VALUE_DRAWS :]
    return ValuesCase(name, graph, mode, terms, kept, tolerance)


def _is_steady(exact: Value, noisy: Value, tolerance: float) -> bool:
    if exact.eigen_of:
        return (
            exact.eigen_of.unique
            and noisy.eigen_of is not None
            and _is_steady(exact.eigen_of, noisy.eigen_of, tolerance)
        )
    return exact.unique and relative_error(noisy.array, exact.array) <= tolerance / 20


def relative_error(got: Array, expected: Array) -> float:
    scale = max(1.0, float(np.abs(expected * 1.0).max(initial=0)))
    error = float(np.abs(got * 1.0 - expected * 1.0).max(initial=0)) / scale
    return error if np.isfinite(error) else np.inf


def _slope(
    program: Program, draw: Mapping[str, Array], weights: Sequence[Array], name: str, rng: Generator
) -> Slope | None:
    """By central differences, in a direction that has none of the input's structure."""
    direction = rng.uniform(-1, 1, draw[name].shape)

    def cost(step: float) -> float:
        values = Truth(noise=0).evaluate(program, {**draw, name: draw[name] + step * direction})
        outputs = (values[output].array for output in program.outputs)
        return float(sum((w * output).sum() for w, output in zip(weights, outputs, strict=True)))

    costs = [cost(multiple * _STEP) for multiple in (-2, -1, 0, 1, 2)]
    wide, narrow = (costs[4] - costs[0]) / (4 * _STEP), (costs[3] - costs[1]) / (2 * _STEP)
    scale = max(1.0, abs(narrow), abs(costs[2]))
    # At a kink, the second difference halves with the step. Elsewhere it falls to a quarter.
    kink = (costs[4] + costs[0] - 4 * (costs[3] + costs[1]) + 6 * costs[2]) / _STEP
    if not abs(wide - narrow) + abs(kink) <= GRADIENT_TOLERANCE * scale / 10:
        return None
    return Slope(direction, narrow + (narrow - wide) / 3, scale)
