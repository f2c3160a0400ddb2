"""The facts of a site that its records state, drawn from a seed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from nlgenerator.farming import WOODLAND, Farming, Program, draw_farming, draw_programs
from nlgenerator.modflow import Array
from nlgenerator.weather import Weather, draw_weather

# Fields lie in rows that run from the stream, at x = 0, to the divide.
FIELD_ROWS, FIELD_COLUMNS = 4, 6
FIELDS = FIELD_ROWS * FIELD_COLUMNS
ZONES = 6
CELLS_PER_FIELD_SIDE = 3
ROWS, COLUMNS = FIELD_ROWS * CELLS_PER_FIELD_SIDE, FIELD_COLUMNS * CELLS_PER_FIELD_SIDE
SOILS = ("sand", "loam", "clay")
MATERIALS = ("gravel", "sand", "silt", "till")
YARDS = 6
_SUPPLY_WELLS, _MONITORING_WELLS = 3, 5


class Place(NamedTuple):
    """In cells. Whole numbers are their centres."""

    row: float
    column: float

    @property
    def field(self) -> int:
        row, column = (round(it) // CELLS_PER_FIELD_SIDE for it in self)
        return row * FIELD_COLUMNS + column

    def shares(self) -> Array:
        """By row and column: what stands here is shared among the four nearest cells."""
        across, along = np.arange(ROWS) - self.row, np.arange(COLUMNS) - self.column
        return np.outer((1 - np.abs(across)).clip(0), (1 - np.abs(along)).clip(0))


class Well(NamedTuple):
    """The screen's depths are below the water table."""

    place: Place
    screen_top_m: float
    screen_bottom_m: float
    pumping_m3_d: float


class Yard(NamedTuple):
    """A farm's manure store. One that is still in use has no last year."""

    place: Place
    manure_kg_y: int
    first_year: int
    last_year: int | None


@dataclass(frozen=True)
class Layout:
    """`strata` are the materials above the water table, from the top; the last has no base."""

    length_m: float
    width_m: float
    thickness_m: float
    zone_of_field: NDArray[np.int_]
    soil_of_field: NDArray[np.int_]
    depth_to_water_m: Array
    strata: NDArray[np.int_]
    stratum_bases_m: Array
    aquitard_layer: int | None
    has_reduced_zone: bool
    wells: tuple[Well, ...]
    yards: tuple[Yard, ...]
    weather: Weather
    farming: Farming
    programs: dict[str, Program]

    @property
    def cell_size_m(self) -> tuple[float, float]:
        return self.length_m / COLUMNS, self.width_m / ROWS


def draw_layout(rng: Generator) -> Layout:
    length_m, width_m = 180.0 * rng.integers(13, 24), 120.0 * rng.integers(13, 24)
    thickness_m = float(rng.integers(18, 56))
    rows, columns = np.divmod(np.arange(FIELDS), FIELD_COLUMNS)
    # The ground rises from the stream to a plateau.
    height = (0.25 + 0.75 * (columns + 0.5) / FIELD_COLUMNS) ** rng.uniform(0.5, 1.5)
    slope_across = 1 + rng.uniform(-0.12, 0.12) * (rows - 1.5)
    depth_m = rng.uniform(15, 55) * height * slope_across * rng.lognormal(0, 0.1, FIELDS)
    bases_m = np.cumsum(rng.uniform(2, 14, 2) * rng.lognormal(0, 0.2, (FIELDS, 2)), axis=1)
    weather, farming = draw_weather(rng), draw_farming(rng, ZONES)
    catchment_m3_d = length_m * width_m * np.mean(weather.drainage_mm(1, 1)) / 1000 / 365.25
    zone_of_field = _patches(rng, ZONES)
    yards = _draw_yards(rng, farming.crop[-1, zone_of_field] != WOODLAND)
    return Layout(
        length_m=length_m,
        width_m=width_m,
        thickness_m=thickness_m,
        zone_of_field=zone_of_field,
        soil_of_field=rng.choice(len(SOILS), 3, p=(0.4, 0.4, 0.2))[_patches(rng, 3)],
        depth_to_water_m=np.maximum(depth_m, 2).round(1),
        strata=np.array([*rng.permutation(len(MATERIALS))[:2], rng.choice(3, p=(0.2, 0.5, 0.3))]),
        stratum_bases_m=bases_m,
        aquitard_layer=int(rng.integers(3, 7)) if rng.random() < 0.35 else None,
        has_reduced_zone=rng.random() < 0.7,
        wells=_draw_wells(rng, thickness_m, float(catchment_m3_d)),
        yards=yards,
        weather=weather,
        farming=farming,
        programs=draw_programs(rng, farming),
    )


def _patches(rng: Generator, count: int) -> NDArray[np.int_]:
    """Each field joins the nearest of `count` fields."""
    places = np.stack(np.divmod(np.arange(FIELDS), FIELD_COLUMNS), axis=1)
    centres = places[rng.choice(FIELDS, count, replace=False)] + rng.uniform(-0.2, 0.2, (count, 2))
    nearest: NDArray[np.int_] = np.linalg.norm(places[:, None] - centres, axis=2).argmin(axis=1)
    return nearest


def _draw_wells(rng: Generator, thickness_m: float, catchment_m3_d: float) -> tuple[Well, ...]:
    # The column of fields by the stream has none, and no field has two.
    fields = [field for field in range(FIELDS) if field % FIELD_COLUMNS]
    wells = []
    for number, field in enumerate(rng.choice(fields, _SUPPLY_WELLS + _MONITORING_WELLS, False)):
        if number < _SUPPLY_WELLS:
            top_m = thickness_m * rng.uniform(0.05, 0.45)
            bottom_m = min(top_m + thickness_m * rng.uniform(0.25, 0.6), thickness_m)
            pumping_m3_d = round(catchment_m3_d * rng.uniform(0.03, 0.15))
        else:
            top_m = thickness_m * rng.uniform(0, 0.65)
            bottom_m, pumping_m3_d = top_m + rng.uniform(2, 5), 0
        wells.append(Well(_place_in(rng, field), round(top_m, 1), round(bottom_m, 1), pumping_m3_d))
    return tuple(wells)


def _draw_yards(rng: Generator, is_farmed: NDArray[np.bool_]) -> tuple[Yard, ...]:
    yards = []
    for field in rng.choice(np.flatnonzero(is_farmed), YARDS):
        first_year, last_year = int(rng.integers(1955, 2011)), None
        if rng.random() < 0.3:
            last_year = int(rng.integers(first_year + 10, 2026))
        manure_kg_y = 100 * int(rng.integers(80, 400))
        yards.append(Yard(_place_in(rng, field), manure_kg_y, first_year, last_year))
    return tuple(yards)


def _place_in(rng: Generator, field: int) -> Place:
    """Clear of the field's edges, and of the stream's cells."""
    corner = CELLS_PER_FIELD_SIDE * np.array(divmod(field, FIELD_COLUMNS))
    least = np.maximum(corner, (0, 1))
    return Place(*rng.uniform(least, corner + CELLS_PER_FIELD_SIDE - 1).tolist())
