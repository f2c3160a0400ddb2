"""A site's records, read and checked. README.md in this package describes the files."""

import itertools
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

from nitratesite import tables
from nitratesite.tables import InputError, Table, number, one_of, read_table

CROPS = ("cereal", "maize", "grass", "woodland")
SOILS = ("sand", "loam", "clay")
MATERIALS = ("gravel", "sand", "silt", "till", "clay")
ANALYTES = ("nitrate", "chloride", "tritium", "sf6")
MAX_FIELDS, MAX_WELLS, MAX_PROGRAMS, MAX_YEARS = 100, 20, 12, 200
MAX_YARDS, MAX_SAMPLES, MAX_CORE_SLICES = 30, 5000, 500
# Business as usual repeats the mean of this many years.
USUAL_YEARS = 5


class Result(NamedTuple):
    """If `censored`, the value is the detection limit, and the result was below it."""

    value: float
    censored: bool


def _result(text: str) -> Result:
    return Result(number(0, 10_000)(text.removeprefix("<")), text.startswith("<"))


Name = Annotated[str, tables.name]
Year = Annotated[int, tables.year]
YesOrNo = Annotated[bool, tables.yes_or_no]
Distance = Annotated[float, number(0, 100_000)]
Depth = Annotated[float, number(0, 1000)]
Rate = Annotated[float, number(0, 2000)]
Concentration = Annotated[float, number(0, 10_000)]


class Outline(NamedTuple):
    length_m: Annotated[float, number(100, 100_000)]
    width_m: Annotated[float, number(100, 100_000)]
    aquifer_thickness_m: Annotated[float, number(1, 1000)]
    limit_mg_l: Annotated[float, number(0.1, 1000)]
    first_forecast_year: Year


class Weather(NamedTuple):
    year: Year
    rain_mm: Annotated[float, number(50, 10_000)]
    pet_mm: Annotated[float, number(50, 3000)]
    tritium_tu: Concentration
    sf6_pptv: Concentration


class Field(NamedTuple):
    field: Name
    zone: Name
    x_min_m: Distance
    x_max_m: Distance
    y_min_m: Distance
    y_max_m: Distance
    soil: Annotated[str, one_of(*SOILS)]
    depth_to_water_m: Annotated[float, number(0.1, 1000)]


class Season(NamedTuple):
    zone: Name
    year: Year
    crop: Annotated[str, one_of(*CROPS)]
    fertilizer_kg_ha: Rate
    manure_kg_ha: Rate
    cover_crop: YesOrNo


class Well(NamedTuple):
    well: Name
    x_m: Distance
    y_m: Distance
    depth_to_water_m: Depth
    screen_top_m: Depth
    screen_base_m: Depth
    pumping_m3_d: Annotated[float, number(0, 1e6)]


class Yard(NamedTuple):
    yard: Name
    x_m: Distance
    y_m: Distance
    manure_kg_y: Annotated[float, number(0, 1e7)]
    first_year: Year
    last_year: Annotated[int | None, lambda text: tables.year(text) if text else None]


class Bed(NamedTuple):
    well: Name
    top_m: Depth
    base_m: Depth
    material: Annotated[str, one_of(*MATERIALS)]
    colour: Annotated[str, one_of("brown", "grey")]


class Sample(NamedTuple):
    well: Name
    date: Year
    analyte: Annotated[str, one_of(*ANALYTES)]
    value: Annotated[Result, _result]


class CoreSlice(NamedTuple):
    field: Name
    year: Year
    depth_m: Annotated[float, number(0.01, 1000)]
    water_content: Annotated[float, number(0.001, 1)]
    nitrate_mg_l: Concentration


class Step(NamedTuple):
    program: Name
    zone: Name
    first_year: Year
    nitrogen_share: Annotated[float, number(0, 5)]
    cover_crop: YesOrNo
    lined_stores: YesOrNo


@dataclass(frozen=True)
class Site:
    outline: Outline
    weather: Table[Weather]
    fields: Table[Field]
    farming: Table[Season]
    wells: Table[Well]
    yards: Table[Yard]
    logs: Table[Bed]
    samples: Table[Sample]
    cores: Table[CoreSlice]
    steps: Table[Step]

    @property
    def files(self) -> list[Path]:
        paths = [it.path for it in vars(self).values() if isinstance(it, Table)]
        return [paths[0].with_name("site.csv"), *paths]

    @property
    def years(self) -> range:
        return range(self.weather[0].year, self.weather[-1].year + 1)

    @property
    def past_years(self) -> range:
        return range(self.years.start, self.outline.first_forecast_year)

    @property
    def forecast_years(self) -> range:
        return range(self.outline.first_forecast_year, self.years.stop)

    @property
    def programs(self) -> list[str]:
        return list(dict.fromkeys(step.program for step in self.steps))

    @property
    def well_names(self) -> list[str]:
        return [well.well for well in self.wells]


