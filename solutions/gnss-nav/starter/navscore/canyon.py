"""Street canyons: what reflections do to fixes, and where a recording already has them.

The model is fitted to fixes solved from the pseudoranges of a drive through Berlin's Potsdamer
Platz. Reflections come and go at random, and each pushes the fix, mostly across the street, for as
long as it lasts. The more there are, the more the fix also scatters.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.integrate import cumulative_trapezoid

from navscore.drive import Bools, Fixes, Floats, Span
from navscore.geodesy import displaced
from navscore.truth import Truth

REFLECTIONS_PER_S = 0.2
REFLECTION_LASTS_S = (2.0, 16.0)
REFLECTION_MEDIAN_M = 10.0
REFLECTION_LOG_SIGMA = 0.7
MAX_REFLECTION_M = 60.0
OFF_ACROSS_STREET_DEG = 40.0
SCATTER_M = 3.0
SCATTER_PER_REFLECTION = 0.45
BIAS_M = (2.0, 7.0)
# A standing car keeps its reflections longer: time runs at this pace, more with speed, up to a cap.
STANDING_PACE, PACE_PER_MPS, MAX_PACE = 0.4, 0.1, 1.4
# A reflected signal's Doppler shift is off in proportion to the car's speed.
VELOCITY_SHARE_PER_M = 0.008
VELOCITY_SCATTER_MPS = 0.3
VERTICAL_FACTOR = 1.5

# A drive's own fixes show a canyon from the first that is this far off to the last before a lull.
POOR_FIX_M = 7.0
MIN_POOR_FIXES = 3
MAX_LULL_S = 60.0
MARGIN_S = 5.0


@dataclass(frozen=True)
class Canyon(Span):
    recorded: bool = False
    """The drive's own fixes show it, so nothing is added to them."""
    has_velocity: bool = True
    claimed_m: float | None = None
    """The accuracy that the receiver states there. None: what it states under open sky."""


def in_canyon(fixes: Fixes, canyon: Canyon, truth: Truth, rng: np.random.Generator) -> Fixes:
    inside = canyon.holds(fixes.time_s)
    if canyon.recorded or not inside.any():
        return fixes
    error_m, error_mps = np.zeros((len(inside), 3)), np.zeros((len(inside), 2))
    error_m[inside], error_mps[inside] = canyon_errors(fixes.time_s[inside], truth, rng)
    if not canyon.has_velocity:
        error_mps[inside] = np.nan
    if canyon.claimed_m is not None:
        fixes = claim_accuracy(fixes, inside, canyon.claimed_m, rng)
    lat_deg, lon_deg = displaced(fixes.lat_deg, fixes.lon_deg, error_m[:, :2])
    return replace(
        fixes,
        lat_deg=lat_deg,
        lon_deg=lon_deg,
        alt_m=fixes.alt_m + error_m[:, 2],
        velocity_en_mps=fixes.velocity_en_mps + error_mps,
    )


def claim_accuracy(fixes: Fixes, inside: Bools, about_m: float, rng: np.random.Generator) -> Fixes:
    claimed_m = about_m * rng.uniform(0.8, 1.2, len(inside))
    return replace(fixes, h_acc_m=np.where(inside, claimed_m, fixes.h_acc_m))


def canyon_errors(time_s: Floats, truth: Truth, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """In position (east, north, up) and in velocity (east, north)."""
    speed_mps = np.interp(time_s, truth.time_s, np.nan_to_num(truth.speed_mps))
    pace = np.minimum(STANDING_PACE + PACE_PER_MPS * speed_mps, MAX_PACE)
    clock_s = cumulative_trapezoid(pace, time_s, initial=0)
    # Some began before the first fix.
    window_s = (-REFLECTION_LASTS_S[1], clock_s[-1])
    count = rng.poisson(REFLECTIONS_PER_S * np.ptp(window_s))
    begins_s = rng.uniform(*window_s, count)
    age_s = clock_s[:, None] - begins_s
    active = (age_s >= 0.0) & (age_s < rng.uniform(*REFLECTION_LASTS_S, count))

    size_m = rng.lognormal(np.log(REFLECTION_MEDIAN_M), REFLECTION_LOG_SIGMA, count)
    size_m = np.minimum(size_m, MAX_REFLECTION_M)
    epochs = np.searchsorted(truth.time_s, np.interp(begins_s, clock_s, time_s))
    street_deg = np.nan_to_num(truth.heading_deg.take(epochs, mode="clip"))
    across_deg = rng.choice([-90.0, 90.0], count) + rng.normal(0.0, OFF_ACROSS_STREET_DEG, count)
    strength_m = np.sqrt(active @ size_m**2)

    error_m = (active * size_m) @ _towards(street_deg + across_deg)
    error_m += rng.uniform(*BIAS_M) * _towards(rng.uniform(0.0, 360.0, 1))
    scatter_m = np.hypot(SCATTER_M, SCATTER_PER_REFLECTION * strength_m)[:, None]
    # A longer path mostly makes the receiver seem higher, but that depends on the satellite.
    lift_m = (active * size_m) @ (VERTICAL_FACTOR * rng.normal(0.5, 1.0, count))
    error_m = np.column_stack([error_m, lift_m])
    error_m += scatter_m * rng.standard_normal(error_m.shape)

    pull_m = (active * size_m) @ _towards(rng.uniform(0.0, 360.0, count))
    error_mps = VELOCITY_SHARE_PER_M * speed_mps[:, None] * pull_m
    return error_m, error_mps + rng.normal(0.0, VELOCITY_SCATTER_MPS, error_mps.shape)


def recorded_canyons(fixes: Fixes, truth: Truth) -> tuple[Canyon, ...]:
    """Where a drive's own fixes are worse than they ever are under open sky."""
    poor = np.hypot(*truth.errors_en_m(fixes).T) > POOR_FIX_M
    poor_s = fixes.time_s[poor & truth.covers(fixes.time_s)]
    runs = np.split(poor_s, np.flatnonzero(np.diff(poor_s) > MAX_LULL_S) + 1)
    return tuple(
        Canyon(run[0] - MARGIN_S, run[-1] + MARGIN_S, recorded=True)
        for run in runs
        if len(run) >= MIN_POOR_FIXES
    )


def _towards(bearing_deg: Floats) -> Floats:
    return np.column_stack([np.sin(np.radians(bearing_deg)), np.cos(np.radians(bearing_deg))])
