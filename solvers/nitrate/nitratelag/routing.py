"""Travel-time distributions, and the convolution of a history with one.

Time is the last axis. A distribution has the share of each age in whole years, and then one more
entry for all that is older than the history.
"""

import numpy as np
from scipy import fft
from scipy.special import gammainc, ndtr

from nitratesite.forecasts import Array


def lognormal_ages(mean_years: Array, variance: Array, years: int) -> Array:
    """Close to the inverse Gaussian of the advection-dispersion equation, and far cheaper."""
    log_variance = np.log1p(variance / mean_years**2)[..., None]
    centre = np.log(mean_years)[..., None] - log_variance / 2
    return _shares(ndtr((np.log(np.arange(years) + 0.5) - centre) / np.sqrt(log_variance)))


def gamma_ages(mean_years: Array, shape: Array, years: int) -> Array:
    """With a shape of 1, this is the exponential distribution of a fully screened well."""
    scaled = (np.arange(years) + 0.5) * (shape / mean_years)[..., None]
    return _shares(gammainc(shape[..., None], scaled))


def routed(history: Array, ages: Array) -> Array:
    """Before its first year, `history` had always been what it was then."""
    years, first = history.shape[-1], history[..., :1]
    size = fft.next_fast_len(2 * years, real=True)
    spectrum = fft.rfft(history - first, size) * fft.rfft(ages[..., :years], size)
    outflow: Array = first * ages.sum(axis=-1, keepdims=True) + fft.irfft(spectrum)[..., :years]
    return outflow


def _shares(cumulative: Array) -> Array:
    return np.diff(cumulative, prepend=0, append=1)
