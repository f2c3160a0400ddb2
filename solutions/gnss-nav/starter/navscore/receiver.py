"""A consumer GNSS receiver, made from the truth unless the drive recorded one."""

import math
from dataclasses import replace

import numpy as np

from navscore.drive import Drive, Fixes, Floats, during, select, thin
from navscore.episodes import Episodes
from navscore.geodesy import displaced
from navscore.truth import Truth

PERIOD_S = 1.0
DRIFT_M = 1.5
DRIFT_TIME_CONSTANT_S = 60.0
WHITE_M = 0.5
VELOCITY_MPS = 0.1
VERTICAL_FACTOR = 2.0


def gauss_markov(
    time_s: Floats, time_constant_s: float, axes: int, rng: np.random.Generator
) -> Floats:
    """A stationary first-order process of unit variance, sampled exactly at these times."""
    kept = np.exp(-np.diff(time_s) / time_constant_s)
    samples = rng.standard_normal((len(time_s), axes))
    samples[1:] *= np.sqrt(1.0 - kept**2)[:, None]
    for index, share in enumerate(kept):
        samples[index + 1] += share * samples[index]
    return samples


def clean_fixes(drive: Drive, truth: Truth, rng: np.random.Generator) -> Fixes:
    if drive.fixes is not None:
        return select(drive.fixes, thin(drive.fixes.time_s, PERIOD_S))
    epochs = thin(truth.time_s, PERIOD_S)
    time_s = truth.time_s[epochs]
    error_m = DRIFT_M * gauss_markov(time_s, DRIFT_TIME_CONSTANT_S, 3, rng)
    error_m += rng.normal(0.0, WHITE_M, error_m.shape)
    return Fixes(
        time_s,
        *displaced(truth.lat_deg[epochs], truth.lon_deg[epochs], error_m[:, :2]),
        truth.alt_m[epochs] + VERTICAL_FACTOR * error_m[:, 2],
        truth.velocity_en_mps[epochs] + rng.normal(0.0, VELOCITY_MPS, (len(epochs), 2)),
        np.full(len(epochs), math.sqrt(2.0) * math.hypot(DRIFT_M, WHITE_M)),
    )


def with_episodes(fixes: Fixes, episodes: Episodes) -> Fixes:
    """Multipath moves only the position, and false fixes the velocity too. Canyons are apart."""
    none_m = np.zeros((len(fixes.time_s), 2))
    error_m = sum((episode.error_en_m(fixes.time_s) for episode in episodes.multipath), none_m)
    velocity_mps = fixes.velocity_en_mps
    for false in episodes.false_fixes:
        error_m = error_m + np.outer(false.share(fixes.time_s), false.offset_en_m)
        velocity_mps = velocity_mps + np.outer(false.share(fixes.time_s), false.velocity_en_mps)
    lat_deg, lon_deg = displaced(fixes.lat_deg, fixes.lon_deg, error_m)
    fixes = replace(fixes, lat_deg=lat_deg, lon_deg=lon_deg, velocity_en_mps=velocity_mps)
    return select(fixes, ~during(episodes.outages, fixes.time_s))
