"""The epochs at which an engine is judged, with the motion that the true positions imply."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.interpolate import CubicSpline

from navscore.drive import Bools, Fixes, Floats, Poses, thin
from navscore.geodesy import offset_en_m

EPOCH_PERIOD_S = 0.5
HEADING_SPEED_MPS = 3.0
# Positions further apart than this say nothing of the velocity between them.
MAX_GAP_S = 3.5


@dataclass(frozen=True)
class Truth:
    time_s: Floats
    lat_deg: Floats
    lon_deg: Floats
    alt_m: Floats
    heading_deg: Floats
    """As recorded, else the course while moving, else NaN."""
    velocity_en_mps: Floats
    """NaN where too few positions are near."""
    odometer_m: Floats

    @classmethod
    def from_poses(cls, poses: Poses) -> Self:
        epochs = thin(poses.time_s, EPOCH_PERIOD_S)
        time_s, lat, lon = poses.time_s[epochs], poses.lat_deg[epochs], poses.lon_deg[epochs]
        # Summing short steps keeps "north" local however far the drive goes.
        steps_m = np.vstack([[0.0, 0.0], offset_en_m(lat[1:], lon[1:], lat[:-1], lon[:-1])])
        velocity_mps = np.full_like(steps_m, np.nan)
        for run in np.split(
            np.arange(len(time_s)), np.flatnonzero(np.diff(time_s) > MAX_GAP_S) + 1
        ):
            if len(run) > 2:
                path = CubicSpline(time_s[run], steps_m[run].cumsum(axis=0))
                velocity_mps[run] = path(time_s[run], 1)
        course_deg = np.degrees(np.arctan2(*velocity_mps.T))
        course_deg[~(np.hypot(*velocity_mps.T) > HEADING_SPEED_MPS)] = np.nan
        heading_deg = poses.heading_deg[epochs]
        return cls(
            time_s,
            lat,
            lon,
            poses.alt_m[epochs],
            np.where(np.isnan(heading_deg), course_deg, heading_deg),
            velocity_mps,
            np.hypot(*steps_m.T).cumsum(),
        )

    @property
    def speed_mps(self) -> Floats:
        return np.hypot(self.velocity_en_mps[:, 0], self.velocity_en_mps[:, 1])

    @property
    def moving(self) -> Bools:
        """Fast enough to have a heading."""
        return self.speed_mps > HEADING_SPEED_MPS

    @property
    def first_heading_s(self) -> float:
        return float(self.time_s[np.argmax(self.moving)])

    def covers(self, time_s: Floats) -> Bools:
        """False beyond the ends, and in a gap."""
        epochs_s = np.concatenate([[-np.inf], self.time_s, [np.inf]])
        before_s = epochs_s[np.searchsorted(epochs_s, time_s, "right") - 1]
        return np.asarray(epochs_s[np.searchsorted(epochs_s, time_s)] - before_s <= MAX_GAP_S)

    def errors_en_m(self, fixes: Fixes) -> Floats:
        """Of each fix. One beyond the truth's ends is given none, and in a gap it is to a chord."""
        lon_deg = np.unwrap(self.lon_deg, period=360.0)
        true = (np.interp(fixes.time_s, self.time_s, deg) for deg in (self.lat_deg, lon_deg))
        known = (fixes.time_s >= self.time_s[0]) & (fixes.time_s <= self.time_s[-1])
        return np.asarray(offset_en_m(fixes.lat_deg, fixes.lon_deg, *true) * known[:, None])

    def distance_m(self, start_s: Floats | float, end_s: Floats | float) -> Floats:
        odometer = (self.time_s, self.odometer_m)
        return np.asarray(np.interp(end_s, *odometer) - np.interp(start_s, *odometer))
