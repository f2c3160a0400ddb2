"""Carries a yearly history through travel times, as a product of their z-transforms.

A spectrum's last axis has the steady state, and then points on a circle outside the unit one. That
damps what would wrap around, so no padding is needed. Travel times enter by their Laplace
transforms, which have closed forms even with decay and immobile water.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from nitratesite.forecasts import Array

Spectrum = NDArray[np.complex128]

# What wraps around is damped by e to this power, and rounding errors grow as much.
_DAMPING = 14


class Timeline:
    def __init__(self, years: int) -> None:
        self._years, self._damping = years, np.exp(-_DAMPING * np.arange(years) / years)
        delay = np.exp(-_DAMPING / years - 2j * np.pi * fft.rfftfreq(years))
        # Laplace's variable by Tustin's rule, which keeps the mean and the variance of ages. A
        # lag of under a year rings, by up to a tenth of a year's change.
        self.rates: Spectrum = np.append(0, 2 * (1 - delay) / (1 + delay))

    def spectrum(self, history: Array) -> Spectrum:
        """Before its first year, `history` had always been what it was then."""
        first = history[..., :1]
        return np.concatenate([first, fft.rfft((history - first) * self._damping)], axis=-1)

    def history(self, spectrum: Spectrum) -> Array:
        change: Array = fft.irfft(spectrum[..., 1:], self._years) / self._damping
        return spectrum[..., :1].real + change


def dispersed(rates: Spectrum, mean_years: Array, variance: Array) -> Spectrum:
    """The inverse Gaussian, which solves the advection-dispersion equation."""
    mean_years, spread_years = mean_years[..., None], (variance / mean_years)[..., None]
    exponent: Spectrum = mean_years / spread_years * (1 - np.sqrt(1 + 2 * spread_years * rates))
    return np.exp(exponent)


def mixed(rates: Spectrum, mean_years: Array, shape: Array) -> Spectrum:
    """The gamma distribution. With a shape of 1, it is the exponential of a fully screened well."""
    return np.asarray((1 + (mean_years / shape)[..., None] * rates) ** -shape[..., None])


def held_back(rates: Spectrum, immobile_ratio: Array, exchange_years: Array) -> Spectrum:
    """The rates that moving water feels as it trades with immobile water (Villermaux, 1974)."""
    return rates * (1 + immobile_ratio[..., None] / (1 + exchange_years[..., None] * rates))
