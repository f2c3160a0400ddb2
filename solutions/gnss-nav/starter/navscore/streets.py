"""Chooses what else a drive meets: canyons, false fixes after outages, and failing sensors.

These lie over the outages and the multipath, and one that finds no room is left out.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from navscore.canyon import Canyon, recorded_canyons
from navscore.drive import Bools, Drive, Span, during
from navscore.episodes import (
    DRIVING_BEFORE_OUTAGE_S,
    SETTLING_S,
    Episodes,
    FalseFixes,
    driven_s,
    free_epochs,
    is_long,
)
from navscore.sensor_faults import (
    ImuGap,
    Knock,
    SensorFault,
    SilentWheel,
    Slip,
    StuckWheel,
    Warming,
)
from navscore.truth import Truth

CANYON_CHANCE = 0.6
CANYON_S = (90.0, 240.0)
MAX_TOWN_SPEED_MPS = 17.0
CLAIMED_M = (3.0, 7.0)
FALSE_FIXES_CHANCE = 0.5
FALSE_FIXES_S = (2.0, 8.0)
FALSE_FIXES_M = (20.0, 100.0)
FALSE_VELOCITY_MPS = 2.0
WARMING_CHANCE = 0.5
MAX_WARMING_DEGPS = 0.1
WARMING_S = (200.0, 400.0)

SENSOR_FAULT_CHANCE = 0.3
"""Of each kind: spin, lock, a dead wheel sensor, a knock and a gap in the IMU."""
SPIN_FACTOR, SPIN_S = (1.15, 2.0), (1.0, 5.0)
LOCK_FACTOR, LOCK_S = (0.0, 0.8), (1.0, 3.0)
DEAD_WHEEL_S = (10.0, 40.0)
KNOCK_DEG, KNOCK_S = (4.0, 12.0), (0.05, 0.2)
IMU_GAP_S = (1.0, 8.0)
FAULT_SPEED_MPS = 5.0
"""The least at which wheels slip, or a pothole knocks the unit."""
KNOCK_BEFORE_TUNNEL_S = 45.0


def draw_streets(
    drive: Drive, truth: Truth, episodes: Episodes, rng: np.random.Generator
) -> Episodes:
    episodes = replace(
        episodes,
        canyons=_canyons(drive, truth, rng),
        false_fixes=tuple(
            _false_fixes(outage, rng)
            for outage in episodes.outages
            if rng.random() < FALSE_FIXES_CHANCE
        ),
    )
    x, y, z = rng.uniform(-MAX_WARMING_DEGPS, MAX_WARMING_DEGPS, 3)
    warming = Warming((x, y, z), rng.uniform(*WARMING_S))
    return replace(
        episodes,
        warming=warming if rng.random() < WARMING_CHANCE else None,
        sensor_faults=_sensor_faults(truth, episodes, rng),
    )


def _canyons(drive: Drive, truth: Truth, rng: np.random.Generator) -> tuple[Canyon, ...]:
    if drive.fixes is not None:
        return recorded_canyons(drive.fixes, truth)
    in_town = np.median(truth.speed_mps[truth.moving]) < MAX_TOWN_SPEED_MPS
    if drive.tunnels or not in_town or rng.random() >= CANYON_CHANCE:
        return ()
    first_s, last_s = truth.time_s[[0, -1]]
    latest_s = max(first_s, last_s - CANYON_S[0])
    start_s = first_s - 1.0 if rng.random() < 0.5 else rng.uniform(first_s, latest_s)
    canyon = Canyon(
        start_s,
        start_s + rng.uniform(*CANYON_S),
        has_velocity=rng.random() < 2 / 3,
        claimed_m=rng.uniform(*CLAIMED_M) if rng.random() < 0.5 else None,
    )
    return (canyon,)


def _false_fixes(outage: Span, rng: np.random.Generator) -> FalseFixes:
    size_m, bearing_rad = rng.uniform(*FALSE_FIXES_M), rng.uniform(0.0, 2.0 * np.pi)
    east_mps, north_mps = rng.normal(0.0, FALSE_VELOCITY_MPS, 2)
    return FalseFixes(
        outage.end_s,
        outage.end_s + rng.uniform(*FALSE_FIXES_S),
        offset_en_m=(size_m * np.sin(bearing_rad), size_m * np.cos(bearing_rad)),
        velocity_en_mps=(east_mps, north_mps),
        fades=rng.random() < 0.5,
    )


def _sensor_faults(
    truth: Truth, episodes: Episodes, rng: np.random.Generator
) -> tuple[SensorFault, ...]:
    time_s = truth.time_s
    placed: list[SensorFault] = []
    under_way = driven_s(truth) >= DRIVING_BEFORE_OUTAGE_S
    fast = under_way & (truth.speed_mps > FAULT_SPEED_MPS)
    unaided = during([*episodes.outages, *episodes.canyons], time_s)

    def place(
        duration_s: tuple[float, float], allowed: Bools, clear_of: Sequence[Span] = ()
    ) -> tuple[float, float] | None:
        """Half of them strike where the fixes cannot help, if they may."""
        length_s = rng.uniform(*duration_s)
        free = allowed & free_epochs(truth, length_s, [*placed, *clear_of])
        free &= time_s + length_s + SETTLING_S <= time_s[-1]
        if rng.random() < 0.5 and (free & unaided).any():
            free &= unaided
        if rng.random() >= SENSOR_FAULT_CHANCE or not free.any():
            return None
        start_s = float(rng.choice(time_s[free]))
        return start_s, start_s + length_s

    # Nothing can tell how the car turned in a gap unless the fixes are sound.
    if span := place(IMU_GAP_S, under_way, episodes.gnss_faults):
        placed.append(ImuGap(*span))
    if span := place(DEAD_WHEEL_S, under_way):
        placed.append(StuckWheel(*span) if rng.random() < 0.5 else SilentWheel(*span))
    tunnels = [
        Span(outage.start_s - KNOCK_BEFORE_TUNNEL_S, outage.end_s)
        for outage in episodes.outages
        if is_long(outage)
    ]
    if span := place(KNOCK_S, fast & ~during(tunnels, time_s)):
        axis = rng.standard_normal(3)
        x, y, z = rng.uniform(*KNOCK_DEG) * axis / np.linalg.norm(axis)
        placed.append(Knock(*span, (x, y, z)))
    for duration_s, factor in ((SPIN_S, SPIN_FACTOR), (LOCK_S, LOCK_FACTOR)):
        if span := place(duration_s, fast):
            placed.append(Slip(*span, rng.uniform(*factor)))
    return tuple(sorted(placed, key=lambda fault: fault.start_s))
