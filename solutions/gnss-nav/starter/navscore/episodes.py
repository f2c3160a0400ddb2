"""Chooses when a drive loses its fixes, and when they suffer multipath."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from navscore.canyon import Canyon
from navscore.drive import Bools, Drive, DriveError, Floats, Span
from navscore.sensor_faults import SensorFault, Warming
from navscore.truth import Truth

SETTLING_S = 15.0
"""After the first heading and after each fault: not open sky, and no outage or multipath."""
DRIVING_BEFORE_OUTAGE_S = 60.0
DRIVING_SPEED_MPS = 1.0
OUTAGE_S = (30, 60)
OUTAGE_MIN_DISTANCE_M = 100.0
MULTIPATH_S = (10, 20)
MULTIPATH_M = (15.0, 50.0)
MULTIPATH_RAMP_S = 3.0


@dataclass(frozen=True)
class Multipath(Span):
    offset_en_m: tuple[float, float]
    ramp_s: float

    def error_en_m(self, time_s: Floats) -> Floats:
        share = np.minimum((time_s - self.start_s) / self.ramp_s, 1.0) if self.ramp_s else 1.0
        return np.outer(share * self.holds(time_s), self.offset_en_m)


@dataclass(frozen=True)
class FalseFixes(Span):
    """The first fixes after an outage, while the receiver still has few satellites."""

    offset_en_m: tuple[float, float]
    velocity_en_mps: tuple[float, float]
    fades: bool
    """The errors shrink evenly to nothing, instead of holding until the end."""

    def share(self, time_s: Floats) -> Floats:
        left = (self.end_s - time_s) / (self.end_s - self.start_s) if self.fades else 1.0
        return np.asarray(left * self.holds(time_s))


@dataclass(frozen=True)
class Episodes:
    outages: tuple[Span, ...]
    multipath: tuple[Multipath, ...]
    canyons: tuple[Canyon, ...] = ()
    false_fixes: tuple[FalseFixes, ...] = ()
    sensor_faults: tuple[SensorFault, ...] = ()
    warming: Warming | None = None

    @property
    def gnss_faults(self) -> tuple[Span, ...]:
        return (*self.outages, *self.multipath, *self.canyons, *self.false_fixes)


def is_long(outage: Span) -> bool:
    """Longer than any that is drawn: a long tunnel or a car park."""
    return outage.end_s - outage.start_s > OUTAGE_S[1] + 0.5


def driven_s(truth: Truth) -> Floats:
    """The time spent moving, up to each epoch."""
    step_s = np.diff(truth.time_s, prepend=truth.time_s[0])
    return np.cumsum(step_s * (truth.speed_mps > DRIVING_SPEED_MPS))


def draw_episodes(drive: Drive, truth: Truth, rng: np.random.Generator) -> Episodes:
    """Whether this raises DriveError depends on the drive alone, never on the draw."""
    ramps_s = (0.0, MULTIPATH_RAMP_S) if drive.ramped_multipath else (0.0,)
    wants_two_outages = rng.random() < 0.5
    if drive.tunnels:
        _check_tunnels(drive, truth)
    choices = [drive.tunnels] if drive.tunnels else [(o,) for o in _outage_choices(truth, [], rng)]
    for outages in choices:
        if multipath := _fit_multipath(truth, outages, ramps_s, rng):
            if wants_two_outages and not drive.tunnels:
                outages += tuple(_outage_choices(truth, [*outages, *multipath], rng)[:1])
            return Episodes(tuple(sorted(outages, key=lambda span: span.start_s)), multipath)
    raise DriveError(
        f"{drive.label}: too short to grade "
        f"({np.ptp(truth.time_s):.0f} s, {truth.odometer_m[-1]:.0f} m); it needs "
        f"{DRIVING_BEFORE_OUTAGE_S:g} s of driving, then {OUTAGE_S[0]} s that cover "
        f"{OUTAGE_MIN_DISTANCE_M:g} m for an outage, and room for multipath; use a longer drive"
    )


def _check_tunnels(drive: Drive, truth: Truth) -> None:
    for tunnel in drive.tunnels:
        inside = truth.time_s[0] < tunnel.start_s and tunnel.end_s <= truth.time_s[-1]
        long_enough = truth.distance_m(tunnel.start_s, tunnel.end_s) >= OUTAGE_MIN_DISTANCE_M
        if not (inside and long_enough and tunnel.holds(truth.time_s).any()):
            raise DriveError(
                f"{drive.label}/drive.json: the tunnel from {tunnel.start_s:g} to "
                f"{tunnel.end_s:g} s should lie within the truth and cover "
                f"{OUTAGE_MIN_DISTANCE_M:g} m; correct or remove it"
            )


def free_epochs(truth: Truth, duration_s: float, taken: Sequence[Span]) -> Bools:
    """The epochs at which a fault of this length may start."""
    start_s = truth.time_s
    # Leaves some open sky to grade, however the faults fall.
    free = (start_s >= truth.first_heading_s + SETTLING_S + 5.0) & truth.moving.any()
    free &= start_s + duration_s <= start_s[-1]
    for span in taken:
        free &= (start_s >= span.end_s + SETTLING_S) | (
            start_s + duration_s + SETTLING_S <= span.start_s
        )
    return free


def _outage_choices(truth: Truth, taken: Sequence[Span], rng: np.random.Generator) -> list[Span]:
    """Possible outages in random order: every length that fits, at its earliest and latest too."""
    under_way = driven_s(truth) >= DRIVING_BEFORE_OUTAGE_S
    drawn, fallbacks = [], []
    for duration_s in rng.permutation(np.arange(OUTAGE_S[0], OUTAGE_S[1] + 1.0)).tolist():
        covered_m = truth.distance_m(truth.time_s, truth.time_s + duration_s)
        starts_s = truth.time_s[
            free_epochs(truth, duration_s, taken) & under_way & (covered_m >= OUTAGE_MIN_DISTANCE_M)
        ].tolist()
        if starts_s:
            start_s = float(rng.choice(starts_s))
            drawn.append(Span(start_s, start_s + duration_s))
            fallbacks += [Span(s, s + duration_s) for s in (starts_s[0], starts_s[-1])]
    return drawn + fallbacks


def _fit_multipath(
    truth: Truth, outages: Sequence[Span], ramps_s: Sequence[float], rng: np.random.Generator
) -> tuple[Multipath, ...]:
    """One episode per ramp, or none. On a cramped drive they are short and packed early."""
    for cramped in (False, True):
        placed: list[Multipath] = []
        for ramp_s in ramps_s:
            duration_s = MULTIPATH_S[0] if cramped else rng.uniform(*MULTIPATH_S)
            starts_s = truth.time_s[free_epochs(truth, duration_s, [*outages, *placed])]
            if not len(starts_s):
                break
            start_s = float(starts_s[0] if cramped else rng.choice(starts_s))
            size_m, bearing_rad = rng.uniform(*MULTIPATH_M), rng.uniform(0.0, 2.0 * np.pi)
            offset_m = (size_m * np.sin(bearing_rad), size_m * np.cos(bearing_rad))
            placed.append(Multipath(start_s, start_s + duration_s, offset_m, ramp_s))
        else:
            return tuple(placed)
    return ()
