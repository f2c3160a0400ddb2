"""The files of a forecast, and of the truth that it is held against."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nitratesite.site import Concentration, Name, Site, Year
from nitratesite.tables import InputError, Table, number, read_table, write_table

Array = NDArray[np.float64]
_Forecasted = Annotated[float, number(0, 1e6)]


class Forecast(NamedTuple):
    """Nitrate as mg N/L, by program, well and year. `low` to `high` is the 90% interval."""

    low: Array
    median: Array
    high: Array


class _ForecastRow(NamedTuple):
    program: Name
    well: Name
    year: Year
    low_mg_l: _Forecasted
    median_mg_l: _Forecasted
    high_mg_l: _Forecasted


class _TruthRow(NamedTuple):
    program: Name
    well: Name
    year: Year
    nitrate_mg_l: Concentration


def write_forecast(path: Path, site: Site, forecast: Forecast) -> None:
    values = np.stack(forecast, axis=-1).reshape(-1, 3).round(4).tolist()
    rows = ([*case, *three] for case, three in zip(_cases(site), values, strict=True))
    write_table(path, [_ForecastRow._fields, *rows])


def read_forecast(path: Path, site: Site) -> Forecast:
    table = read_table(path, _ForecastRow)
    table.require(
        lambda it: it.low_mg_l <= it.median_mg_l <= it.high_mg_l,
        "low, median and high must rise in that order",
    )
    return Forecast(*_by_case(table, site))


def read_truth(path: Path, site: Site) -> Array:
    truth: Array = _by_case(read_table(path, _TruthRow), site)[0]
    return truth


def _cases(site: Site) -> Sequence[tuple[str, str, int]]:
    return list(itertools.product(site.programs, site.well_names, site.forecast_years))


def _by_case[Row: (_ForecastRow, _TruthRow)](table: Table[Row], site: Site) -> Array:
    cases, values = _cases(site), {row[:3]: row[3:] for row in table}
    known = set(cases)
    table.require_unique("program", "well", "year")
    table.require(lambda it: it[:3] in known, "the site has no such program, well or year")
    if lacking := next((case for case in cases if case not in values), None):
        raise InputError("{}: add the row of {}, {} and {}".format(table.path, *lacking))
    shape = (len(site.programs), len(site.wells), len(site.forecast_years))
    return np.array([values[case] for case in cases]).T.reshape(-1, *shape)
