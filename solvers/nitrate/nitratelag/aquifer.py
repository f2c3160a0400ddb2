"""The sources and ages of each well's water, and how much nitrate survives the way.

From one source to one well, the times spent moving have a gamma distribution with the flow model's
moments. That model is too slow to run for every trial of a fit, but the logarithms of its moments
are nearly linear in its unknowns. So it is linearised, and the fit repeats that as it moves.
"""

import itertools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from nitratelag.batches import once_each
from nitratelag.flow import SHAPE, Grid, overlaps
from nitratelag.priors import CONDUCTIVITY_MODES, Unknowns
from nitratelag.routing import Spectrum, held_back, mixed
from nitratelag.strata import read_aquifer
from nitratesite.forecasts import Array
from nitratesite.site import Site

_POROSITY, _ANISOTROPY, _AQUITARD_CONDUCTIVITY = 0.14, 10, 0.003
_IMMOBILE_RATIO, _EXCHANGE_YEARS = 0.6, 15
_DENITRIFICATION_PER_YEAR = 0.06
# Where no hole met reduced ground, there probably is none.
_UNSEEN_REDUCED_ZONE = 0.1
# The variance of conductivity falls off past so many half waves along x, y and depth.
_CORRELATED_HALF_WAVES = np.array([2.5, 2, 3])
# Wet and dry years add this many times the mean age to the variance of ages.
_SPREADING_YEARS = 1.5
_NUDGE, _LEAST_SHARE, _LEAST_LOSS = 0.15, 0.003, 1e-4


class Pathways(NamedTuple):
    """Each leads from a source to a well. `wells` is by well and pathway, and 1 where it does.

    The rest is by member. `water` and `nitrate` each hold three things by pathway: the share of
    the well's that comes that way, and the mean and shape of the time that it spends moving.
    """

    wells: Array
    sources: NDArray[np.int_]
    water: Array
    nitrate: Array
    immobile_ratio: Array
    exchange_years: Array

    def transfer(self, rates: Spectrum, ages: Array) -> Spectrum:
        """By member and pathway, for `water` or `nitrate`."""

        def of(ages: Array, immobile_ratio: Array, exchange_years: Array) -> Spectrum:
            share, mean_years, shape = ages.swapaxes(0, 1)
            felt = held_back(rates, immobile_ratio, exchange_years)
            return np.asarray(share[..., None] * mixed(felt, mean_years, shape))

        return once_each(of, ages, self.immobile_ratio, self.exchange_years)


