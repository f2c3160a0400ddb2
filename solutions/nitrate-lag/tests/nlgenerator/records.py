"""The CSV files of a site, with the gaps and slips of real records."""

import csv
import itertools
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path

import numpy as np
from numpy.random import Generator

from nlgenerator import aquifer, vadose
from nlgenerator.farming import CROPS, USUAL_YEARS
from nlgenerator.layout import (
    FIELD_COLUMNS,
    FIELD_ROWS,
    FIELDS,
    MATERIALS,
    SOILS,
    ZONES,
    Layout,
    Place,
)
from nlgenerator.modflow import Array
from nlgenerator.monitoring import Reading
from nlgenerator.weather import FIRST_FORECAST_YEAR, PAST_YEARS, YEARS

Rows = Iterator[Sequence[object]]
Measured = dict[Reading, list[float]]

LIMIT_MG_L = 11.3
_SLIP_CHANCE = 0.03
_NITRATE_OVER_NITROGEN = 4.43


def write_records(rng: Generator, folder: Path, layout: Layout, measured: Measured) -> None:
    weather = layout.weather
    size = (round(layout.length_m), round(layout.width_m), layout.thickness_m)
    tables: dict[str, Iterable[Sequence[object]]] = {
        "site": [
            ("length_m", "width_m", "aquifer_thickness_m", "limit_mg_l", "first_forecast_year"),
            (*size, LIMIT_MG_L, FIRST_FORECAST_YEAR),
        ],
        "weather": [
            ("year", *vars(weather)),
            *zip(YEARS, *vars(weather).values(), strict=True),
        ],
        "fields": _fields(layout),
        "farming": _farming(rng, layout),
        "wells": _wells(layout),
        "yards": _yards(layout),
        "logs": _logs(rng, layout, measured),
        "samples": _samples(rng, measured),
        "cores": _cores(layout, measured),
        "programs": _programs(layout),
    }
    for name, rows in tables.items():
        write_table(folder / f"{name}.csv", rows)


def write_truth(path: Path, nitrate_mg_l: dict[str, Array]) -> None:
    rows = [
        (program, _well(well), YEARS[PAST_YEARS + year], round(value, 3))
        for program, series in nitrate_mg_l.items()
        for (well, year), value in np.ndenumerate(series[PAST_YEARS:].T)
    ]
    write_table(path, [("program", "well", "year", "nitrate_mg_l"), *rows])


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        cells = ([f"{it:g}" if isinstance(it, float) else it for it in row] for row in rows)
        csv.writer(file, lineterminator="\n").writerows(cells)


def yes_or_no(answer: object) -> str:
    return "yes" if answer else "no"


def _well(number: int) -> str:
    return f"W{number + 1}"


def _field(number: int) -> str:
    return f"F{number + 1}"


def _zone(number: int) -> str:
    return chr(ord("A") + number)


def _fields(layout: Layout) -> Rows:
    yield "field", "zone", "x_min_m", "x_max_m", "y_min_m", "y_max_m", "soil", "depth_to_water_m"
    length_m, width_m = layout.length_m / FIELD_COLUMNS, layout.width_m / FIELD_ROWS
    for field in range(FIELDS):
        row, column = divmod(field, FIELD_COLUMNS)
        bounds = (column * length_m, (column + 1) * length_m, row * width_m, (row + 1) * width_m)
        soil, depth_m = SOILS[layout.soil_of_field[field]], layout.depth_to_water_m[field]
        yield _field(field), _zone(layout.zone_of_field[field]), *bounds, soil, depth_m


def _farming(rng: Generator, layout: Layout) -> Rows:
    yield "zone", "year", "crop", "fertilizer_kg_ha", "manure_kg_ha", "cover_crop"
    farming, years = layout.farming, YEARS[:PAST_YEARS]
    census = years % rng.choice((5, 10)) == 0
    for zone in range(ZONES):
        kept = (years >= rng.integers(1975, 2006)) & (rng.random(PAST_YEARS) > 0.15)
        lost_from = rng.integers(PAST_YEARS)
        kept[lost_from : lost_from + rng.integers(3, 12)] = False
        kept[-USUAL_YEARS:] = True
        for year in np.flatnonzero(kept | census):
            at = (year, zone)
            rates = (farming.fertilizer_kg_ha[at], farming.manure_kg_ha[at])
            crop, cover_crop = CROPS[farming.crop[at]], yes_or_no(farming.cover_crop[at])
            yield _zone(zone), years[year], crop, *rates, cover_crop


