"""Lumped models, used as a practitioner would: one distribution of ages for each well.

None has a soil model, so each is driven by the nitrogen that is spread upstream of the well, with
a fitted gain and background. Where a peer only routes a history, its ages are fitted here to the
nitrate and the tritium together, with a robust loss.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pastas
from gwtransport.advection import gamma_infiltration_to_extraction
from komanawa.gw_age_tools import exponential_piston_flow_cdf
from nitratelag.land_use import land_use
from nitratesite.forecasts import Array
from nitratesite.site import Site, Well
from scipy.optimize import least_squares

# From a mean age, and the share of it that is spread out, to the share of each age in years.
Ages = Callable[[float, float], Array]

_OLDEST_YEARS = 300
_TRITIUM_KEPT = 0.5 ** (np.arange(_OLDEST_YEARS) / 12.32)
# The logarithms of the gain in mg/L for a kg/ha, the background, the mean age, and its spread.
_START = np.log([0.06, 2, 35, 0.5])
_START_SD = np.array([0.8, 0.8, 0.7, 0.5])
_ERROR_SD = 0.12


class Records(NamedTuple):
    """Of one well. Samples are rows of a year's index and a value."""

    spread_kg_ha: Array
    tritium_tu: Array
    nitrate_samples: Array
    tritium_samples: Array


def forecast_with(peer: Callable[[Records], Array], site: Site) -> Array:
    """By program, well and year."""
    uses = (land_use(site, program) for program in site.programs)
    spread_kg_ha = np.array([use.fertilizer_kg_ha + use.manure_kg_ha for use in uses])
    tritium_tu = np.array([it.tritium_tu for it in site.weather])
    wells = [
        peer(Records(spread_kg_ha @ _upstream(site, well), tritium_tu, *_samples(site, well)))
        for well in site.wells
    ]
    return np.stack(wells, axis=1)[..., len(site.past_years) :].clip(0)


def _upstream(site: Site, well: Well) -> Array:
    """Weights on the fields from the well towards the divide."""
    x_min, x_max, y_min, y_max = np.array([field[2:6] for field in site.fields]).T
    aside_m = well.y_m - np.clip(well.y_m, y_min, y_max)
    along_m = (x_max - np.maximum(x_min, well.x_m)).clip(0)
    weights: Array = along_m * np.exp(-((aside_m / 150) ** 2))
    return weights / float(weights.sum())


def _samples(site: Site, well: Well) -> list[Array]:
    """A non-detect counts as half its limit."""
    rows = [
        [
            (it.date - site.years[0], it.value.value / (1 + it.value.censored))
            for it in site.samples
            if (it.well, it.analyte) == (well.well, analyte)
        ]
        for analyte in ("nitrate", "tritium")
    ]
    return [np.array(samples).reshape(-1, 2) for samples in rows]


def _routed(history: Array, ages: Array) -> Array:
    padded = np.concatenate([np.full(len(ages) - 1, history[0]), history])
    return np.convolve(padded, ages, "valid")


def _lumped(ages_of: Ages, records: Records) -> Array:
    def model(normals: Array) -> tuple[Array, Array]:
        gain, background, mean_years, spread = np.exp(_START + _START_SD * normals)
        ages = ages_of(mean_years, min(spread, 1))
        nitrate = [background + gain * _routed(it, ages) for it in records.spread_kg_ha]
        return np.array(nitrate), _routed(records.tritium_tu, ages * _TRITIUM_KEPT)

    def residuals(normals: Array) -> Array:
        nitrate, tritium = model(normals)
        pairs = ((nitrate[0], records.nitrate_samples), (tritium, records.tritium_samples))
        errors = [np.log1p(fit[it[:, 0].astype(int)]) - np.log1p(it[:, 1]) for fit, it in pairs]
        return np.concatenate([normals, np.concatenate(errors) / _ERROR_SD])

    fitted = least_squares(
        residuals, np.zeros(4), bounds=(-2.5, 2.5), loss="soft_l1", diff_step=[0.01] * 4
    )
    return model(fitted.x)[0]


def _exponential_piston_ages(mean_years: float, spread: float) -> Array:
    edges_years = np.arange(_OLDEST_YEARS) + 0.5
    younger: Array = exponential_piston_flow_cdf(edges_years, mean_years, spread)
    return np.diff(younger, prepend=0)


def _gamma_ages(mean_years: float, spread: float) -> Array:
    """A year is given to the library as a day, since it counts in days."""
    edges = pd.date_range("2000", periods=_OLDEST_YEARS + 2)
    pulse = np.eye(1, _OLDEST_YEARS + 1, 1)[0]
    response: Array = gamma_infiltration_to_extraction(
        cin=pulse,
        flow=np.ones_like(pulse),
        tedges=edges,
        cout_tedges=edges,
        mean=mean_years,
        std=spread * mean_years,
        n_bins=40,
    )
    return np.nan_to_num(response[1:])


def _pastas(records: Records) -> Array:
    """A year is given to it as a day too. It takes no tracers."""
    years, values = records.nitrate_samples.T
    if len(set(years)) < 4:
        return np.full(records.spread_kg_ha.shape, np.median(values) if len(values) else 0)
    days = pd.date_range("2000", periods=_OLDEST_YEARS + records.spread_kg_ha.shape[1])
    observed = pd.Series(values, days[_OLDEST_YEARS + years.astype(int)]).groupby(level=0).median()

    def model_of(spread_kg_ha: Array) -> pastas.Model:
        model = pastas.Model(observed)
        stress = pd.Series(np.pad(spread_kg_ha, (_OLDEST_YEARS, 0), "edge"), days)
        pastas.StressModel(model, stress, pastas.Gamma(), "nitrogen", settings="prec")
        return model

    pastas.set_log_level("ERROR")
    fitted = model_of(records.spread_kg_ha[0])
    bounds = {"nitrogen_A": (0.005, 0.06, 0.4), "nitrogen_n": (1, 4, 12), "nitrogen_a": (1, 9, 25)}
    for name, (least, start, most) in (bounds | {"constant_d": (0, 2, 10)}).items():
        fitted.set_parameter(name, initial=start, pmin=least, pmax=most)
    fitted.solve(warmup=_OLDEST_YEARS, report=False, initial=False, loss="soft_l1")
    span = {"tmin": days[_OLDEST_YEARS], "tmax": days[-1], "warmup": _OLDEST_YEARS}
    optimal = fitted.parameters["optimal"].to_numpy()
    return np.array([model_of(it).simulate(optimal, **span) for it in records.spread_kg_ha])


PEERS: dict[str, Callable[[Records], Array]] = {
    "pastas": _pastas,
    "gwtransport": lambda records: _lumped(_gamma_ages, records),
    "komanawa-gw-age-tools": lambda records: _lumped(_exponential_piston_ages, records),
}
