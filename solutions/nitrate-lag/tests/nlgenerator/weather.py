"""The years of a site, its weather, and the tracers in its rain and air."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from nlgenerator.modflow import Array

YEARS = np.arange(1946, 2076)
FIRST_FORECAST_YEAR = 2026
PAST_YEARS = FIRST_FORECAST_YEAR - int(YEARS[0])
# The outline of northern records: the bomb peak of tritium, and the steady rise of SF6.
_TRITIUM_TU = {1952: 5, 1954: 120, 1956: 60, 1959: 350, 1961: 130, 1963: 2200, 1966: 500}
_TRITIUM_TU |= {1970: 150, 1980: 40, 1990: 16, 2005: 9, 2030: 7}
_SF6_PPTV = {1955: 0, 1970: 0.2, 1980: 0.9, 1990: 2.5, 2000: 4.7, 2010: 7.2, 2025: 12.3}
# Fu's shape parameter for sand, loam and clay: a soil that holds more water evaporates more.
_FU_SHAPE = np.array([2.6, 3.1, 3.5])


@dataclass(frozen=True)
class Weather:
    rain_mm: Array
    pet_mm: Array
    tritium_tu: Array
    sf6_pptv: Array

    def drainage_mm(self, soil: int, demand: float) -> Array:
        """Fu's (1981) form of the Budyko curve. `demand` scales the potential evaporation."""
        shape, pet_mm = _FU_SHAPE[soil], demand * self.pet_mm
        drainage: Array = (self.rain_mm**shape + pet_mm**shape) ** (1 / shape) - pet_mm
        return drainage


def draw_weather(rng: Generator) -> Weather:
    wetness = np.convolve(rng.normal(0, 0.13, len(YEARS) + 1), (0.95, 0.3), "valid")
    log_tritium = np.interp(YEARS, list(_TRITIUM_TU), np.log(list(_TRITIUM_TU.values())))
    scatter = rng.uniform(0.5, 1.2) * rng.lognormal(0, 0.08, len(YEARS))
    return Weather(
        rain_mm=(rng.uniform(620, 860) * np.exp(wetness)).round(),
        pet_mm=(rng.uniform(540, 700) * np.exp(-0.25 * wetness)).round(),
        tritium_tu=(np.exp(log_tritium) * scatter).round(1),
        sf6_pptv=np.interp(YEARS, list(_SF6_PPTV), list(_SF6_PPTV.values())).round(2),
    )
