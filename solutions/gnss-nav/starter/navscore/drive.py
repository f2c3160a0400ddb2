"""A drive as it was recorded or simulated, before any fault is added. NaN means unknown."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


class DriveError(Exception):
    """A drive cannot be used. The message says where and what to do."""


@dataclass(frozen=True)
class Span:
    start_s: float
    end_s: float

    def holds(self, time_s: Floats) -> Bools:
        return (time_s >= self.start_s) & (time_s <= self.end_s)


@dataclass(frozen=True)
class Imu:
    time_s: Floats
    accel_mps2: Floats
    gyro_radps: Floats


@dataclass(frozen=True)
class Wheel:
    time_s: Floats
    speed_mps: Floats


@dataclass(frozen=True)
class Poses:
    time_s: Floats
    lat_deg: Floats
    lon_deg: Floats
    alt_m: Floats
    heading_deg: Floats


@dataclass(frozen=True)
class Fixes:
    time_s: Floats
    lat_deg: Floats
    lon_deg: Floats
    alt_m: Floats
    velocity_en_mps: Floats
    h_acc_m: Floats


@dataclass(frozen=True)
class Drive:
    label: str
    """Its folder as the user wrote it, or the name of a simulated one."""
    imu: Imu
    wheel: Wheel
    truth: Poses
    fixes: Fixes | None = None
    simulated: bool = False
    tunnels: tuple[Span, ...] = ()
    """Where given, these are the outages."""
    ramped_multipath: bool = False
    """Adds a second multipath episode, which builds up instead of stepping."""

    @property
    def name(self) -> str:
        return PurePath(self.label).name or "drive"


def thin(time_s: Floats, period_s: float) -> NDArray[np.intp]:
    """Indices of samples about `period_s` apart, keeping those that jitter brings a bit early."""
    kept = []
    due_s = -np.inf
    for index, sample_s in enumerate(time_s.tolist()):
        if sample_s >= due_s:
            kept.append(index)
            due_s = sample_s + 0.96 * period_s
    return np.array(kept, dtype=np.intp)


Samples = TypeVar("Samples", Imu, Wheel, Poses, Fixes)


def select(samples: Samples, rows: Bools | NDArray[np.intp] | slice) -> Samples:
    return type(samples)(**{name: column[rows] for name, column in vars(samples).items()})


def during(spans: Iterable[Span], time_s: Floats) -> Bools:
    inside = np.zeros(len(time_s), dtype=bool)
    for span in spans:
        inside |= span.holds(time_s)
    return inside
