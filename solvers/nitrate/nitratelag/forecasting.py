"""Carries the posterior, and the model's own error, through each program."""

import numpy as np
from scipy.special import ndtri

from nitratelag.evidence import ERRORS, Evidence
from nitratelag.model import Model, Simulation
from nitratelag.posterior import Posterior, fit, linearised
from nitratesite.forecasts import Array, Forecast
from nitratesite.site import Site

_NITRATE = ERRORS["nitrate"]


def forecast_site(site: Site) -> Forecast:
    model, evidence = Model(site), Evidence(site)
    return future_part(site, nitrate_by_year(model, evidence, fit(model, evidence)))


def nitrate_by_year(model: Model, evidence: Evidence, posterior: Posterior) -> Forecast:
    """For all of the site's years, the past too."""
    site = model.site

    def predicted(normals: Array) -> Array:
        simulation = Simulation(model, normals, future=True)
        runs = [simulation.nitrate_mg_l(simulation.leachate_mg_l(it)) for it in site.programs]
        return np.log(np.stack(runs, axis=1) + _NITRATE.offset)

    logs, sensitivities = linearised(predicted, posterior.mode)
    variance = np.full(logs.shape, _NITRATE.drift**2)
    # Kriging: the part of a well's residuals that is drift goes on, and fades.
    for series in (series for series in evidence.series if series.kind == "nitrate"):
        well, drift = site.well_names.index(series.place), series.drift(np.array(site.years))
        gain = np.linalg.solve(series.covariance(posterior.inflation), drift.T).T
        logs[:, well] += gain @ posterior.residuals[series.rows]
        sensitivities[:, well] -= gain @ posterior.sensitivities[series.rows]
        variance[:, well] -= (gain * drift).sum(axis=1)
    variance += (sensitivities @ posterior.covariance * sensitivities).sum(axis=-1)
    bounds = (logs + ndtri(share) * np.sqrt(variance) for share in (0.05, 0.5, 0.95))
    return Forecast(*((np.exp(bound) - _NITRATE.offset).clip(0) for bound in bounds))


def future_part(site: Site, nitrate: Forecast) -> Forecast:
    return Forecast(*(bound[..., len(site.past_years) :] for bound in nitrate))
