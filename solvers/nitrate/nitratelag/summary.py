"""The fit and the forecast in a few lines, for a person."""

from collections.abc import Iterator

import numpy as np

from nitratelag.evidence import Evidence
from nitratelag.model import Model, Simulation
from nitratelag.posterior import Posterior
from nitratesite.forecasts import Array, Forecast
from nitratesite.measures import years_until_met

# A variance so inflated means a residual of 4 standard deviations.
_OUTLIER_INFLATION = 4.2
_MANY_OUTLIERS = 0.1


def summary_lines(
    model: Model, evidence: Evidence, posterior: Posterior, forecast: Forecast
) -> Iterator[str]:
    site, fitted = model.site, Simulation(model, posterior.mode[None])
    wells, fields, (water,), (nitrate,) = fitted.pathways
    unsaturated = water.sum(axis=1, keepdims=True) * fitted.vadose_ages[0, fields]
    above, in_aquifer = (_median_years(wells @ ages) for ages in (unsaturated, water))
    lost = 1 - (wells @ nitrate).sum(axis=1) / (wells @ water).sum(axis=1)
    width = max(map(len, [*site.well_names, "well"]))
    yield f"{'well':{width}}  years above the water table  years below  denitrified"
    for name, *row in zip(site.well_names, above, in_aquifer, lost, strict=True):
        yield "{:{}}  {:27}  {:11}  {:11.0%}".format(name, width, *row)

    yield f"\nWithin {site.outline.limit_mg_l:g} mg N/L for good from (soonest, latest):"
    labels = ["now", *map(str, site.forecast_years[1:]), "later"]
    met = years_until_met(np.array(forecast), site.outline.limit_mg_l).astype(int)
    for program, by_well in zip(site.programs, np.moveaxis(met, 0, -1), strict=True):
        years = ["{1} ({0}, {2})".format(*(labels[n] for n in it)) for it in by_well]
        yield program
        yield from (
            f"  {it:{width}}  {when}" for it, when in zip(site.well_names, years, strict=True)
        )

    outliers = posterior.inflation > _OUTLIER_INFLATION
    yield f"\n{outliers.sum()} of {len(evidence.logs)} measurements were taken for outliers."
    if outliers.mean() > _MANY_OUTLIERS:
        yield "That is many. Check the units and the plots before you rely on this forecast."


def _median_years(ages: Array) -> list[int]:
    younger = ages.cumsum(axis=1)
    return [int(np.searchsorted(row, row[-1] / 2)) for row in younger]
