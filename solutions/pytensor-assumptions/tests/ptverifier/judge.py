"""Holds a submission's answer against a case."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from ptprobe.jobs import FACTS
from ptverifier.cases import (
    GRADIENT_TOLERANCE,
    Expectation,
    FactsCase,
    Stage,
    ValuesCase,
    relative_error,
)
from ptverifier.costs import COST_OF_CLASS, Cost
from ptverifier.pristine import class_names, is_rewrite_elsewhere
from ptverifier.properties import Array

_STATES = ("UNKNOWN", "TRUE", "FALSE", "CONFLICT")


@dataclass(frozen=True)
class Problem:
    check: str
    what: str
    draw: Mapping[str, Array] | None = None
    expected: Any = None


def problems_of(case: FactsCase | ValuesCase, answer: Mapping[str, Any]) -> list[Problem]:
    check = "required-facts" if isinstance(case, FactsCase) else "values"
    if "error" in answer:
        draw = case.expectations[0].draw if isinstance(case, ValuesCase) else None
        return [Problem(check, str(answer["error"]), draw)]
    try:
        if isinstance(case, ValuesCase):
            return [*_of_values(case, answer), *_of_calls(case, answer)]
        return [
            problem
            for key, stage in case.stages.items()
            for problem in _of_states(stage, answer[key], is_after=key == "states_after")
        ]
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        return [Problem(check, f"the answer is malformed: {error!r}")]


def claims(stage: Stage, states: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str, str]]:
    for name in stage.terms:
        for fact, state in zip(FACTS, states[name], strict=True):
            yield name, fact, _STATES[_STATES.index(state)]


def refutation(stage: Stage, name: str, fact: str, state: str) -> Problem | None:
    if state == "UNKNOWN":
        return None
    for evaluation in stage.evaluations:
        value = evaluation.values[name]
        holds = value.verdict(fact) if value.counts else None
        if holds is not None and state != str(holds).upper():
            what = f"`{name}` is {state} for {fact}, but here it {'has' if holds else 'lacks'} it"
            return Problem("sound-facts", what, evaluation.draw, value.array)
    return None


def _of_states(
    stage: Stage, states: Mapping[str, Sequence[str]], is_after: bool
) -> Iterator[Problem]:
    for name, fact, state in claims(stage, states):
        term, problem = stage.terms[name], refutation(stage, name, fact, state)
        demanded = "TRUE" if fact in term.has else "FALSE" if fact in term.lacks else state
        is_possible = any(evaluation.values[name].counts for evaluation in stage.evaluations)
        if problem is None and is_possible and state != demanded:
            problem = Problem("required-facts", f"`{name}` is {state} for {fact}, not {demanded}")
        if problem and is_after:
            what = f"after the replacement, {problem.what}"
            problem = Problem("fresh-facts", what, problem.draw, problem.expected)
        if problem:
            yield problem


def _decode(encoded: Any) -> Array:
    shape, real, imaginary = encoded
    array = np.array(real, float).astype(complex)
    array.imag = np.array(imaginary, float)
    return array.reshape(shape)


def _of_values(case: ValuesCase, answer: Mapping[str, Any]) -> Iterator[Problem]:
    program = case.graph.program
    for expectation, encoded in zip(case.expectations, answer["results"], strict=True):
        results = [_decode(result) for result in encoded]
        outputs, gradients = results[: len(program.outputs)], results[len(program.outputs) :]
        yield from _of_outputs(case, expectation, outputs)
        for name, slope, gradient in zip(
            program.differentiated, expectation.slopes, gradients, strict=True
        ):
            if slope is None:
                continue
            fits = gradient.shape == slope.direction.shape
            got = (gradient * slope.direction).sum().real if fits else np.nan
            if not abs(got - slope.value) <= GRADIENT_TOLERANCE * slope.scale:
                what = (
                    f"the gradient for `{name}` gives a slope of {got:.8g}, not {slope.value:.8g}"
                )
                expected = {"weights": expectation.weights, "direction": slope.direction}
                yield Problem("gradients", what, expectation.draw, expected)


def _of_outputs(
    case: ValuesCase, expectation: Expectation, results: Sequence[Array]
) -> Iterator[Problem]:
    eigenvalues = {}
    for name, value, got in zip(
        case.graph.program.outputs, expectation.outputs, results, strict=True
    ):
        if value is None:
            continue
        if got.shape != value.array.shape:
            what = f"`{name}` has the shape {got.shape}, not {value.array.shape}"
            yield Problem("values", what, expectation.draw, value.array)
            continue
        if value.eigen_of is None:
            error = relative_error(got, value.array)
        elif got.ndim < value.eigen_of.array.ndim:
            eigenvalues[value.eigen_of] = got
            is_symmetric = value.eigen_of.verdict("symmetric") and not np.iscomplexobj(
                value.eigen_of.array
            )
            # The eigenvalues of other matrices may be defective, and rounding then moves them far.
            error = _spectrum_error(got, value.array) if is_symmetric else 0.0
        else:
            error = _eigenvector_error(value.eigen_of.array, eigenvalues.get(value.eigen_of), got)
        if not error <= case.tolerance:
            yield Problem(
                "values", f"`{name}` is off by {error:.3g}", expectation.draw, value.array
            )


def _spectrum_error(got: Array, expected: Array) -> float:
    if not np.isfinite(got).all():
        return np.inf
    paired = np.empty_like(got)
    for index in np.ndindex(got.shape[:-1]):
        _, order = linear_sum_assignment(np.abs(expected[index][:, None] - got[index]))
        paired[index] = got[index][order]
    return relative_error(paired, expected)


def _eigenvector_error(matrix: Array, values: Array | None, vectors: Array) -> float:
    with np.errstate(all="ignore"):
        vectors = vectors / np.linalg.norm(vectors, axis=-2, keepdims=True)
    if not np.isfinite(vectors).all():
        return np.inf
    is_diagonal = not (matrix * (1 - np.eye(matrix.shape[-1]))).any()
    if is_diagonal and np.linalg.svd(vectors, compute_uv=False).min() < 1e-6:
        return np.inf
    image = matrix @ vectors
    if values is None:
        values = (vectors.conj() * image).sum(axis=-2)
    return relative_error(vectors * values[..., None, :], image)


def _of_calls(case: ValuesCase, answer: Mapping[str, Any]) -> Iterator[Problem]:
    if new := sorted(set(answer["classes"]) - class_names()):
        yield Problem("op-classes", f"the compiled graph holds {', '.join(new)}")
    if failed := [name for name in answer["failed_rewrites"] if not is_rewrite_elsewhere(name)]:
        yield Problem("rewrite-failures", f"PyTensor logs a failure of {', '.join(failed)}")
    if case.mode != "fast_run":
        return

    program, limits = case.graph.program, case.graph.limits
    terms = [case.terms[name] for name in program.outputs]
    allowed = max(term.cost for term in terms)
    if program.differentiated:
        allowed = max(allowed, *(term.gradient_cost for term in terms))
    for name, order in answer["calls"]:
        cost = COST_OF_CLASS.get(name, Cost.NOTHING)
        if cost > allowed:
            yield Problem("costs", f"it runs {name}, where the most allowed is: {Cost(allowed)}")
        elif cost > Cost.PRODUCTS and limits.order is not None and order > limits.order:
            yield Problem(
                "part-orders",
                f"it runs {name} at order {order}, and no part is over {limits.order}",
            )
    if limits.entries is not None and (largest := answer["largest_array"]) > limits.entries:
        yield Problem(
            "never-built", f"it has an array of {largest} entries, and may have {limits.entries}"
        )
    factored = sum(
        n for name, n in answer["matrices"].items() if COST_OF_CLASS.get(name) is Cost.CHOLESKY
    )
    if limits.factorisations is not None and factored > limits.factorisations:
        yield Problem("factor-once", f"it factors {factored} matrices, not {limits.factorisations}")
