"""Holds a drive's files against one another, to catch wrong units, axes and clocks.

These would otherwise be graded as the engine's errors. The bounds are wide, so that a poor sensor
is never taken for a mistake.
"""

import numpy as np
from scipy.integrate import cumulative_trapezoid

from navscore.drive import Drive, Floats
from navscore.geodesy import offset_en_m, wrap_deg
from navscore.table import Table
from navscore.truth import Truth

MAX_SPEED_MPS = 100.0
WINDOW_EPOCHS = 6
MIN_WINDOWS = 20
MIN_CORRELATION = 0.8


def check_same_clock(table: Table, imu: Table) -> None:
    own_s, imu_s = table["t"][[0, -1]], imu["t"][[0, -1]]
    shared_s = min(own_s[1], imu_s[1]) - max(own_s[0], imu_s[0])
    if shared_s < 0.8 * max(np.ptp(own_s), np.ptp(imu_s)):
        raise table.error(
            0 if abs(own_s[0] - imu_s[0]) > abs(own_s[1] - imu_s[1]) else -1,
            f"it covers {own_s[0]:g} to {own_s[1]:g} s but {imu.label} covers {imu_s[0]:g} to "
            f"{imu_s[1]:g} s; the files need one clock and the same stretch of road",
        )


def check_continuous(truth: Table) -> None:
    lat, lon = truth["lat"], truth["lon"]
    step_m = np.hypot(*offset_en_m(lat[1:], lon[1:], lat[:-1], lon[:-1]).T)
    for index in np.flatnonzero(step_m > MAX_SPEED_MPS * np.diff(truth["t"]) + 10.0):
        raise truth.error(
            index + 1, f"the position jumps by {step_m[index]:.0f} m; correct or remove the row"
        )


def check_against_truth(drive: Drive, imu: Table, wheel: Table, poses: Table) -> None:
    up_mps2 = np.median(imu["az"])
    if not 7.5 < up_mps2 < 11.5:
        raise imu.error(
            0, f"az is typically {up_mps2:.2f}, not about +9.8; it should be in m/s², with z up"
        )
    truth = Truth.from_poses(drive.truth)
    wheel_mps = np.interp(truth.time_s, wheel["t"], wheel["speed"])
    if not truth.moving.any():
        return
    ratio = np.median(np.abs(wheel_mps[truth.moving]) / truth.speed_mps[truth.moving])
    if not 0.85 < ratio < 1.15:
        raise wheel.error(
            np.argmax(np.abs(wheel["speed"])),
            f"speed is typically {ratio:.2f} times the truth's; it should be in m/s",
        )
    course_deg = np.degrees(np.arctan2(*truth.velocity_en_mps.T)) + 180.0 * (wheel_mps < 0)
    apart_deg = np.median(np.abs(wrap_deg(truth.heading_deg - course_deg))[truth.moving])
    if apart_deg > 15.0:
        raise poses.error(
            np.searchsorted(poses["t"], truth.first_heading_s),
            f"heading is typically {apart_deg:.0f}° from the direction of travel; "
            "it should be in degrees clockwise from north",
        )
    _check_axes(imu, truth, course_deg, wheel_mps)


def _check_axes(imu: Table, truth: Truth, course_deg: Floats, wheel_mps: Floats) -> None:
    """Compares what the IMU and the truth each say of windows of a few seconds on the move."""
    moving = np.convolve(truth.moving, np.ones(WINDOW_EPOCHS + 1), mode="valid") > WINDOW_EPOCHS
    if moving.sum() < MIN_WINDOWS:
        return

    def change(value: Floats) -> Floats:
        return np.asarray((value[WINDOW_EPOCHS:] - value[:-WINDOW_EPOCHS])[moving])

    def gain(axis: str, expected: Floats, least_spread: float) -> float:
        """Of the axis over the truth; 1 where the drive is too steady or too noisy to tell."""
        integral = cumulative_trapezoid(imu[axis], imu["t"], initial=0)
        duration_s = change(truth.time_s)
        sensed = change(np.interp(truth.time_s, imu["t"], integral)) / duration_s
        (true_variance, both), (_, variance) = np.cov(expected / duration_s, sensed)
        clear = both**2 > MIN_CORRELATION**2 * true_variance * variance
        return float(both / true_variance) if clear and true_variance > least_spread**2 else 1.0

    left_rad = -np.radians(wrap_deg(change(course_deg)))
    if not 0.5 < (turn_gain := gain("gz", left_rad, 0.005)) < 2.0:
        raise imu.error(
            0, f"gz is {turn_gain:.3g} times the truth's turn rate; it should be in rad/s, z up"
        )
    speed_mps = wheel_mps[WINDOW_EPOCHS:][moving]
    for axis, expected, way in (
        ("ax", change(wheel_mps), "forward"),
        ("ay", speed_mps * left_rad, "left"),
    ):
        if gain(axis, expected, 0.25) < -0.5:
            raise imu.error(0, f"{axis} opposes the car's acceleration; it should point {way}")
