"""What the yardstick is given: the sensors summed over even steps, and the times of the faults."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.spatial.transform import Rotation

from navscore.drive import Bools, Floats, Imu, Span, Wheel, during
from navscore.geodesy import offset_en_m
from navscore.installation import CLEARLY_REVERSING_MPS, directions
from navscore.scenario import Scenario
from navscore.sensor_faults import Knock, WheelFault
from navscore.truth import Truth

STEP_S = 0.25
SUBSTEPS = 10
MAX_WHEEL_INTERVAL_S = 1.3
MAX_IMU_INTERVAL_S = 0.6
CREEP_MPS = 0.1
WHEEL_DELAYS_S = np.arange(-0.1, 0.41, 0.02)
# Below this rate, the differences between samples are the car's motion more than noise.
MIN_NOISE_RATE_HZ = 20.0
USUAL_ACCEL_NOISE_MPS2_RT_HZ = 0.018


@dataclass(frozen=True)
class Fix:
    age_s: float
    """At the end of its step."""
    position_m: Floats
    velocity_mps: Floats
    """Either is NaN where it is missing, or known to be false."""


@dataclass(frozen=True)
class Briefing:
    """Arrays have one row per step. Sensor axes have the added mounting taken out."""

    time_s: Floats
    """At the step's end."""
    turn_rad: Floats
    push_mps: Floats
    """In the axes of the step's start."""
    rate_radps: Floats
    """At the step's end."""
    imu_lost: Bools
    wheel_mps: Floats
    """At the step's end, by the stale scale. NaN where the wheels are wrong or silent."""
    knocked: Bools
    in_canyon: Bools
    fixes: dict[int, Fix]
    start_attitude: Floats
    start_speed_mps: float
    lat_rad: float
    vibration: float
    """The IMU's noise, as a multiple of the usual."""
    canyon_m: float
    canyon_mps: float
    """The median errors of the fixes there."""
    true_path_m: Floats
    """At the truth's epochs, in the plane of the fixes. Only the errors are worked out from it."""


def brief(scenario: Scenario) -> Briefing:
    imu, truth, episodes = scenario.drive.imu, scenario.truth, scenario.episodes
    time_s = np.arange(imu.time_s[0] + STEP_S, imu.time_s[-1] + STEP_S, STEP_S)
    installation = scenario.installation
    gyro_radps = imu.gyro_radps + installation.sensor_to_vehicle @ installation.gyro_bias_radps

    fine_s = time_s[:, None] + np.linspace(-STEP_S, 0.0, SUBSTEPS + 1)
    angle_rad = _integral_at(fine_s, imu.time_s, gyro_radps)
    angle_rad -= angle_rad[:, :1]
    pushes_mps = np.diff(_integral_at(fine_s, imu.time_s, imu.accel_mps2), axis=1)
    halfway_rad = (angle_rad[:, 1:] + angle_rad[:, :-1]) / 2.0
    turned_mps = np.cross(halfway_rad, pushes_mps)
    push_mps = (pushes_mps + turned_mps + np.cross(halfway_rad, turned_mps) / 2.0).sum(axis=1)
    around_s = time_s[:, None] + [-STEP_S / 2.0, STEP_S / 2.0]

    wheel = _signed_wheel(scenario)
    scale = installation.metres_per_tick / installation.true_metres_per_tick
    rolled_m = _integral_at(
        around_s + _wheel_delay_s(scenario), wheel.time_s, scale * wheel.speed_mps[:, None]
    )[..., 0]
    wheel_mps = np.diff(np.floor(rolled_m / installation.metres_per_tick))[:, 0]
    wheel_mps *= installation.metres_per_tick / STEP_S
    faults = episodes.sensor_faults
    wheel_faults = [fault for fault in faults if isinstance(fault, WheelFault)]
    unsound = _near(wheel_faults, time_s, 2 * STEP_S + float(np.median(np.diff(wheel.time_s))))
    wheel_mps[unsound | _in_gap(time_s, wheel.time_s, MAX_WHEEL_INTERVAL_S)] = np.nan

    lat, lon = truth.lat_deg, truth.lon_deg
    path_m = np.vstack([[0.0, 0.0], offset_en_m(lat[1:], lon[1:], lat[:-1], lon[:-1])]).cumsum(0)
    fixes = scenario.fixes
    true_mps = [np.interp(fixes.time_s, truth.time_s, axis) for axis in truth.velocity_en_mps.T]
    is_late = wheel.time_s[0] > imu.time_s[0] + MAX_WHEEL_INTERVAL_S
    early = Wheel(truth.time_s, _true_speed_mps(truth)) if is_late else wheel
    return Briefing(
        time_s=time_s,
        turn_rad=angle_rad[:, -1],
        push_mps=push_mps,
        rate_radps=np.diff(_integral_at(around_s, imu.time_s, gyro_radps), axis=1)[:, 0] / STEP_S,
        imu_lost=_in_gap(time_s - STEP_S / 2.0, imu.time_s, MAX_IMU_INTERVAL_S),
        wheel_mps=wheel_mps,
        knocked=_near([fault for fault in faults if isinstance(fault, Knock)], time_s, 2 * STEP_S),
        in_canyon=during(episodes.canyons, time_s),
        fixes=_fixes(scenario, time_s, path_m),
        start_attitude=_start_attitude(scenario, early),
        start_speed_mps=float(early.speed_mps[0]),
        lat_rad=float(np.radians(lat[0])),
        vibration=_vibration(imu),
        canyon_m=_canyon_median(scenario, truth.errors_en_m(fixes)),
        canyon_mps=_canyon_median(scenario, fixes.velocity_en_mps - np.transpose(true_mps)),
        true_path_m=path_m,
    )


