"""The faults are those that the instruction states."""

from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from navharness.records import Kind
from navscore.drive import Poses, Wheel, during
from navscore.drive_files import find_drives, read_drive
from navscore.geodesy import offset_en_m
from navscore.installation import directions
from navscore.scenario import make_scenario
from navscore.truth import Truth
from verifier.simulate import simulate_drive


@pytest.fixture(scope="module")
def scenarios():
    drives = [simulate_drive(index, 3) for index in range(16)]
    return [make_scenario(drive, seed) for drive in drives for seed in range(5)]


@pytest.fixture(scope="module")
def without_canyons(scenarios):
    return [scenario for scenario in scenarios if not scenario.episodes.canyons]


def fix_errors(scenario):
    fixes, truth = scenario.fixes, scenario.truth
    epochs = np.searchsorted(truth.time_s, fixes.time_s)
    position = (fixes.lat_deg, fixes.lon_deg, truth.lat_deg[epochs], truth.lon_deg[epochs])
    errors = offset_en_m(*position), fixes.velocity_en_mps - truth.velocity_en_mps[epochs]
    # Inside a gap in the IMU, the truth has no epochs.
    unknown = during(scenario.episodes.false_fixes, fixes.time_s)
    unknown |= truth.time_s[epochs] != fixes.time_s
    return [np.where(unknown[:, None], np.nan, error) for error in errors]


def assert_episodes_as_stated(scenario):
    truth, episodes = scenario.truth, scenario.episodes
    assert len(episodes.outages) in (1, 2)
    for outage in episodes.outages:
        before = truth.time_s <= outage.start_s
        step_s = np.diff(truth.time_s, prepend=truth.time_s[0])
        assert step_s[before & (truth.speed_mps > 1)].sum() >= 60
        is_long = scenario.drive.name.startswith(("long-tunnel", "car-park"))
        assert 29.99 <= outage.end_s - outage.start_s <= (300 if is_long else 60.01)
        assert truth.distance_m(outage.start_s, outage.end_s) >= 100
    assert not during(episodes.outages, scenario.fixes.time_s).any()
    for episode in episodes.multipath:
        assert 9.99 <= episode.end_s - episode.start_s <= 20
        assert 15 <= np.hypot(*episode.offset_en_m) <= 50
    faults = sorted([*episodes.outages, *episodes.multipath], key=lambda span: span.start_s)
    assert faults[0].start_s >= truth.first_heading_s + 20
    assert all(b.start_s - a.end_s >= 14.999 for a, b in pairwise(faults))


def test_episodes_on_simulated_drives(scenarios):
    for scenario in scenarios:
        assert_episodes_as_stated(scenario)
    assert {len(scenario.episodes.outages) for scenario in scenarios} == {1, 2}
    ramps = {tuple(m.ramp_s for m in scenario.episodes.multipath) for scenario in scenarios}
    assert ramps == {(0.0,), (0.0, 3.0)}


def test_episodes_on_recorded_drives(shared):
    for found in find_drives(shared("drives"), "drives"):
        drive = read_drive(*found)
        for seed in range(3):
            assert_episodes_as_stated(make_scenario(drive, seed))


def test_fixes_have_the_stated_noise(without_canyons):
    clean, steps, velocity = [], [], []
    for scenario in without_canyons:
        error_m, error_mps = fix_errors(scenario)
        error_m[during(scenario.episodes.multipath, scenario.fixes.time_s)] = np.nan
        clean.append(error_m)
        steps.append(np.diff(error_m, axis=0)[np.diff(scenario.fixes.time_s) < 1.5])
        velocity.append(error_mps)
    assert np.nanstd(np.vstack(clean)) == pytest.approx(np.hypot(1.5, 0.5), rel=0.1)
    step_m = np.sqrt(2 * 0.5**2 + 2 * 1.5**2 * (1 - np.exp(-1 / 60)))
    assert np.nanstd(np.vstack(steps)) == pytest.approx(step_m, rel=0.02)
    assert np.nanstd(np.vstack(velocity)) == pytest.approx(0.1, rel=0.03)


