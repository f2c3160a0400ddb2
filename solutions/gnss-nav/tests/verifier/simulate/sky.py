"""Fixes solved from pseudoranges between buildings, which hide satellites and reflect them."""

from dataclasses import replace

import numpy as np
from scipy.signal import lfilter

from navscore.canyon import claim_accuracy
from navscore.drive import Drive, Fixes, Floats, Span
from navscore.geodesy import displaced
from navscore.receiver import clean_fixes
from navscore.truth import Truth

SATELLITES = (11, 19)
LOWEST_ELEVATION_DEG = 12.0
BLOCK_M = 35.0
BUILDINGS_M = (20.0, 45.0)
"""A district's typical height. Each building is half to one and a half times that."""
GAP_CHANCE = 0.15
WALL_M = (8.0, 20.0)
TRACKED_CHANCE = 0.75
"""That the receiver holds on to a hidden satellite, through a reflection."""
FAR_CHANCE = 0.35
"""That the reflection comes from a tower further off, and not from across the street."""
FAR_PATH_MEDIAN_M, FAR_PATH_LOG_SIGMA, MAX_PATH_M = 40.0, 0.6, 150.0
DIRECT_NOISE_M, REFLECTED_NOISE_M = 2.5, 9.0
DOPPLER_NOISE_MPS = 0.15
MIN_SATELLITES = 6
SMOOTHING_CHANCE, SMOOTHING_FIXES = 1 / 3, (1.5, 3.0)
CANYON_S = (120.0, 300.0)


def fixes_between_buildings(drive: Drive, rng: np.random.Generator) -> Fixes:
    """For the whole drive, of which a stretch is in the canyon: half the time from the start."""
    truth = Truth.from_poses(drive.truth)
    fixes = clean_fixes(drive, truth, rng)
    start_s = 0.0 if rng.random() < 0.5 else rng.uniform(0.0, truth.time_s[-1] - CANYON_S[0])
    inside = Span(start_s, start_s + rng.uniform(*CANYON_S)).holds(fixes.time_s)
    error_m, error_mps = _solution_errors(truth, np.searchsorted(truth.time_s, fixes.time_s), rng)
    if rng.random() < SMOOTHING_CHANCE:
        gain = 1.0 / rng.uniform(*SMOOTHING_FIXES)
        error_m = lfilter([gain], [1.0, gain - 1.0], error_m, axis=0)
    error_m[~inside] = error_mps[~inside] = 0.0
    # A plain receiver gives no velocity anywhere, and some give no altitude.
    lacks_velocity, lacks_altitude = np.where(rng.random(2) < 1 / 3, np.nan, 0.0)
    lat_deg, lon_deg = displaced(fixes.lat_deg, fixes.lon_deg, error_m[:, :2])
    return replace(
        claim_accuracy(fixes, inside, rng.uniform(2.5, 7.0), rng),
        lat_deg=lat_deg,
        lon_deg=lon_deg,
        alt_m=fixes.alt_m + error_m[:, 2] + lacks_altitude,
        velocity_en_mps=fixes.velocity_en_mps + error_mps[:, :2] + lacks_velocity,
    )


def _solution_errors(
    truth: Truth, epochs: np.typing.NDArray[np.intp], rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Of least-squares position and velocity, east, north and up, with the clock solved too."""
    count = rng.integers(*SATELLITES)
    azimuth_rad = 2.0 * np.pi * (np.arange(count) + rng.random(count)) / count
    sine = rng.uniform(np.sin(np.radians(LOWEST_ELEVATION_DEG)), 1.0, count)
    cosine = np.sqrt(1.0 - sine**2)
    towards_en = cosine[:, None] * np.column_stack([np.sin(azimuth_rad), np.cos(azimuth_rad)])
    geometry = np.column_stack([-towards_en, -sine, np.ones(count)])

    # Each satellite's ray meets the buildings at a place of its own along the street.
    block = (truth.odometer_m[epochs, None] / BLOCK_M + rng.random(count)).astype(int)

    def by_block(draws: Floats) -> Floats:
        return np.take_along_axis(draws, block, axis=0)

    shape = (block.max() + 1, count)
    across = np.sin(azimuth_rad - np.radians(truth.heading_deg[epochs, None]))
    side = (across > 0.0).astype(int)
    height_m = rng.uniform(*BUILDINGS_M) * rng.uniform(0.5, 1.5, (shape[0], 2))
    height_m *= rng.random(height_m.shape) > GAP_CHANCE
    wall_m = rng.uniform(*WALL_M, 2)
    hidden = sine * wall_m[side] < height_m[block, side] * cosine * np.abs(across)
    far = hidden & (by_block(rng.random(shape)) < FAR_CHANCE)

    far_m = rng.lognormal(np.log(FAR_PATH_MEDIAN_M), FAR_PATH_LOG_SIGMA, shape)
    mirrored_m = 2.0 * wall_m[1 - side] * cosine * np.abs(across)
    range_m = hidden * np.where(far, np.minimum(by_block(far_m), MAX_PATH_M), mirrored_m)
    range_m += rng.normal(0.0, np.where(hidden, REFLECTED_NOISE_M, DIRECT_NOISE_M))
    # A wall along the street leaves the Doppler shift as it is. A tower sends it from elsewhere.
    arrival_rad = azimuth_rad + by_block(rng.normal(0.0, 0.8, shape))
    east_mps, north_mps = truth.velocity_en_mps[epochs].T[:, :, None]
    rate_mps = east_mps * (np.sin(azimuth_rad) - np.sin(arrival_rad))
    rate_mps += north_mps * (np.cos(azimuth_rad) - np.cos(arrival_rad))
    rate_mps = far * cosine * rate_mps + rng.normal(0.0, DOPPLER_NOISE_MPS, far.shape)

    tracked = ~hidden | (rng.random(hidden.shape) < TRACKED_CHANCE)
    tracked |= tracked.sum(axis=1, keepdims=True) < MIN_SATELLITES
    solver = np.linalg.pinv(tracked[:, :, None] * geometry)[:, :3]
    return np.einsum("nij,nj->ni", solver, range_m), np.einsum("nij,nj->ni", solver, rate_mps)