def _true_speed_mps(truth: Truth) -> Floats:
    """Along the car's nose, or forward where that is not known."""
    heading_rad = np.radians(truth.heading_deg)
    east_mps, north_mps = truth.velocity_en_mps.T
    along_mps = east_mps * np.sin(heading_rad) + north_mps * np.cos(heading_rad)
    return np.nan_to_num(np.where(np.isnan(along_mps), truth.speed_mps, along_mps))


def _signed_wheel(scenario: Scenario) -> Wheel:
    """A log with no sign gets the truth's."""
    wheel, truth = scenario.drive.wheel, scenario.truth
    true_mps = _true_speed_mps(truth)
    if directions(wheel).any() or true_mps.min() > -CLEARLY_REVERSING_MPS:
        return wheel
    backing = np.interp(wheel.time_s, truth.time_s, true_mps) < -CREEP_MPS
    return Wheel(wheel.time_s, np.where(backing, -wheel.speed_mps, wheel.speed_mps))


def _wheel_delay_s(scenario: Scenario) -> float:
    """The one that best lays the wheels' speed over the truth's."""
    wheel, truth = scenario.drive.wheel, scenario.truth
    sound = truth.moving & ~_near(scenario.episodes.sensor_faults, truth.time_s, 2.0)
    shifted_s = truth.time_s[sound] + WHEEL_DELAYS_S[:, None]
    ratio = np.abs(np.interp(shifted_s, wheel.time_s, wheel.speed_mps)) / truth.speed_mps[sound]
    spread = np.abs(ratio - np.median(ratio, axis=1, keepdims=True)).mean(axis=1)
    return float(WHEEL_DELAYS_S[np.argmin(spread)])


def _vibration(imu: Imu) -> float:
    period_s = np.median(np.diff(imu.time_s))
    if period_s > 1.0 / MIN_NOISE_RATE_HZ:
        return 1.0
    # The mean absolute second difference of white noise is 1.95 standard deviations.
    sigma_mps2 = np.abs(np.diff(imu.accel_mps2[:, :2], 2, axis=0)).mean() / 1.95
    return max(1.0, float(sigma_mps2 * np.sqrt(period_s)) / USUAL_ACCEL_NOISE_MPS2_RT_HZ)


