"""The float64 peer: python-ins's feedback filter, with every advantage that the engine lacks.

It starts from the true state, knows the mounting and the wheel scale, never sees a false fix or one
with multipath, and gets the others with no delay. It is told where canyons are, and there puts a
χ² gate on the fixes.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any
from unittest import mock

import navengine
import numpy as np
import pandas as pd
from pyins import filters, inertial_sensor, kalman, measurements, strapdown

from navscore.drive import Floats, during, select
from navscore.installation import Installation
from navscore.metrics import Errors, track_errors
from navscore.receiver import clean_fixes
from navscore.scenario import Scenario, make_stream, random_for

FORWARD_LEFT_UP_TO_FRD = np.array([1.0, -1.0, -1.0])
GRAVITY_MPS2 = 9.8
# One sound measurement of three components in a thousand lies outside.
CHI_SQUARED_GATE = 16.3


@dataclass(frozen=True)
class PeerTuning:
    position_m: float = 10.0
    """More than a fix's error, since the peer takes that for white noise and it drifts."""
    velocity_mps: float = 0.15
    body_velocity_mps: float = 0.25
    gyro_noise_rad_rt_s: tuple[float, float, float] = (1e-3, 1e-3, 3e-4)
    accel_noise_mps_rt_s: float = 0.04
    canyon_position_m: float = 18.0
    """The real error per axis, so that the gate means what it says."""
    canyon_velocity_mps: float = 1.5
    gyro_walk_radps_rt_s: float = 7e-6


@dataclass(frozen=True)
class Survey:
    """What the recording's own installation adds to the injected one."""

    sensor_to_vehicle: Floats
    wheel_scale: float
    lever_arm_m: float
    sideslip_rad_per_mps2: float


def survey(scenario: Scenario) -> Survey:
    """Where no truth was recorded, our engine's estimates after a fault-free drive stand in."""
    drive, truth, rng = scenario.drive, scenario.truth, random_for(0, "survey")
    ideal = Installation(np.eye(3), np.zeros(3), 0.02, 0.02)
    engine = navengine.Engine(ideal.metres_per_tick)
    engine.replay(make_stream(drive, ideal, clean_fixes(drive, truth, rng), truth.time_s, rng))
    found = engine.calibration
    estimated = Survey(*(found[field] for field in Survey.__annotations__))
    if drive.simulated:
        return replace(estimated, sensor_to_vehicle=np.eye(3), wheel_scale=1.0)
    return estimated


def run_peer(scenario: Scenario, tuning: PeerTuning, *, true_position: bool = True) -> Errors:
    """Without `true_position` it starts as unsure of where it is as the fixes leave it."""
    surveyed = survey(scenario)
    sensed = scenario.installation.sensed(scenario.drive.imu)
    to_vehicle = surveyed.sensor_to_vehicle @ scenario.installation.sensor_to_vehicle
    readings = [
        axes @ to_vehicle.T * FORWARD_LEFT_UP_TO_FRD
        for axes in (sensed.gyro_radps, sensed.accel_mps2)
    ]
    columns = [f"{sensor}_{axis}" for sensor in ("gyro", "accel") for axis in "xyz"]
    imu = pd.DataFrame(np.hstack(readings), sensed.time_s, columns)
    start = _true_start(scenario, imu)
    clear, reflected = (_fixes(scenario, start, tuning, in_canyon=flag) for flag in (False, True))
    with _gate_on(reflected):
        result = filters.run_feedback_filter(
            start,
            position_sd=0.1 if true_position else 100.0,
            velocity_sd=0.3,
            level_sd=2.0,
            azimuth_sd=1.0,
            increments=strapdown.compute_increments_from_imu(imu.loc[start.name :], "rate"),
            gyro_model=inertial_sensor.EstimationModel(
                bias_sd=0.01,
                noise=tuning.gyro_noise_rad_rt_s,
                bias_walk=tuning.gyro_walk_radps_rt_s,
                scale_misal_sd=np.diag([0.0, 0.0, 0.005]),
            ),
            accel_model=inertial_sensor.EstimationModel(
                bias_sd=0.15, noise=tuning.accel_noise_mps_rt_s, bias_walk=2e-3
            ),
            measurements=[*clear, *reflected, _wheels(scenario, surveyed, tuning)],
            time_step=1.0,
        )
    track = result.trajectory
    return track_errors(
        scenario, track.index.to_numpy(), *track[["lat", "lon", "heading"]].to_numpy().T
    )


@contextmanager
def _gate_on(gated: list[Any]) -> Iterator[None]:
    """python-ins has no gate, and its update knows a measurement only by its noise matrix."""
    correct = kalman.correct

    def correct_if_inside(error: Any, covariance: Any, z: Any, jacobian: Any, noise: Any) -> Any:
        *corrected, whitened = correct(error, covariance, z, jacobian, noise)
        outside = any(noise is one.R for one in gated) and whitened @ whitened > CHI_SQUARED_GATE
        return (error, covariance, whitened) if outside else (*corrected, whitened)

    with mock.patch.object(kalman, "correct", correct_if_inside):
        yield


