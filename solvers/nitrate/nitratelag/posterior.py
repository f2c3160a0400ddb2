"""The most probable unknowns by Gauss-Newton, and Laplace's approximation around them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nitratelag.evidence import Evidence
from nitratelag.model import Model, Simulation
from nitratesite.forecasts import Array

_NUDGE = 0.02
_MAX_ITERATIONS = 15
_STEP_LENGTHS = np.array([0, 0.1, 0.25, 0.5, 0.75, 1])
_LONGEST_STEP_SD = 1.5
_REWEIGHTINGS = 3
# Smaller batches stay in the processor's cache.
_BATCH = 24


@dataclass(frozen=True)
class Posterior:
    """In standard normal values of the prior. The rest is by measurement, at the mode."""

    mode: Array
    covariance: Array
    residuals: Array
    sensitivities: Array
    inflation: Array


def fit(model: Model, evidence: Evidence) -> Posterior:
    """Leaves the model's aquifer linearised near the mode."""
    rough = _descend(model, evidence, np.zeros(model.prior.size), np.ones(len(evidence.logs)), 2)
    model.linearise_aquifer(rough.mode)
    return _descend(model, evidence, rough.mode, rough.inflation, 0.1)


def _descend(
    model: Model, evidence: Evidence, mode: Array, inflation: Array, least_gain: float
) -> Posterior:
    """Until a step lowers chi-squared by less than `least_gain`."""

    def predicted(normals: Array) -> Array:
        return evidence.predicted(Simulation(model, normals))

    for _ in range(_MAX_ITERATIONS):
        logs, sensitivities = linearised(predicted, mode)
        observed = evidence.completed(logs)
        whitener = evidence.whitener(inflation)
        for _ in range(_REWEIGHTINGS):
            whitened = whitener @ sensitivities
            precision = np.eye(len(mode)) + whitened.T @ whitened
            step = np.linalg.solve(precision, whitened.T @ (whitener @ (observed - logs)) - mode)
            left = whitener @ (observed - logs) - whitened @ step
            inflation = evidence.inflation(whitener.T @ left, inflation)
            whitener = evidence.whitener(inflation)
        step /= max(1, np.abs(step).max() / _LONGEST_STEP_SD)
        trials = mode + _STEP_LENGTHS[:, None] * step
        residuals = observed - predicted(trials)
        costs = ((whitener @ residuals.T) ** 2).sum(axis=0) + (trials**2).sum(axis=1)
        mode = trials[best := costs.argmin()]
        if costs[0] - costs[best] < least_gain:
            break
    return Posterior(mode, np.linalg.inv(precision), residuals[best], sensitivities, inflation)


def linearised(function: Callable[[Array], Array], normals: Array) -> tuple[Array, Array]:
    """The value of a batched function, and its derivatives along a last axis."""
    points = normals + _NUDGE * np.eye(len(normals) + 1, len(normals), k=-1)
    values = np.concatenate(
        [function(points[n : n + _BATCH]) for n in range(0, len(points), _BATCH)]
    )
    return values[0], np.moveaxis(values[1:] - values[0], 0, -1) / _NUDGE
