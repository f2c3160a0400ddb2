"""Drainage and leaching from the root zone, in steps of a year.

Mineral nitrogen that the crop leaves is caught, lost as gas, leached or carried over. Residues
decay through a labile pool and humus, whose store keeps leaching up for decades after a cut.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from nitratelag.land_use import LandUse
from nitratesite.forecasts import Array
from nitratesite.site import CROPS

# Logarithms, or log-odds of shares, by member of a batch and then by crop or soil, if at all.
Coefficients = Mapping[str, Array]

CALIBRATION = Path(__file__).with_name("soil.json")
# The standard deviations of the coefficients that differ between regions.
REGIONAL_SPREAD = {
    "evaporation": 0.08,
    "ceiling_kg_ha": 0.1,
    "recovery": 0.04,
    "humified": 0.25,
    "caught": 0.22,
    "humus_decay": 0.35,
    "gas": 0.35,
    "cover_caught": 0.3,
}
# Nitrogen from the air, in northern Europe.
_DEPOSITION_KG_HA = {1946: 10, 1985: 25, 2025: 16}
_YIELD_RISE_YEARS = (1946, 2000)
_BALANCING_ROUNDS = 25
_IS_TILLED = np.array([crop in ("cereal", "maize") for crop in CROPS])


def regional(normals: Array) -> Coefficients:
    """The calibrated coefficients, moved by these standard normal draws."""
    return shifted(_calibrated(), normals)


@cache
def _calibrated() -> Mapping[str, Array]:
    centre = json.loads(CALIBRATION.read_text(encoding="utf-8"))
    return {name: np.array(values) for name, values in centre.items()}


def shifted(centre: Mapping[str, Array], normals: Array) -> Coefficients:
    shifts = dict(zip(REGIONAL_SPREAD, (normals * [*REGIONAL_SPREAD.values()]).T, strict=True))
    none = np.zeros(len(normals))
    return {name: values + shifts.get(name, none)[:, None] for name, values in centre.items()}


def drainage_mm(
    fitted: Coefficients, rain_mm: Array, pet_mm: Array, soil: NDArray[np.int_], wooded: Array
) -> Array:
    """By member, year and place, from the Turc-Mezentsev curve."""
    factor = np.exp(fitted["evaporation"] + fitted["woodland_evaporation"] * wooded)[:, None]
    shape = np.exp(fitted["turc_shape"][:, None, soil])
    wetness = rain_mm[:, None] / (factor * pet_mm[:, None])
    drainage: Array = rain_mm[:, None] * (1 - (1 + wetness**shape) ** (-1 / shape))
    return drainage


def leached_kg_ha(
    fitted: Coefficients, use: LandUse, years: Array, soil: NDArray[np.int_], drainage: Array
) -> Array:
    """By member, year and place. The rates of `use` may differ by member too."""

    def by_crop(values: Array) -> Array:
        return np.tensordot(values, use.crop, (1, 2))

    def share(name: str) -> Array:
        return np.asarray(expit(fitted[name]))

    tilled = use.crop @ _IS_TILLED
    early = np.interp(years, _YIELD_RISE_YEARS, (1, 0))[:, None]
    ceiling = by_crop(np.exp(fitted["ceiling_kg_ha"])) * (1 - share("yield_rise")[:, None] * early)
    caught = by_crop(share("caught"))
    covered = use.cover_crop * tilled * (1 - caught)
    caught = caught + covered * by_crop(share("cover_caught"))
    deposition = np.interp(years, list(_DEPOSITION_KG_HA), list(_DEPOSITION_KG_HA.values()))
    mineral_manure = share("manure_mineral")[:, None] * use.manure_kg_ha
    spread = share("fertilizer_kept")[:, None] * use.fertilizer_kg_ha + mineral_manure
    dung = share("manure_organic")[:, None] * use.manure_kg_ha
    returned = 1 - by_crop(share("harvested"))
    tillage = tilled + share("untilled_decay")[:, None] * (1 - tilled)
    # Burns's leaching equation, for nitrate spread through the root zone.
    held_mm, layers = np.exp(fitted["held_mm"][:, None, soil]), np.exp(fitted["layers"])[:, None]
    washed = 1 - (1 + drainage / (layers * held_mm)) ** -layers
    not_gas, recovery = 1 - share("gas")[:, soil], np.exp(fitted["recovery"])
    sharpness, humified = np.exp(fitted["sharpness"]), share("humified")
    labile_decay, humus_decay, old_share = share("labile_decay"), share("humus_decay"), share("old")
    after_harvest = share("after_harvest")

    def season(year: int, mineral: Array, released: Array) -> tuple[Array, Array]:
        """What is left for leaching, and what returns to the labile pool."""
        supply = mineral + spread[:, year] + deposition[year] + released
        usable = recovery * (supply - after_harvest * (deposition[year] + released))
        uptake = usable * (1 + (usable / ceiling[:, year]) ** sharpness) ** (-1 / sharpness)
        surplus = np.maximum(supply - uptake, 0)
        residues = returned[:, year] * uptake + caught[:, year] * surplus + dung[:, year]
        return surplus * (1 - caught[:, year]) * not_gas, residues

    # In balance, all residues are mineralised again.
    left = residues = np.zeros_like(washed[:, 0])
    carried = 1 - washed[:, :30].mean(axis=1)
    for _ in range(_BALANCING_ROUNDS):
        left, residues = season(0, carried * left, residues)
    mineral, labile = carried * left, residues / labile_decay
    humus = (1 - old_share) * humified * residues / (humus_decay * tillage[:, 0])
    # The oldest humus is too large a store for a century to change.
    from_old = old_share * humified * residues / tillage[:, 0]

    leached: Array = np.empty_like(washed)
    for year in range(len(years)):
        from_labile, from_humus = labile_decay * labile, humus_decay * tillage[:, year] * humus
        released = (1 - humified) * from_labile + from_humus + tillage[:, year] * from_old
        left, residues = season(year, mineral, released)
        leached[:, year] = washed[:, year] * left
        mineral = left - leached[:, year]
        labile = labile + residues - from_labile
        humus = humus + (1 - old_share) * humified * from_labile - from_humus
    return leached