def read_site(folder: Path) -> Site:
    """Raises InputError."""
    outlines = read_table(folder / "site.csv", Outline)
    outlines.require_rows(1, 1)
    site = Site(
        outline=outlines[0],
        weather=read_table(folder / "weather.csv", Weather),
        fields=read_table(folder / "fields.csv", Field),
        farming=read_table(folder / "farming.csv", Season),
        wells=read_table(folder / "wells.csv", Well),
        yards=read_table(folder / "yards.csv", Yard),
        logs=read_table(folder / "logs.csv", Bed),
        samples=read_table(folder / "samples.csv", Sample),
        cores=read_table(folder / "cores.csv", CoreSlice),
        steps=read_table(folder / "programs.csv", Step),
    )
    _check_weather(site.weather)
    message = "first_forecast_year must lie within weather.csv, after at least 10 of its years"
    outlines.require(lambda it: it.first_forecast_year in site.years[10:], message)
    _check_fields(site)
    _check_farming(site)
    _check_wells(site)
    _check_yards(site)
    _check_measurements(site)
    return site


def _check_weather(weather: Table[Weather]) -> None:
    weather.require_rows(11, MAX_YEARS)
    expected = itertools.count(weather[0].year)
    weather.require(lambda it: it.year == next(expected), "give every year once, in rising order")


def _check_fields(site: Site) -> None:
    fields, (length_m, width_m, *_) = site.fields, site.outline
    fields.require_rows(1, MAX_FIELDS)
    fields.require_unique("field")
    fields.require(
        lambda it: it.x_min_m < it.x_max_m <= length_m and it.y_min_m < it.y_max_m <= width_m,
        "each minimum must be under its maximum, and the field within the size in site.csv",
    )

    def shared_m2(one: Field, other: Field) -> float:
        along_m = min(one.x_max_m, other.x_max_m) - max(one.x_min_m, other.x_min_m)
        across_m = min(one.y_max_m, other.y_max_m) - max(one.y_min_m, other.y_min_m)
        return max(along_m, 0) * max(across_m, 0)

    fields.require(
        lambda it: not any(shared_m2(it, other) for other in fields if other is not it),
        "this field overlaps another; move an edge",
    )
    if (share := sum(shared_m2(it, it) for it in fields) / (length_m * width_m)) < 0.99:
        raise InputError(f"{fields.path}: covers {share:.0%} of the site; add the other fields")


def _check_farming(site: Site) -> None:
    zones, farmed = {it.zone for it in site.fields}, {it.zone for it in site.farming}
    unknown_zone = "no field has this zone; spell it as in fields.csv"
    site.farming.require_unique("zone", "year")
    site.farming.require(lambda it: it.zone in zones, unknown_zone)
    site.farming.require(lambda it: it.year in site.past_years, _outside_the_past(site))
    site.fields.require(lambda it: it.zone in farmed, "farming.csv has no row for this zone")
    site.steps.require_unique("program", "zone", "first_year")
    site.steps.require(lambda it: it.zone in zones, unknown_zone)
    years = site.forecast_years
    site.steps.require(
        lambda it: it.first_year in years, f"give a first_year from {years[0]} to {years[-1]}"
    )
    if not 1 <= len(site.programs) <= MAX_PROGRAMS:
        raise InputError(f"{site.steps.path}: give 1 to {MAX_PROGRAMS} programs")


def _check_wells(site: Site) -> None:
    wells, outline = site.wells, site.outline
    wells.require_rows(1, MAX_WELLS)
    wells.require_unique("well")
    wells.require(
        lambda it: 0 < it.x_m < outline.length_m and it.y_m <= outline.width_m,
        "the well must lie between the stream and the divide of site.csv",
    )
    wells.require(
        lambda it: (
            max(it.screen_top_m, it.depth_to_water_m)
            < min(it.screen_base_m, it.depth_to_water_m + outline.aquifer_thickness_m)
        ),
        "the screen must reach into the aquifer; give its top and base as depths below ground",
    )
    site.logs.require(lambda it: it.top_m < it.base_m, "top_m must be less than base_m")


def _check_yards(site: Site) -> None:
    yards, outline = site.yards, site.outline
    yards.require_rows(0, MAX_YARDS)
    yards.require_unique("yard")
    yards.require(
        lambda it: it.x_m <= outline.length_m and it.y_m <= outline.width_m,
        "the yard must lie within the size in site.csv",
    )
    yards.require(
        lambda it: it.last_year is None or it.first_year <= it.last_year,
        "last_year is before first_year; leave it empty for a store that is still in use",
    )


def _check_measurements(site: Site) -> None:
    wells, depths_m = set(site.well_names), {it.field: it.depth_to_water_m for it in site.fields}
    unknown_well = "no such well; spell it as in wells.csv"
    site.samples.require_rows(1, MAX_SAMPLES)
    site.cores.require_rows(0, MAX_CORE_SLICES)
    site.logs.require(lambda it: it.well in wells, unknown_well)
    site.samples.require(lambda it: it.well in wells, unknown_well)
    site.samples.require(lambda it: it.date in site.past_years, _outside_the_past(site))
    site.cores.require(lambda it: it.field in depths_m, "no such field; spell it as in fields.csv")
    site.cores.require(lambda it: it.year in site.past_years, _outside_the_past(site))
    site.cores.require(
        lambda it: it.depth_m <= depths_m[it.field], "this is below the field's water table"
    )


def _outside_the_past(site: Site) -> str:
    first, last = site.past_years[0], site.past_years[-1]
    return f"the year must be from {first} to {last}, as weather.csv and site.csv have them"