class Aquifer:
    """Linearised about one member's unknowns and recharge."""

    def __init__(self, site: Site, unknowns: Unknowns, recharge_m_y: Array) -> None:
        self._grid, self._log, self._modes = Grid(site), read_aquifer(site), _conductivity_modes()
        self._thickness_m = site.outline.aquifer_thickness_m
        self._centre = self._inputs(unknowns, recharge_m_y)[0]
        size = len(self._centre)
        points = self._centre + _NUDGE * np.eye(size + 1, size, k=-1)
        moments = np.array([self._moments(point, recharge_m_y[0]) for point in points])
        shares = moments[:, 0, 0].max(axis=0)
        wells, self._sources = np.nonzero(shares >= _LEAST_SHARE * shares.max(1, keepdims=True))
        self._wells = np.eye(len(site.wells))[:, wells]
        self._field_wells = self._wells * (self._sources < len(site.fields))
        # What is missing from a well's water was drawn from the stream.
        self.from_fields = moments[0, 0, 0, :, : len(site.fields)].sum(axis=1)
        logs = _logarithms(moments[..., wells, self._sources])
        self._logs, self._slopes = logs[0], (logs[1:] - logs[0]) / _NUDGE

    def pathways(self, unknowns: Unknowns, recharge_m_y: Array) -> Pathways:
        moved = self._inputs(unknowns, recharge_m_y) - self._centre
        logs = self._logs + np.tensordot(moved, self._slopes, 1)
        share, loss, *ages = np.exp(logs).swapaxes(0, 1)
        share *= (self.from_fields / (share @ self._field_wells.T)) @ self._wells
        scale_years = self._turnover_years(unknowns, recharge_m_y) * np.exp(unknowns["well_age"])

        def distribution(share: Array, mean: Array, relative_variance: Array) -> Array:
            mean_years = mean * (scale_years @ self._wells)
            mixing = relative_variance * (np.exp(unknowns["well_mixing"]) @ self._wells)
            return np.stack([share, mean_years, 1 / (mixing + _SPREADING_YEARS / mean_years)], 1)

        loss *= np.exp(unknowns["well_denitrification"]) @ self._wells
        return Pathways(
            self._wells,
            self._sources,
            water=distribution(share, *ages[:2]),
            nitrate=distribution(share * np.exp(-loss), *ages[2:]),
            immobile_ratio=_IMMOBILE_RATIO * np.exp(unknowns["immobile"]),
            exchange_years=_EXCHANGE_YEARS * np.exp(unknowns["exchange"]),
        )

    def _turnover_years(self, unknowns: Unknowns, recharge_m_y: Array) -> Array:
        stored_m = _POROSITY * np.exp(unknowns["porosity"]) * self._thickness_m
        return np.asarray(stored_m / recharge_m_y.mean(axis=1, keepdims=True))

    def _inputs(self, unknowns: Unknowns, recharge_m_y: Array) -> Array:
        """By member, in the order that `_moments` takes them."""
        rate = _DENITRIFICATION_PER_YEAR * (1 if self._log.is_reduced else _UNSEEN_REDUCED_ZONE)
        decay = np.log(rate * self._turnover_years(unknowns, recharge_m_y))
        others = (unknowns[name] for name in ("front", "anisotropy", "aquitard", "conductivity"))
        return np.hstack([decay + unknowns["denitrification"], *others])

    def _moments(self, inputs: Array, recharge_m_y: Array) -> Array:
        log_decay, front, anisotropy, aquitard, *modes = inputs
        conductivity = np.exp(np.tensordot(modes, self._modes, 1))
        clay = overlaps(1, SHAPE[2], *np.array(self._log.aquitard)[:, None])[0]
        contrast = _AQUITARD_CONDUCTIVITY * np.exp(aquitard)
        # In a layer, sand and clay lie side by side for level flow, and in series for vertical.
        level = conductivity * (1 - clay + clay * contrast)
        vertical = conductivity / (1 - clay + clay / contrast) / (_ANISOTROPY * np.exp(anisotropy))
        fronts = expit(logit(self._log.front_map(SHAPE[:2])) + front).ravel()
        reduced = overlaps(1, SHAPE[2], fronts, np.ones_like(fronts))
        decays = [0 * reduced, np.exp(log_decay) * reduced]
        return self._grid.age_moments(level, vertical, recharge_m_y, decays)


def _logarithms(moments: Array) -> Array:
    """By run, then: the share, the loss, and the mean and relative variance of each kind's ages."""
    share, first, second = np.moveaxis(moments.clip(1e-30), (2, 1), (0, 1))
    mean, relative_variance = first / share, second * share / first**2 - 1
    loss = np.log(share[0] / share[1]).clip(0) + _LEAST_LOSS
    ages = (mean[0], relative_variance[0], mean[1], relative_variance[1])
    return np.log(np.stack([share[0], loss, *ages], axis=1).clip(1e-6))


def _conductivity_modes() -> Array:
    """The strongest cosines of a smooth random field, which together have a variance of 1."""
    waves = np.array([*itertools.product(range(6), repeat=3)][1:])
    weights = np.exp(-((waves / _CORRELATED_HALF_WAVES) ** 2).sum(axis=1) / 4)
    strongest = np.argsort(-weights, stable=True)[:CONDUCTIVITY_MODES]
    places = np.meshgrid(*((np.arange(size) + 0.5) / size for size in SHAPE), indexing="ij")
    modes = np.cos(np.pi * waves[strongest, :, None, None, None] * places).prod(axis=1)
    scales = weights[strongest] / np.linalg.norm(weights[strongest]) / modes.std(axis=(1, 2, 3))
    scaled: Array = modes * scales[:, None, None, None]
    return scaled
