"""What each zone reports to have grown and spread, and the programs proposed for it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from nlgenerator.modflow import Array
from nlgenerator.weather import FIRST_FORECAST_YEAR, PAST_YEARS, YEARS

CROPS = ("cereal", "maize", "grass", "woodland")
CEREAL, MAIZE, GRASS, WOODLAND = range(4)
_PEAK_FERTILIZER_KG_HA = np.array([170, 170, 230, 0])
_PEAK_MANURE_KG_HA = np.array([35, 110, 120, 0])
# Business as usual repeats the mean of this many years.
USUAL_YEARS = 5


@dataclass(frozen=True)
class Farming:
    """By year and plot. Rates are of nitrogen."""

    crop: NDArray[np.int_]
    fertilizer_kg_ha: Array
    manure_kg_ha: Array
    cover_crop: NDArray[np.bool_]


class Step(NamedTuple):
    zone: int
    first_year: int
    nitrogen_share: float
    cover_crop: bool = False
    lined_stores: bool = False


Program = list[Step]


def draw_farming(rng: Generator, zones: int) -> Farming:
    crop = np.stack([_draw_crops(rng, may_be_wooded=zone >= 4) for zone in range(zones)], axis=1)
    peak_year = rng.uniform(1978, 2008)
    # Some regions have cut back since, and some have not.
    today = rng.uniform(0.6, 1.1)
    histories = [
        np.interp(
            YEARS,
            (1948 + rng.uniform(0, 10), peak_year + rng.normal(0, 3), 2022),
            (0.12, 1, today * rng.lognormal(0, 0.1)),
        )
        for _ in range(zones)
    ]
    intensity = np.stack(histories, axis=1) * rng.lognormal(0, 0.15, zones)
    scatter = rng.lognormal(0, 0.06, (2, *crop.shape))
    fertilizer = (_PEAK_FERTILIZER_KG_HA[crop] * intensity * scatter[0]).round()
    stocking = rng.uniform(0.3, 1.5, zones) * (0.3 + 0.7 * intensity)
    manure = (_PEAK_MANURE_KG_HA[crop] * stocking * scatter[1]).round()
    for rate in (fertilizer, manure):
        rate[PAST_YEARS:] = rate[PAST_YEARS - USUAL_YEARS : PAST_YEARS].mean(axis=0)
    cover_from = np.where(rng.random(zones) < 0.2, rng.integers(1995, 2016, zones), np.inf)
    return Farming(crop, fertilizer, manure, (YEARS[:, None] >= cover_from) & (crop <= MAIZE))


def draw_programs(rng: Generator, farming: Farming) -> dict[str, Program]:
    farmed = np.flatnonzero(farming.crop[-1] != WOODLAND).tolist()

    def start() -> int:
        return FIRST_FORECAST_YEAR + int(rng.integers(0, 6))

    def steps(zones: list[int], year: int, share: float, cover_crop: bool = False) -> Program:
        return [Step(zone, year, round(share, 2), cover_crop) for zone in zones]

    first_phase, pause, cut = start(), int(rng.integers(4, 9)), rng.uniform(0.4, 0.75)
    lining_year = start()
    protected = sorted(rng.choice(farmed, len(farmed) // 2, replace=False).tolist())
    return {
        "usual": steps(farmed, FIRST_FORECAST_YEAR, 1),
        "increase": steps(farmed, start(), rng.uniform(1.15, 1.4)),
        "step-cut": steps(farmed, start(), rng.uniform(0.4, 0.75)),
        "phased-cut": [
            step
            for phase in range(3)
            for step in steps(farmed, first_phase + phase * pause, 1 - cut * (phase + 1) / 3)
        ],
        "zone-cut": steps(protected, start(), rng.uniform(0, 0.3)),
        "cover-crops": steps(farmed, start(), rng.uniform(0.8, 1), cover_crop=True),
        "lined-stores": [Step(zone, lining_year, 1, lined_stores=True) for zone in farmed],
    }


def under_program(farming: Farming, program: Program) -> Farming:
    share, cover_crop = np.ones(farming.crop.shape), farming.cover_crop.copy()
    for step in program:
        later = step.first_year <= YEARS
        share[later, step.zone] = step.nitrogen_share
        cover_crop[later, step.zone] = farming.cover_crop[later, step.zone] | step.cover_crop
    fertilizer, manure = share * farming.fertilizer_kg_ha, share * farming.manure_kg_ha
    return Farming(farming.crop, fertilizer, manure, cover_crop)


def _draw_crops(rng: Generator, may_be_wooded: bool) -> NDArray[np.int_]:
    if may_be_wooded and rng.random() < 0.4:
        return np.full(len(YEARS), WOODLAND)
    first = rng.choice((CEREAL, GRASS), p=(0.55, 0.45))
    second = rng.choice((CEREAL, MAIZE, GRASS), p=(0.45, 0.35, 0.2))
    return np.where(rng.integers(1960, 2016) > YEARS, first, second)
