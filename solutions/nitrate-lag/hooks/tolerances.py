"""Usage: tolerances.py SITES SEED. Prints the gates, from what a site's records can tell.

An ideal forecaster knows the generator's equations, priors and noise, and sees through every gap
and slip. Its posterior is taken by linearising MODFLOW and the soil model about each site's true
unknowns, which is the first-order, second-moment analysis of Doherty (2015). No part of the
reference is used.
"""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from nitratesite.forecasts import Array, Forecast
from nitratesite.measures import measure_site, summarise

from nlgenerator.catchment import Truth, aquifer_response, simulate, vadose_response
from nlgenerator.ground import AQUIFER_UNKNOWNS, VADOSE_UNKNOWNS, Ground
from nlgenerator.monitoring import expected_logs, noise_covariance
from nlgenerator.records import LIMIT_MG_L
from nlgenerator.sites import draw_site, site_rng
from nlgenerator.weather import PAST_YEARS

# A forecaster whose errors are this many times the ideal one's must pass this share of seeds.
ALLOWANCE, PASSING_SHARE = 1.25, 0.999
SITES_PER_GRADING = 32
_NUDGE, _DRAWS, _GRADINGS = 0.1, 200, 5000
_NINETY_PERCENT_SD = 1.645

Measures = dict[str, Array]


def ideal_forecasts(seed: int, number: int) -> tuple[list[str], dict[float, list[Measures]]]:
    """The site's programs, and the measures of many forecasts by how much they are widened."""
    ground, readings = draw_site(rng := site_rng(seed, number))
    runs = [(expected_logs(readings, *run), _future_logs(run[1])) for run in _nudged(ground)]
    observed, future = (np.stack(values, axis=-1) for values in zip(*runs, strict=True))
    to_observed, to_future = ((it[..., 1:] - it[..., :1]) / _NUDGE for it in (observed, future))
    information = to_observed.T @ np.linalg.solve(noise_covariance(readings), to_observed)
    posterior = np.linalg.inv(np.eye(len(information)) + information)
    spread = to_future @ np.linalg.cholesky(posterior)
    half_width = _NINETY_PERCENT_SD * np.linalg.norm(spread, axis=-1)

    def measured(error: Array, factor: float) -> Measures:
        logs = (future[..., 0] + factor * (error + side * half_width) for side in (-1, 0, 1))
        return measure_site(Forecast(*map(np.expm1, logs)), np.expm1(future[..., 0]), LIMIT_MG_L)

    errors = [spread @ rng.standard_normal(len(posterior)) for _ in range(_DRAWS)]
    by_factor = {factor: [measured(it, factor) for it in errors] for factor in (1, ALLOWANCE)}
    return list(ground.layout.programs), by_factor


def _nudged(ground: Ground) -> Iterator[tuple[Ground, Truth]]:
    """The site as it is, and then with each unknown a little larger."""
    vadose, aquifer = vadose_response(ground), aquifer_response(ground)
    yield ground, simulate(ground, vadose, aquifer)

    def nudged(name: str, nudge: Array | float) -> Ground:
        return Ground(ground.layout, ground.unknowns | {name: ground.unknowns[name] + nudge})

    # The columns are apart, so one run serves every field.
    wetter = vadose_response(nudged("field_storage", _NUDGE))
    for name, values in ground.unknowns.items():
        for nudge in _NUDGE * np.eye(len(values)):
            other, columns = nudged(name, nudge), vadose
            if name == "field_storage":
                columns = np.where(nudge > 0, wetter, vadose)
            elif name in (*VADOSE_UNKNOWNS, "evaporation"):
                columns = vadose_response(other)
            yield other, simulate(other, columns, None if name in AQUIFER_UNKNOWNS else aquifer)


def _future_logs(truth: Truth) -> Array:
    return np.log1p([series[PAST_YEARS:].T for series in truth.nitrate_mg_l.values()])


def main(site_count: int, seed: int) -> None:
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sites = list(pool.map(partial(ideal_forecasts, seed), range(site_count)))
    rng, programs = np.random.default_rng(seed), sites[0][0]
    picks = rng.integers((site_count, _DRAWS), size=(_GRADINGS, SITES_PER_GRADING, 2))
    ideal, allowed = (
        [summarise([sites[n][1][factor][draw] for n, draw in it], programs) for it in picks]
        for factor in (1, ALLOWANCE)
    )
    for name in ideal[0]:
        share = 1 - PASSING_SHARE if name == "coverage" else PASSING_SHARE
        limit = np.quantile([values[name] for values in allowed], share)
        target = np.mean([values[name] for values in ideal])
        print(f"{name} = {{ limit = {limit:.3g}, target = {target:.3g} }}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
