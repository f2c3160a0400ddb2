"""Nitrogen in the root zone: a mineral pool and three organic ones, in two seasons a year."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nlgenerator.farming import MAIZE, Farming
from nlgenerator.modflow import Array
from nlgenerator.weather import YEARS

# By crop: cereal, maize, grass, woodland.
_UPTAKE_CEILING_KG_HA = np.array([265.0, 290, 480, 90])
_HARVESTED = np.array([0.68, 0.7, 0.58, 0.1])
_AUTUMN_UPTAKE = np.array([0.12, 0, 0.55, 0.75])
_TILLAGE = np.array([1, 1, 0.55, 0.5])
# By soil: sand, loam, clay.
_WATER_HELD_MM = np.array([110.0, 190, 270])
_WINTER_GAS_LOSS = np.array([0.05, 0.12, 0.24])

_FERTILIZER_VOLATILISED = 0.05
_MANURE_MINERAL, _MANURE_ORGANIC = 0.35, 0.5
_FRESH_DECAY_PER_YEAR = 0.5
_SUMMER_SHARE = 0.65
_STABILISED = 0.2
_DEPOSITION_KG_HA = np.interp(YEARS, (1946, 1985, 2025), (10, 25, 16))
# Breeding raised what crops can take up.
_YIELD_TREND = np.interp(YEARS, (1946, 2000), (0.5, 1))
_SPIN_UP_YEARS = 40
TRAITS = 8


@dataclass(frozen=True)
class SoilTraits:
    """What differs between regions. Factors are relative to the tables above."""

    ceiling_factor: float
    recovery: float
    humified: float
    immobilised: float
    active_decay_per_year: float
    stable_decay_per_year: float
    gas_loss_factor: float
    cover_uptake: float

    @classmethod
    def from_normals(cls, normals: Array) -> "SoilTraits":
        centres = np.array([1, 0.86, 0.45, 0.2, 0.05, 0.008, 1, 0.45])
        spreads = np.array([0.1, 0.03, 0.15, 0.25, 0.35, 0.3, 0.3, 0.15])
        return cls(*(centres * np.exp(spreads * normals)))


@dataclass(frozen=True)
class Budget:
    """By year and plot, in kg/ha. `stored` is at the end of the year."""

    added: Array
    removed: Array
    leached: Array
    stored: Array


def nitrogen_budget(
    traits: SoilTraits, farming: Farming, soil: NDArray[np.int_], drainage_mm: Array
) -> Budget:
    """The soil starts in balance with the farming of the first year, and the mean drainage."""
    washed = 1 - np.exp(-np.vstack([drainage_mm.mean(axis=0), drainage_mm]) / _WATER_HELD_MM[soil])
    gas_loss = traits.gas_loss_factor * _WINTER_GAS_LOSS[soil]
    pools = np.zeros((4, len(soil)))
    for _ in range(_SPIN_UP_YEARS):
        _advance(pools, traits, farming, 0, washed[0], gas_loss)
        _balance_humus(pools, traits, farming)
    years = [
        _advance(pools, traits, farming, year, washed[year + 1], gas_loss)
        for year in range(len(drainage_mm))
    ]
    return Budget(*np.stack(years, axis=1))


def _balance_humus(pools: Array, traits: SoilTraits, farming: Farming) -> None:
    """Skips the centuries that the slow pools would need."""
    tillage = _TILLAGE[farming.crop[0]]
    humus_input = traits.humified * _FRESH_DECAY_PER_YEAR * pools[1]
    pools[2] = humus_input / (tillage * traits.active_decay_per_year)
    pools[3] = _STABILISED * humus_input / (tillage * traits.stable_decay_per_year)


def _advance(
    pools: Array, traits: SoilTraits, farming: Farming, year: int, washed: Array, gas_loss: Array
) -> Array:
    """Updates `pools`, and returns the year's entries of a Budget."""
    mineral, fresh, active, stable = pools
    crop, manure = farming.crop[year], farming.manure_kg_ha[year]
    fertilizer, deposition = farming.fertilizer_kg_ha[year], _DEPOSITION_KG_HA[year]
    from_fresh = _FRESH_DECAY_PER_YEAR * fresh
    from_active = traits.active_decay_per_year * _TILLAGE[crop] * active
    from_stable = traits.stable_decay_per_year * _TILLAGE[crop] * stable
    released = (1 - traits.humified) * from_fresh + (1 - _STABILISED) * from_active + from_stable
    background = released + deposition

    spread = (1 - _FERTILIZER_VOLATILISED) * fertilizer + _MANURE_MINERAL * manure
    supply = mineral + spread + _SUMMER_SHARE * background
    ceiling = traits.ceiling_factor * _YIELD_TREND[year] * _UPTAKE_CEILING_KG_HA[crop]
    uptake = ceiling * np.tanh(traits.recovery * supply / ceiling)
    immobilised = traits.immobilised * (supply - uptake)

    autumn = supply - uptake - immobilised + (1 - _SUMMER_SHARE) * background
    covered = farming.cover_crop[year] & (crop <= MAIZE)
    caught = autumn * np.where(covered, traits.cover_uptake, _AUTUMN_UPTAKE[crop])
    gas = gas_loss * (autumn - caught)
    leached = washed * (autumn - caught - gas)

    harvest, dung = _HARVESTED[crop] * uptake, _MANURE_ORGANIC * manure
    pools[0] = autumn - caught - gas - leached
    pools[1] += uptake - harvest + immobilised + caught + dung - from_fresh
    pools[2] += traits.humified * from_fresh - from_active
    pools[3] += _STABILISED * from_active - from_stable
    ammonia = fertilizer + manure - spread - dung
    added = fertilizer + manure + deposition
    return np.stack([added, harvest + gas + ammonia, leached, pools.sum(axis=0)])
