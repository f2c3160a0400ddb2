"""Search for the peer's cheapest settings that reach a tolerance. The search is not charged."""

import functools
from collections.abc import Callable
from dataclasses import replace

from chbench.peer import PeerRun, Settings
from chharness.question import Question

Move = Callable[[Settings], Settings]
MAX_REFINEMENTS = 12


def tune(question: Question, run: Callable[[Settings], PeerRun], tolerance: float) -> PeerRun:
    """Refine until the tolerance is met, then keep every change that meets it for less.

    The result misses the tolerance if refining never got there.
    """
    run = functools.cache(run)
    best = run(_first_guess(question))
    for _ in range(MAX_REFINEMENTS):
        if best.error <= tolerance:
            break
        best = _refine(best, run)
    for move in _SAVINGS if best.error <= tolerance else ():
        while (trial := run(move(best.settings))).error <= tolerance and _cheaper(trial, best):
            best = trial
    return best


def _cheaper(trial: PeerRun, best: PeerRun) -> bool:
    """Counts decide where they can, since timings are noisy."""
    if trial.settings.degree != best.settings.degree:
        return trial.cpu_s < best.cpu_s
    return trial.unknowns * trial.settings.steps < best.unknowns * best.settings.steps


def _first_guess(question: Question) -> Settings:
    instance = question.instance
    slopes = [3 * c * c - 1 for c in question.truth]
    return Settings(
        degree=8,
        spacing=0.36 * instance.epsilon / instance.outer_radius,
        curvature=1.5,
        order=4,
        steps=min(240, 30 + int(5 * instance.duration)),
        # Extrapolated BDF bears a stabiliser above 3 c^2 - 1 three times as well as one below.
        stabiliser=0.75 * max(slopes) + 0.25 * min(slopes),
    )


def _refine(best: PeerRun, run: Callable[[Settings], PeerRun]) -> PeerRun:
    if best.error > 1e-2:  # unstable
        return run(_steps(1.6)(best.settings))
    trials = []
    for move in (_steps(1.35), _spacing(0.87), _curvature(1.5)):
        trials.append(run(move(best.settings)))
        if trials[-1].error < best.error / 1.5:
            break
    return min(trials, key=lambda trial: trial.error)


def _steps(factor: float) -> Move:
    return lambda s: replace(s, steps=max(2 * s.order, round(s.steps * factor)))


def _spacing(factor: float) -> Move:
    return lambda s: replace(s, spacing=min(0.25, s.spacing * factor))


def _curvature(factor: float) -> Move:
    return lambda s: replace(s, curvature=max(0.5, s.curvature * factor))


def _stabiliser(change: float) -> Move:
    return lambda s: _steps(0.85)(replace(s, stabiliser=s.stabiliser + change))


def _higher_order(s: Settings) -> Settings:
    return _steps(0.75)(replace(s, order=min(6, s.order + 1)))


def _degree(change: int, spacing_factor: float) -> Move:
    return lambda s: _spacing(spacing_factor)(replace(s, degree=max(4, s.degree + change)))


# Long strides first, since every later trial is cheaper for them.
_SAVINGS = (
    *(_spacing(1.4), _steps(0.7), _higher_order, _stabiliser(-0.2), _stabiliser(0.3)),
    *(_degree(2, 1.2), _degree(-1, 1), _curvature(0.7), _spacing(1.1), _steps(0.9)),
)