def _wells(layout: Layout) -> Rows:
    yield "well", "x_m", "y_m", "depth_to_water_m", "screen_top_m", "screen_base_m", "pumping_m3_d"
    for number, well in enumerate(layout.wells):
        depth_m = layout.depth_to_water_m[well.place.field]
        screen_m = (depth_m + well.screen_top_m, depth_m + well.screen_bottom_m)
        yield _well(number), *_metres(layout, well.place), depth_m, *screen_m, well.pumping_m3_d


def _yards(layout: Layout) -> Rows:
    yield "yard", "x_m", "y_m", "manure_kg_y", "first_year", "last_year"
    for number, (place, *facts) in enumerate(layout.yards):
        yield f"Y{number + 1}", *_metres(layout, place), *facts


def _metres(layout: Layout, place: Place) -> Array:
    cells: Array = np.array([place.column, place.row]) + 0.5
    return np.round(cells * np.array(layout.cell_size_m, dtype=np.float64))


def _logs(rng: Generator, layout: Layout, measured: Measured) -> Rows:
    """A hole ends a little below its screen, so it may miss the aquitard or the reduced zone."""
    yield "well", "top_m", "base_m", "material", "colour"
    fronts_m = {it.place: values[0] for it, values in measured.items() if it.kind == "front"}
    aquitard = (
        np.zeros(2) if layout.aquitard_layer is None else layout.aquitard_layer + np.arange(2)
    )
    for number, well in enumerate(layout.wells):
        field = well.place.field
        water_m, bases_m = layout.depth_to_water_m[field], layout.stratum_bases_m[field]
        end_m = water_m + min(well.screen_bottom_m + rng.uniform(1, 8), layout.thickness_m)
        front_m = water_m + max(0, fronts_m.get(number, np.inf))
        aquitard_m = water_m + aquitard * layout.thickness_m / aquifer.LAYERS
        changes_m = np.array([0, *bases_m, water_m, front_m, *aquitard_m, end_m])
        beds = []
        for top_m, base_m in itertools.pairwise(np.unique(changes_m.clip(max=end_m).round(1))):
            middle_m = (top_m + base_m) / 2
            material = "clay" if aquitard_m[0] < middle_m < aquitard_m[1] else "sand"
            if middle_m < water_m:
                material = MATERIALS[layout.strata[np.searchsorted(bases_m, middle_m)]]
            beds.append((top_m, base_m, material, "grey" if middle_m > front_m else "brown"))
        for look, same in itertools.groupby(beds, lambda bed: bed[2:]):
            run = list(same)
            yield _well(number), run[0][0], run[-1][1], *look


def _samples(rng: Generator, measured: Measured) -> Rows:
    yield "well", "date", "analyte", "value"
    better_lab_from = rng.integers(1990, 2006)
    rows = []
    for (kind, well, year, _), values in measured.items():
        nitrate_limit = 0.5 if year >= better_lab_from else 2
        if limit := {"nitrate": nitrate_limit, "chloride": 1, "tritium": 0.8, "sf6": 0.2}.get(kind):
            for value in values:
                reported = _slip(rng, kind, value) if rng.random() < _SLIP_CHANCE else value
                day = date(year, 1, 1) + timedelta(int(rng.integers(365)))
                text = f"<{limit}" if reported < limit else f"{reported:.3g}"
                rows.append((_well(well), day, kind, text))
    yield from sorted(rows)


def _slip(rng: Generator, kind: str, value: float) -> float:
    """Road salt; air or rain in a tracer's sample; nitrate in the wrong unit, or stale water."""
    if kind == "chloride":
        return value * rng.uniform(1.5, 3)
    if kind != "nitrate":
        return value + rng.uniform(3, 12)
    return value * float(rng.choice((_NITRATE_OVER_NITROGEN, 0.1, rng.uniform(0.2, 0.6))))


def _cores(layout: Layout, measured: Measured) -> Rows:
    yield "field", "year", "depth_m", "water_content", "nitrate_mg_l"
    for reading, (nitrate_mg_l, *_) in measured.items():
        if reading.kind == "pore_nitrate":
            (content,) = measured[reading._replace(kind="water_content")]
            depth_m = (reading.layer + 0.5) * layout.depth_to_water_m[reading.place] / vadose.LAYERS
            values = (round(depth_m, 2), round(content, 3), round(max(nitrate_mg_l, 0), 1))
            yield _field(reading.place), reading.year, *values


def _programs(layout: Layout) -> Rows:
    yield "program", "zone", "first_year", "nitrogen_share", "cover_crop", "lined_stores"
    for name, steps in layout.programs.items():
        for zone, first_year, share, *measures in steps:
            yield name, _zone(zone), first_year, share, *map(yes_or_no, measures)
