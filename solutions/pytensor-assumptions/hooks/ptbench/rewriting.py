"""The graphs whose rewriting is timed."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt

STEPS = (25, 200)


def _network(layer: Any) -> list[Any]:
    weights = [pt.matrix() for _ in range(12)]
    for weight in weights:
        layer = pt.tanh(layer @ weight + pt.vector())
    cost = (layer**2).mean()
    return [cost, *pytensor.grad(cost, weights)]


def _regression() -> list[Any]:
    coefficients = [pt.vector() for _ in range(10)]
    design = pt.constant(np.random.default_rng(0).normal(size=(20_000, 100)))
    mean = design @ coefficients[0]
    mean += sum(pt.exp(pt.scalar()) * beta[pt.lvector()] for beta in coefficients[1:])
    cost = (pt.vector() * mean - pt.softplus(mean)).sum()
    return [cost, *pytensor.grad(cost, coefficients)]


def _general_solves() -> list[Any]:
    matrices, x = [pt.matrix() for _ in range(5)], pt.vector()
    for matrix in matrices:
        x = pt.linalg.solve(matrix, pt.sin(x)) * pt.linalg.slogdet(matrix)[1]
    cost = x.sum()
    return [cost, *pytensor.grad(cost, matrices)]


def _recurrence() -> list[Any]:
    weights = [pt.matrix(), pt.matrix()]
    states = pytensor.scan(
        lambda x, h, u, w: pt.tanh(u @ x + w @ h),
        sequences=[pt.matrix()],
        outputs_info=[pt.vector()],
        non_sequences=weights,
        return_updates=False,
    )
    cost = states[-1].sum()
    return [cost, *pytensor.grad(cost, weights)]


WITHOUT_FACTS: dict[str, Callable[[], list[Any]]] = {
    "a network": lambda: _network(pt.matrix()),
    # A constant may have facts, so inference runs on the whole of this one.
    "a network on constant data": lambda: _network(pt.constant(np.arange(12.0).reshape(3, 4))),
    "a regression": _regression,
    "general solves": _general_solves,
    "a scan": _recurrence,
}


def filter_steps(assume: Callable[..., Any], steps: int) -> list[Any]:
    """An unrolled information filter, in which every step's facts rest on all the earlier ones."""
    covariance, x = assume(pt.matrix(), positive_definite=True), pt.vector()
    for _ in range(steps):
        design = pt.matrix()
        precision = pt.linalg.inv(covariance) + design.mT @ design
        x = pt.linalg.solve(precision, x)
        covariance = pt.linalg.inv(precision) + pt.diag(pt.exp(pt.vector()))
    return [covariance, x]
