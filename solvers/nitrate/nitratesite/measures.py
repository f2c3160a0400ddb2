"""How far a forecast is from the truth. The verifier holds these against its gates."""

from collections.abc import Mapping, Sequence

import numpy as np

from nitratesite.forecasts import Array, Forecast

# Errors count against a well's mean concentration, or against this if that is less.
SMALLEST_SCALE_MG_L = 5
# A flat curve has no sharp year, so any year is right in which the truth is this near.
PEAK_SLACK, LIMIT_SLACK = 0.02, 0.05
# The interval score of Gneiting and Raftery (2007) charges 2 / (1 - 0.9) for a miss.
MISS_PENALTY = 20


def measure_site(forecast: Forecast, truth: Array, limit_mg_l: float) -> dict[str, Array]:
    """Each measure by program and well: in years, or else in percent.

    The first program is the one that the others' effects are taken from.
    """
    low, median, high = forecast
    percent = 100 / np.maximum(truth.mean(axis=2), SMALLEST_SCALE_MG_L)
    error, missed = median - truth, np.maximum(low - truth, 0) + np.maximum(truth - high, 0)
    near_peak = truth >= (1 - PEAK_SLACK) * truth.max(axis=2, keepdims=True)
    from_peak = np.abs(np.arange(truth.shape[2]) - median.argmax(axis=2, keepdims=True))
    met = years_until_met(median, limit_mg_l)
    soonest, latest = (years_until_met(truth, limit_mg_l * (1 + s * LIMIT_SLACK)) for s in (1, -1))
    return {
        "trajectory": np.abs(error).mean(axis=2) * percent,
        "effect": np.abs(error[1:] - error[0]).mean(axis=2) * percent[0],
        "peak": np.abs(median.max(axis=2) - truth.max(axis=2)) * percent,
        "peak-year": np.where(near_peak, from_peak, np.inf).min(axis=2),
        "limit-year": np.abs(met - met.clip(soonest, latest)),
        "interval-score": (high - low + MISS_PENALTY * missed).mean(axis=2) * percent,
        "coverage": 100 * (missed == 0).mean(axis=2),
    }


def years_until_met(series: Array, limit_mg_l: float) -> Array:
    """The years that pass before it is within the limit for good: all of them, if it never is."""
    years: Array = ((series > limit_mg_l) * np.arange(1.0, series.shape[-1] + 1)).max(axis=-1)
    return years


def summarise(sites: Sequence[Mapping[str, Array]], programs: Sequence[str]) -> dict[str, float]:
    """The value of each gate, over sites that all have these programs."""
    cases = {name: np.concatenate([site[name] for site in sites], axis=1) for name in sites[0]}
    by_program = dict(zip(programs, cases.pop("trajectory").mean(axis=1).tolist(), strict=True))
    worst_site = max(float(site["trajectory"].mean()) for site in sites)
    means = {name: float(values.mean()) for name, values in cases.items()}
    return {**by_program, "worst-site": worst_site, **means}
