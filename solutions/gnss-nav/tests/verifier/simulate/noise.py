"""Random processes on an even grid."""

import numpy as np
from scipy.signal import lfilter

from navscore.drive import Floats


def correlated(count: int, correlation_samples: float, rng: np.random.Generator) -> Floats:
    """Stationary first-order Gauss-Markov noise of unit variance."""
    kept = np.exp(-1.0 / correlation_samples)
    shocks = rng.standard_normal(count)
    shocks[1:] *= np.sqrt(1.0 - kept**2)
    return np.asarray(lfilter([1.0], [1.0, -kept], shocks))


def undulation(where: Floats, periods: tuple[float, float], rng: np.random.Generator) -> Floats:
    """A smooth function of unit RMS: sines with periods drawn from this range."""
    waves = 6
    period = np.exp(rng.uniform(np.log(periods[0]), np.log(periods[1]), waves))
    phase = np.outer(where, 2.0 * np.pi / period) + rng.uniform(0.0, 2.0 * np.pi, waves)
    return np.asarray(np.sin(phase).sum(axis=1) * np.sqrt(2.0 / waves))