def test_multipath_reaches_its_offset_in_the_fixes(without_canyons):
    for scenario in without_canyons:
        error_m, _ = fix_errors(scenario)
        for episode in scenario.episodes.multipath:
            full = episode.holds(scenario.fixes.time_s - episode.ramp_s)
            full &= episode.holds(scenario.fixes.time_s)
            assert np.nanmean(error_m[full], axis=0) == pytest.approx(episode.offset_en_m, abs=6.5)


def test_the_installation_is_within_the_stated_bounds_and_uses_them(scenarios):
    drawn = [scenario.installation for scenario in scenarios]
    mounts = Rotation.from_matrix([one.sensor_to_vehicle for one in drawn])
    share = np.abs(mounts.as_euler("ZYX", degrees=True)).max(axis=0) / [15, 10, 10]
    assert ((share > 0.9) & (share <= 1.0)).all()
    scale = np.array([one.true_metres_per_tick / one.metres_per_tick - 1 for one in drawn])
    assert np.abs(scale).min() >= 0.01 and scale.max() <= 0.03 and -0.03 <= scale.min() < -0.02
    assert 0.45 < np.degrees(np.abs([one.gyro_bias_radps for one in drawn]).max()) <= 0.5


def test_ticks_add_up_to_the_distance_driven(scenarios):
    for scenario in (one for one in scenarios if not one.episodes.sensor_faults):
        ticks = np.diff(scenario.stream.wheel["ticks"]).sum(dtype=np.int64)
        rolled_m = ticks * scenario.installation.true_metres_per_tick
        assert rolled_m == pytest.approx(scenario.truth.odometer_m[-1], rel=0.015)


def test_fixes_arrive_late_but_never_early_and_the_timer_wraps(scenarios):
    ages_s, wraps = [], []
    for scenario in scenarios:
        stream = scenario.stream
        latest_imu = np.cumsum(stream.order == Kind.IMU)[stream.order == Kind.GNSS] - 1
        age_s = (stream.imu["time_us"][latest_imu] - stream.gnss["time_us"]).view("i4") / 1e6
        if np.diff(scenario.drive.imu.time_s).max() < 0.25 and scenario.duration_s * 90 < len(
            stream.imu
        ):
            ages_s.extend(age_s)
        wraps.append(stream.imu["time_us"][-1] < stream.imu["time_us"][0])
    assert np.percentile(ages_s, [1, 50, 100]) == pytest.approx([0.0, 0.095, 0.195], abs=0.011)
    assert 0.3 < np.mean(wraps) < 0.7


def test_only_a_log_that_clearly_reverses_gives_a_direction():
    time_s = np.arange(5.0)
    assert not directions(Wheel(time_s, np.array([0, -0.01, 2, 2, 0]))).any()
    assert directions(Wheel(time_s, np.array([0.0, -2, 0, 2, 0]))).tolist() == [1, -1, -1, 1, 1]


def test_the_seed_decides_everything():
    first, again, other = (make_scenario(simulate_drive(1, s), s).stream for s in (5, 5, 6))
    assert first.imu.tobytes() + first.gnss.tobytes() == again.imu.tobytes() + again.gnss.tobytes()
    assert first.imu[:100].tobytes() != other.imu[:100].tobytes()


def test_degrees_become_the_published_lengths_across_the_date_line():
    # One degree at 45°: 78,847 m of longitude and 111,132 m of latitude.
    east, north = offset_en_m(*np.array([[45.001], [-179.9995], [45.0], [179.9995]]))[0]
    assert (east, north) == pytest.approx((78.847, 111.132), abs=1e-3)


def test_without_a_heading_the_course_stands_in_above_three_metres_a_second():
    time_s = np.arange(11.0)
    west_deg = -0.5 * 0.7 * time_s**2 / 111_319.5
    truth = Truth.from_poses(Poses(time_s, 0 * time_s, west_deg, 0 * time_s, np.nan * time_s))
    assert np.isnan(truth.heading_deg[:5]).all()
    assert truth.heading_deg[5:] == pytest.approx(-90.0)
    assert truth.first_heading_s == 5.0
