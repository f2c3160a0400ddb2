"""The few distributions that intervals need. SciPy would triple the installation for them."""

import functools
import math
from collections.abc import Callable

_TINY = 1e-300


def beta_cdf(x: float, a: float, b: float) -> float:
    """The regularised incomplete beta function, by its continued fraction (DLMF 8.17.22)."""
    if x <= 0 or x >= 1:
        return float(x >= 1)
    if x > (a + 1) / (a + b + 2):
        return 1 - beta_cdf(1 - x, b, a)
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    front = math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / a
    fraction, upper, lower = 1.0, 1.0, 0.0  # Lentz's method.
    for index in range(1, 100_000):
        m = index // 2
        numerator = -(a + m) * (a + b + m) if index % 2 else m * (b - m)
        term = numerator * x / ((a + index - 1) * (a + index))
        lower = 1 / (1 + term * lower or _TINY)
        upper = 1 + term / upper or _TINY
        fraction *= upper * lower
        if abs(upper * lower - 1) < 1e-15:
            break
    return front / fraction


def _root(rising: Callable[[float], float], value: float) -> float:
    """Where, between 0 and 1, `rising` reaches `value`."""
    low, high = 0.0, 1.0
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < value else (low, middle)
    return (low + high) / 2


def exact_interval(passes: float, runs: float, confidence: float = 0.95) -> tuple[float, float]:
    """Clopper and Pearson's two-sided interval for a rate."""
    tail, failures = (1 - confidence) / 2, runs - passes
    return (
        _root(lambda x: beta_cdf(x, passes, failures + 1), tail) if passes > 0 else 0.0,
        _root(lambda x: beta_cdf(x, passes + 1, failures), 1 - tail) if failures > 0 else 1.0,
    )


def t_tails(statistic: float, degrees: float) -> float:
    """The chance that Student's t is at least this far from 0."""
    return beta_cdf(degrees / (degrees + statistic**2), degrees / 2, 0.5)


@functools.cache
def t_bound(degrees: float, confidence: float = 0.95) -> float:
    """Student's t lies within this distance of 0 with that confidence."""
    x = _root(lambda x: beta_cdf(x, degrees / 2, 0.5), 1 - confidence)
    return math.sqrt(degrees * (1 - x) / x)