def _canyon_median(scenario: Scenario, errors_en: Floats) -> float:
    sizes = np.hypot(*errors_en[during(scenario.episodes.canyons, scenario.fixes.time_s)].T)
    sizes = sizes[np.isfinite(sizes)]
    return float(np.median(sizes)) if len(sizes) else 0.0


def _integral_at(when_s: Floats, time_s: Floats, values: Floats) -> Floats:
    # The first and last samples hold beyond the ends.
    time_s = np.concatenate([[time_s[0] - 1e3], time_s, [time_s[-1] + 1e3]])
    integral = cumulative_trapezoid(np.pad(values, [(1, 1), (0, 0)], "edge"), time_s, axis=0)
    integral = np.pad(integral, [(1, 0), (0, 0)])
    return np.stack([np.interp(when_s, time_s, column) for column in integral.T], axis=-1)


def _near(spans: Iterable[Span], time_s: Floats, margin_s: float) -> Bools:
    return during((Span(s.start_s - margin_s, s.end_s + margin_s) for s in spans), time_s)


def _in_gap(time_s: Floats, samples_s: Floats, longest_s: float) -> Bools:
    after = np.clip(np.searchsorted(samples_s, time_s), 1, len(samples_s) - 1)
    beyond = ~Span(samples_s[0] - longest_s, samples_s[-1] + longest_s).holds(time_s)
    return beyond | (samples_s[after] - samples_s[after - 1] > longest_s)


def _fixes(scenario: Scenario, time_s: Floats, path_m: Floats) -> dict[int, Fix]:
    """Each is placed by its error against the true path, so that north stays local."""
    fixes, truth, episodes = scenario.fixes, scenario.truth, scenario.episodes
    position_m = truth.errors_en_m(fixes)
    position_m += np.column_stack([np.interp(fixes.time_s, truth.time_s, c) for c in path_m.T])
    false = during(episodes.false_fixes, fixes.time_s)
    beyond = ~Span(*truth.time_s[[0, -1]]).holds(fixes.time_s)
    position_m[false | beyond | during(episodes.multipath, fixes.time_s)] = np.nan
    velocity_mps = np.where(false[:, None], np.nan, fixes.velocity_en_mps)
    return {
        step: Fix(time_s[step] - fixes.time_s[index], position_m[index], velocity_mps[index])
        for index, step in enumerate(np.searchsorted(time_s, fixes.time_s).tolist())
        if step < len(time_s)
    }


def _start_attitude(scenario: Scenario, wheel: Wheel) -> Floats:
    """The first known heading, less the turn until then, and the tilt of the first second."""
    imu, truth = scenario.drive.imu, scenario.truth
    epoch = int(np.argmax(np.isfinite(truth.heading_deg)))
    speed_mps = np.interp(imu.time_s, wheel.time_s, wheel.speed_mps)
    turning_radps = imu.gyro_radps[:, 2] * (speed_mps != 0.0)
    turned_rad = cumulative_trapezoid(turning_radps, imu.time_s, initial=0)
    yaw_rad = np.radians(90.0 - np.nan_to_num(truth.heading_deg[epoch]))
    yaw_rad -= np.interp(truth.time_s[epoch], imu.time_s, turned_rad)

    first = imu.time_s <= imu.time_s[0] + 1.0
    motion_mps2 = [np.diff(speed_mps[first]).sum(), np.mean((speed_mps * turning_radps)[first]), 0]
    forward, left, up = imu.accel_mps2[first].mean(axis=0) - motion_mps2
    angles_rad = [yaw_rad, np.arctan2(-forward, np.hypot(left, up)), np.arctan2(left, up)]
    return np.asarray(Rotation.from_euler("ZYX", angles_rad).as_matrix())