def _true_start(scenario: Scenario, imu: Any) -> Any:
    """At the first epoch with a known heading and velocity, levelled against the true motion."""
    truth = scenario.truth
    epoch = int(np.argmax(np.isfinite(truth.heading_deg + truth.speed_mps)))
    near = slice(epoch, epoch + 3)
    time_s = truth.time_s[near]
    heading_rad = np.radians(truth.heading_deg[epoch])
    axes = np.array(
        [[np.sin(heading_rad), np.cos(heading_rad)], [np.cos(heading_rad), -np.sin(heading_rad)]]
    )
    gain_mps = truth.velocity_en_mps[near][-1] - truth.velocity_en_mps[epoch]
    felt_mps2 = imu.loc[time_s[0] : time_s[-1], ["accel_x", "accel_y"]].mean().to_numpy()
    nose_up, left_down = (
        felt_mps2 - axes @ np.nan_to_num(gain_mps) / np.ptp(time_s)
    ) / GRAVITY_MPS2

    start_s = imu.index[imu.index.searchsorted(time_s[0])]
    alt_m = np.nan_to_num(truth.alt_m[near])
    state = {
        "lat": np.interp(start_s, time_s, truth.lat_deg[near]),
        "lon": np.interp(start_s, time_s, np.unwrap(truth.lon_deg[near], period=360.0)),
        "alt": alt_m[0],
        "VN": truth.velocity_en_mps[epoch, 1],
        "VE": truth.velocity_en_mps[epoch, 0],
        "VD": (alt_m[0] - alt_m[-1]) / np.ptp(time_s),
        "roll": np.degrees(-left_down),
        "pitch": np.degrees(nose_up),
        "heading": truth.heading_deg[epoch],
    }
    return pd.Series(state, name=start_s)


def _fixes(scenario: Scenario, start: Any, tuning: PeerTuning, *, in_canyon: bool) -> list[Any]:
    def kind(base: type) -> Any:
        """python-ins files measurements by the name of their class, so no two may share one."""
        return type(f"Canyon{base.__name__}", (base,), {}) if in_canyon else base

    episodes, time_s = scenario.episodes, scenario.fixes.time_s
    wanted = (during(episodes.canyons, time_s) == in_canyon) & ~during(episodes.false_fixes, time_s)
    fixes = select(scenario.fixes, wanted)
    east_mps, north_mps = fixes.velocity_en_mps.T
    table = pd.DataFrame(
        {
            "lat": fixes.lat_deg,
            # python-ins does not wrap at the date line.
            "lon": (fixes.lon_deg - start["lon"] + 180.0) % 360.0 - 180.0 + start["lon"],
            "alt": np.nan_to_num(fixes.alt_m),
            "VN": north_mps,
            "VE": east_mps,
            "VD": 0.0,
        },
        fixes.time_s,
    )
    faulty = during(episodes.multipath, fixes.time_s)
    position_m = tuning.canyon_position_m if in_canyon else tuning.position_m
    position = kind(measurements.Position)(table[~faulty], position_m)
    position.R[2, 2] = (40.0 if in_canyon else 8.0) ** 2
    # Multipath leaves the velocity sound, so the peer keeps it. No fix has a vertical one.
    velocity_mps = tuning.canyon_velocity_mps if in_canyon else tuning.velocity_mps
    velocity = kind(measurements.NedVelocity)(table.dropna(), velocity_mps)
    velocity.R[2, 2] = 100.0**2
    return [one for one in (position, velocity) if len(one.data)]


def _wheels(scenario: Scenario, surveyed: Survey, tuning: PeerTuning) -> Any:
    wheel, imu, time_s = scenario.drive.wheel, scenario.drive.imu, scenario.truth.time_s
    speed_mps = surveyed.wheel_scale * _mean_around(time_s, wheel.time_s, wheel.speed_mps)
    left_radps = _mean_around(time_s, imu.time_s, imu.gyro_radps @ surveyed.sensor_to_vehicle[2])
    left_mps = left_radps * (
        surveyed.lever_arm_m - surveyed.sideslip_rad_per_mps2 * speed_mps * np.abs(speed_mps)
    )
    table = pd.DataFrame({"VX": speed_mps, "VY": -left_mps, "VZ": 0.0}, time_s)
    return measurements.BodyVelocity(table, tuning.body_velocity_mps)


def _mean_around(epochs_s: Floats, time_s: Floats, values: Floats) -> Floats:
    """Over half a second, so that the peer is not left with one noisy sample per epoch."""
    offsets_s = np.linspace(-0.25, 0.25, 51)
    return np.asarray(np.interp(epochs_s[:, None] + offsets_s, time_s, values).mean(axis=1))
