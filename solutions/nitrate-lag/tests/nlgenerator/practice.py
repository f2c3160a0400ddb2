"""Usage: python -m nlgenerator.practice FOLDER. Writes the starter's sites and field trials."""

import sys
from pathlib import Path

import numpy as np

from nlgenerator.farming import CEREAL, CROPS, GRASS, MAIZE, WOODLAND, Farming
from nlgenerator.ground import WOODLAND_DEMAND
from nlgenerator.layout import SOILS
from nlgenerator.records import Rows, write_table, yes_or_no
from nlgenerator.sites import PRACTICE, TRIALS, site_rng, write_site
from nlgenerator.soil import TRAITS, SoilTraits, nitrogen_budget
from nlgenerator.weather import PAST_YEARS, YEARS, draw_weather

SITES, STATIONS = 8, 9
_CHANGE_YEAR = 1996
# The crop, fertilizer, manure and cover crop of a plot, before and after the change.
_TREATMENTS = [
    ((CEREAL, 100, 0, 0), (CEREAL, 220, 0, 0)),
    ((CEREAL, 200, 60, 0), (CEREAL, 60, 0, 0)),
    ((CEREAL, 160, 30, 0), (MAIZE, 160, 100, 1)),
    ((MAIZE, 180, 140, 0), (MAIZE, 0, 0, 0)),
    ((GRASS, 260, 120, 0), (GRASS, 100, 50, 0)),
    ((GRASS, 140, 60, 0), (CEREAL, 150, 30, 0)),
    ((CEREAL, 140, 100, 0), (GRASS, 300, 150, 0)),
    ((CEREAL, 180, 40, 0), (CEREAL, 180, 40, 1)),
    ((MAIZE, 120, 60, 0), (MAIZE, 210, 130, 0)),
    ((WOODLAND, 0, 0, 0), (WOODLAND, 0, 0, 0)),
]
_FIRST_TRIAL_YEAR, _FIRST_MEASURED_YEAR = 1960, 1981


def trials() -> Rows:
    yield (
        *("station", "soil", "plot", "year", "rain_mm", "pet_mm", "crop", "fertilizer_kg_ha"),
        *("manure_kg_ha", "cover_crop", "drainage_mm", "leached_kg_ha"),
    )
    plan = np.array(_TREATMENTS).T[:, (YEARS >= _CHANGE_YEAR).astype(int)]
    rates = plan[1:3] * np.where(YEARS < _FIRST_TRIAL_YEAR, 0.2, 1)[:, None]
    farming = Farming(plan[0], rates[0], rates[1], plan[3] > 0)
    for station in range(STATIONS):
        rng, soil = site_rng(0, station, TRIALS), station % len(SOILS)
        weather, traits = draw_weather(rng), SoilTraits.from_normals(rng.standard_normal(TRAITS))
        demands = rng.lognormal(0, 0.08) * np.where(plan[0, 0] == WOODLAND, WOODLAND_DEMAND, 1)
        drainage_mm = np.stack([weather.drainage_mm(soil, demand) for demand in demands], axis=1)
        soils = np.full(len(_TREATMENTS), soil)
        leached = nitrogen_budget(traits, farming, soils, drainage_mm).leached
        measured = np.stack([drainage_mm, leached]) * rng.lognormal(0, 0.08, (2, *leached.shape))
        for plot, year in np.ndindex(len(_TREATMENTS), PAST_YEARS):
            at, known = (year, plot), YEARS[year] >= _FIRST_MEASURED_YEAR
            yield (
                *(station + 1, SOILS[soil], plot + 1, YEARS[year]),
                *(weather.rain_mm[year], weather.pet_mm[year], CROPS[farming.crop[at]]),
                *(*rates[:, *at], yes_or_no(farming.cover_crop[at])),
                *(measured[:, *at].round(1) if known else ("", "")),
            )


if __name__ == "__main__":
    for number in range(SITES):
        write_site(site_rng(0, number, PRACTICE), Path(sys.argv[1], f"site-{number + 1}"))
    write_table(Path(sys.argv[1], "trials.csv"), trials())
