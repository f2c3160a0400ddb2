"""The simulator against another implementation's physics, and against the recorded drives."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from pyins import strapdown
from scipy.spatial.transform import Rotation

from navscore.drive_files import find_drives, read_drive
from navscore.geodesy import offset_en_m, wrap_deg
from navscore.truth import Truth
from verifier.practice_drives import practice_drives
from verifier.simulate import simulate_drive
from verifier.simulate.motion import drive_along
from verifier.simulate.route import Route


@pytest.fixture(scope="module")
def drives():
    return [simulate_drive(index, 2) for index in range(39)]


def test_python_ins_integrates_the_exact_readings_back_to_the_truth():
    route = Route(20.0, grade=0.06)
    with route.ramp(0.15):
        route.hold(30, 60)
    route.stop(2)
    route.change_speed(-3)
    route.turn(80, radius_m=7)
    route.change_speed(25)
    motion = drive_along(route, np.random.default_rng(4))
    poses, flip = motion.poses, np.array([1.0, -1.0, -1.0])
    enu_to_ned = np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, -1]])
    attitude = Rotation.from_matrix(enu_to_ned @ motion.vehicle_to_enu[0] * flip)
    start = [poses.lat_deg[0], poses.lon_deg[0], poses.alt_m[0]]
    start += [*enu_to_ned @ motion.velocity_enu_mps[0], *attitude.as_euler("xyz", degrees=True)]
    names = ["lat", "lon", "alt", "VN", "VE", "VD", "roll", "pitch", "heading"]
    imu = pd.DataFrame(
        np.hstack([motion.angular_rate_radps * flip, motion.specific_force_mps2 * flip]),
        poses.time_s,
        [f"{sensor}_{axis}" for sensor in ("gyro", "accel") for axis in "xyz"],
    )
    integrator = strapdown.Integrator(pd.Series(start, names, name=0.0))
    track = integrator.integrate(strapdown.compute_increments_from_imu(imu, "rate"))
    lat, lon, heading = track[["lat", "lon", "heading"]].to_numpy().T
    # Leaving out the Coriolis force alone would cost several metres.
    assert np.abs(offset_en_m(lat, lon, poses.lat_deg, poses.lon_deg)).max() < 0.5
    assert np.abs(wrap_deg(heading - poses.heading_deg)).max() < 0.01


def test_there_are_at_least_four_of_each_kind_and_each_is_what_it_says(drives):
    kinds = Counter(drive.name[:-3] for drive in drives)
    assert len(kinds) == 8
    assert min(kinds.values()) >= 4
    for drive in drives:
        kind, speed_mps = drive.name[:-3], drive.wheel.speed_mps
        truth = Truth.from_poses(drive.truth)
        assert 180 <= np.ptp(truth.time_s) <= 480
        assert (speed_mps.min() < -0.7) == (kind in ("reversing", "car-park"))
        assert bool(drive.tunnels) == (kind in ("tunnel", "long-tunnel", "car-park"))
        if kind == "city":
            assert (speed_mps[np.argmax(speed_mps > 3) :] == 0).any()
        if kind == "motorway":
            assert np.median(speed_mps) > 22
        if kind in ("hills", "car-park"):
            assert np.abs(np.diff(truth.alt_m) / (np.diff(truth.odometer_m) + 0.1)).max() > 0.06
        for tunnel in drive.tunnels:
            heading_deg = np.unwrap(truth.heading_deg[tunnel.holds(truth.time_s)], period=360)
            assert np.ptp(heading_deg) > 15 or kind == "long-tunnel"
            assert (tunnel.end_s - tunnel.start_s > 60.5) == (kind != "tunnel")


def test_every_kind_of_drive_meets_the_units_that_the_instruction_lists(drives):
    wheel_rates_hz = {100: (10, 50), 200: (50, 100), 50: (2, 5), 25: (5, 10), 10: (1, 2)}
    met = set()
    for drive in drives:
        imu_hz, wheel_hz = (
            round(1 / np.median(np.diff(s.time_s))) for s in (drive.imu, drive.wheel)
        )
        speed_kmh = 3.6 * np.abs(drive.wheel.speed_mps)
        assert wheel_rates_hz[imu_hz][0] <= wheel_hz <= wheel_rates_hz[imu_hz][1]
        assert np.allclose(speed_kmh, np.round(speed_kmh)) == (imu_hz in (50, 10))
        assert imu_hz != 200 or speed_kmh[speed_kmh > 0].min() >= 3.6 * 0.6
        met.add((drive.name[:-3], imu_hz))
    assert len(met) == len(drives)


def sensor_figures(drive):
    """Noise densities of the six IMU axes at speed, and the wheels' residual in 2 s means."""
    imu, wheel = drive.imu, drive.wheel
    fast = np.interp(imu.time_s, wheel.time_s, wheel.speed_mps)[1:] > 10
    changes = np.diff(np.hstack([imu.accel_mps2, imu.gyro_radps]), axis=0)[fast]
    density = changes.std(axis=0) * np.sqrt(np.median(np.diff(imu.time_s)) / 2)
    truth = Truth.from_poses(drive.truth)
    starts_s = truth.time_s[truth.speed_mps > 5][2:-5]
    times_s = starts_s[:, None] + np.linspace(0, 2, 41)
    wheel_mps = np.interp(times_s, wheel.time_s, wheel.speed_mps).mean(axis=1)
    true_mps = truth.distance_m(starts_s, starts_s + 2) / 2
    return [*density, np.std(wheel_mps - true_mps * wheel_mps.sum() / true_mps.sum())]


def test_the_noise_is_that_of_the_recorded_consumer_unit(drives, shared):
    found = [f for f in find_drives(shared("drives"), "drives") if "canedge" in f[1]]
    recorded = np.median([sensor_figures(read_drive(*f)) for f in found], axis=0)
    simulated = np.median([sensor_figures(drive) for drive in drives[::5]], axis=0)
    assert simulated == pytest.approx(recorded, rel=0.25)


def test_the_practice_drives_are_what_the_simulator_writes_today(task_dir):
    stored = {f[0].name: read_drive(*f) for f in find_drives(task_dir / "starter/drives", "d")}
    assert len(stored) == 8
    for drive in practice_drives():
        assert stored[drive.name].imu.gyro_radps == pytest.approx(drive.imu.gyro_radps, abs=6e-4)
        assert stored[drive.name].truth.lat_deg == pytest.approx(drive.truth.lat_deg, abs=1e-7)
        assert stored[drive.name].tunnels == drive.tunnels
        if drive.fixes:
            assert stored[drive.name].fixes.lat_deg == pytest.approx(drive.fixes.lat_deg, abs=1e-7)
