"""The intervals that calibration and scoring share. SciPy is loaded late, since that takes long."""

import functools
import math
from collections import Counter
from collections.abc import Sequence


def exact_interval(passes: float, runs: float, confidence: float = 0.95) -> tuple[float, float]:
    """Clopper and Pearson's two-sided interval for a rate. The counts need not be whole."""
    from scipy.special import betaincinv

    tail, failures = (1 - confidence) / 2, runs - passes
    return (
        float(betaincinv(passes, failures + 1, tail)) if passes > 0 else 0.0,
        float(betaincinv(passes + 1, failures, 1 - tail)) if failures > 0 else 1.0,
    )


def mean_interval(shares: Sequence[float], confidence: float = 0.95) -> tuple[float, float]:
    """Learned-Miller and Thomas's interval for the mean of what lies from 0 to 1.

    Each end is a quantile of the shares' mean under uniformly random weights, with one more share
    of 0 or of 1 among them. No weight is negative, so neither end falls when a share rises. For
    shares of 0 and 1 alone it is `exact_interval`. See arXiv:1905.06208.
    """
    if set(shares) <= {0, 1}:
        return exact_interval(sum(shares), len(shares), confidence)
    tail = (1 - confidence) / 2
    low, high = (tuple(sorted(Counter([*shares, end]).items())) for end in (0, 1))
    return _weighted_mean_quantile(low, tail), _weighted_mean_quantile(high, 1 - tail)


@functools.lru_cache(4096)
def _weighted_mean_quantile(counted: tuple[tuple[float, int], ...], chance: float) -> float:
    """The mean is over t when the sum of (value - t) * E is over 0, for exponential draws E.

    That chance comes from the sum's characteristic function, by Gil-Pelaez's inversion.
    """
    import numpy as np
    from scipy.optimize import brentq  # type: ignore[import-untyped]

    values, counts = np.array(counted).T
    mean = float(np.average(values, weights=counts))
    spread = math.sqrt(np.average((values - mean) ** 2, weights=counts) / (counts.sum() + 1))
    if spread < 1e-12:
        return mean
    # In the logarithm of the frequency the integrand is smooth, and so equal steps converge fast.
    step = 0.025
    frequencies = np.exp(np.arange(-22, 22, step))[:, None] / (spread * counts.sum())

    def chance_below(bound: float) -> float:
        scaled = frequencies * (values - bound)
        waves = np.sin(np.arctan(scaled) @ counts) * np.exp(-np.log1p(scaled**2) @ counts / 2)
        return 0.5 - step * float(waves.sum()) / math.pi

    # Cantelli's inequality brackets the quantile.
    low = max(counted[0][0], mean - spread * math.sqrt((1 - chance) / chance))
    high = min(counted[-1][0], mean + spread * math.sqrt(chance / (1 - chance)))
    return round(float(brentq(lambda t: chance_below(t) - chance, low, high, xtol=1e-11)), 10)


def t_tails(statistic: float, degrees: float) -> float:
    """The chance that Student's t is at least this far from 0."""
    from scipy.special import stdtr

    return 2 * float(stdtr(degrees, -abs(statistic)))


def t_bound(degrees: float, confidence: float = 0.95) -> float:
    """Student's t lies within this distance of 0 with that confidence."""
    from scipy.special import stdtrit

    return float(stdtrit(degrees, (1 + confidence) / 2))
