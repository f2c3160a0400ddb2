"""What was measured at a site, and how well."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from nlgenerator import vadose
from nlgenerator.catchment import Truth
from nlgenerator.ground import Ground
from nlgenerator.layout import FIELDS, Layout
from nlgenerator.modflow import Array
from nlgenerator.weather import FIRST_FORECAST_YEAR, YEARS

Kind = Literal["nitrate", "chloride", "tritium", "sf6", "pore_nitrate", "water_content", "front"]


class Noise(NamedTuple):
    """Normal in the logarithm of the value plus `offset`.

    `shared` is common to the readings of one kind, place and year: a season, or a core's spot.
    """

    offset: float
    own: float
    shared: float = 0


NOISE: dict[Kind, Noise] = {
    "nitrate": Noise(0.5, 0.08, 0.06),
    "chloride": Noise(2, 0.07, 0.05),
    "tritium": Noise(2, 0.1),
    "sf6": Noise(1, 0.14),
    "pore_nitrate": Noise(2, 0.15, 0.2),
    "water_content": Noise(0, 0.1, 0.08),
    "front": Noise(20, 0.05),
}


class Reading(NamedTuple):
    """`place` is a well or, in a core, a field."""

    kind: Kind
    place: int
    year: int
    layer: int = 0


def draw_readings(rng: Generator, layout: Layout) -> list[Reading]:
    return [*_well_readings(rng, layout), *_core_readings(rng, layout)]


def expected_logs(readings: list[Reading], ground: Ground, truth: Truth) -> Array:
    in_wells = {"nitrate": truth.nitrate_mg_l["usual"], "chloride": truth.chloride_mg_l}
    in_wells |= {"tritium": truth.tritium_tu, "sf6": truth.sf6_pptv}
    water_content, front_m = ground.water_content(), ground.front_m()

    def value(kind: Kind, place: int, year: int, layer: int) -> float:
        if kind == "front":
            return float((front_m * ground.layout.wells[place].place.shares()).sum())
        if kind == "water_content":
            return float(water_content[layer, place])
        if kind == "pore_nitrate":
            return float(truth.pore_nitrate_mg_l[year - YEARS[0], layer, place])
        return float(in_wells[kind][year - YEARS[0], place])

    return np.log([value(*reading) + NOISE[reading.kind].offset for reading in readings])


def noise_covariance(readings: list[Reading]) -> Array:
    _, own, shared = np.array([NOISE[reading.kind] for reading in readings]).T
    groups: dict[object, int] = {}
    group = np.array([groups.setdefault(reading[:3], len(groups)) for reading in readings])
    covariance: Array = np.diag(own**2) + np.equal.outer(group, group) * shared**2
    return covariance


def measure(rng: Generator, readings: list[Reading], ground: Ground, truth: Truth) -> Array:
    noise = np.linalg.cholesky(noise_covariance(readings)) @ rng.standard_normal(len(readings))
    offsets = np.array([NOISE[reading.kind].offset for reading in readings])
    values: Array = np.exp(expected_logs(readings, ground, truth) + noise) - offsets
    return values


def _well_readings(rng: Generator, layout: Layout) -> Iterator[Reading]:
    for number, well in enumerate(layout.wells):
        first_year = rng.integers(1975, 2006) if well.pumping_m3_d else rng.integers(1990, 2024)
        last_year = FIRST_FORECAST_YEAR - 1
        if rng.random() < 0.2:
            last_year = int(rng.integers((first_year + last_year) // 2, last_year))
        years = np.arange(first_year, last_year + 1)
        counts = rng.poisson(rng.uniform(0.4, 2), len(years))
        counts[0] += 1
        pause = rng.integers(1, len(years) + 1)
        counts[pause : pause + rng.integers(0, 8)] = 0
        yield from (Reading("nitrate", number, int(year)) for year in years.repeat(counts))
        with_chloride = (counts > 0) & (rng.random(len(years)) < rng.uniform(0, 0.6))
        yield from (Reading("chloride", number, int(year)) for year in years[with_chloride])
        tracers: tuple[tuple[Kind, int, float], ...] = (("tritium", 1985, 1), ("sf6", 2003, 0.6))
        for kind, since, mean_count in tracers:
            for _ in range(rng.poisson(mean_count)):
                year = rng.integers(max(since, int(first_year)), FIRST_FORECAST_YEAR)
                yield Reading(kind, number, int(year))
        if layout.has_reduced_zone:
            yield Reading("front", number, int(first_year))


def _core_readings(rng: Generator, layout: Layout) -> Iterator[Reading]:
    for field in rng.choice(FIELDS, rng.integers(2, 6), replace=False).tolist():
        year, layer_m = (
            int(rng.integers(1995, 2026)),
            layout.depth_to_water_m[field] / vadose.LAYERS,
        )
        reached = min(vadose.LAYERS, int(rng.uniform(10, 30) / layer_m))
        for layer in range(0, reached, max(1, round(1.2 / layer_m))):
            yield Reading("pore_nitrate", field, year, layer)
            yield Reading("water_content", field, year, layer)
