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
_IMPLAUSIBLE_SD = 4
_MUCH_STREAM_WATER = 0.1


def summary_lines(
    model: Model, evidence: Evidence, posterior: Posterior, forecast: Forecast
) -> Iterator[str]:
    site, width = model.site, max(map(len, [*model.site.well_names, "well"]))
    yield f"{'well':{width}}  mean years above the water table  below it  denitrified  from yards"
    by_well = _lags_and_shares(model, Simulation(model, posterior.mode[None]))
    for name, *row in zip(site.well_names, *by_well, strict=True):
        yield "{:{}}  {:32.0f}  {:8.0f}  {:11.0%}  {:10.0%}".format(name, width, *row)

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
    yield from _doubts(model, posterior)


def _doubts(model: Model, posterior: Posterior) -> Iterator[str]:
    for name, from_fields in zip(model.site.well_names, model.aquifer.from_fields, strict=True):
        if (share := 1 - from_fields) > _MUCH_STREAM_WATER:
            yield f"{name} draws {share:.0%} from the stream, which is taken to be clean."
    strained = np.abs(posterior.mode) > _IMPLAUSIBLE_SD
    if names := [it for it in model.prior.names if model.prior.along(it)[strained].any()]:
        yield f"The fit needs implausible values of {', '.join(names)}. Check those records."


def _lags_and_shares(model: Model, fitted: Simulation) -> list[Array]:
    """By well. The yards' share is of the nitrate in the last past year."""
    pathways, fields = fitted.pathways, len(model.site.fields)
    # Yards add no water of their own.
    share = pathways.wells * pathways.water[0, 0] * (pathways.sources < fields)
    weights = share / share.sum(axis=1, keepdims=True)
    above_years = fitted.years_to_water_table()[0, model.source_fields[pathways.sources]]
    below_years = pathways.water[0, 1] * (1 + pathways.immobile_ratio[0])
    lost = 1 - pathways.nitrate[0, 0] / pathways.water[0, 0]
    leachate_mg_l = fitted.leachate_mg_l()
    total_mg_l = fitted.nitrate_mg_l(leachate_mg_l)[0, :, -1]
    leachate_mg_l[:, :fields] = 0
    from_yards = fitted.nitrate_mg_l(leachate_mg_l)[0, :, -1] / total_mg_l.clip(1e-6)
    return [weights @ above_years, weights @ below_years, weights @ lost, from_yards]
