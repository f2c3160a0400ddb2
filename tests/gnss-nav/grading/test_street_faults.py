"""Canyons, false fixes and sensor faults are those that the instruction states."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy.integrate import trapezoid
from scipy.spatial.transform import Rotation

from navscore.canyon import Canyon, in_canyon, recorded_canyons
from navscore.drive import Drive, Imu, Span, Wheel, during, select
from navscore.episodes import driven_s
from navscore.receiver import clean_fixes
from navscore.scenario import judged_truth, make_scenario
from navscore.sensor_faults import ImuGap, Knock, SilentWheel, Slip, StuckWheel, Warming
from navscore.truth import Truth
from verifier.simulate import simulate_drive

DOWNTOWN, KINDS = 5, 8


@pytest.fixture(scope="module")
def scenarios():
    drives = [simulate_drive(index, 4) for index in range(2 * KINDS)]
    return [make_scenario(drive, seed) for drive in drives for seed in range(8)]


@pytest.fixture(scope="module")
def downtown():
    return [simulate_drive(DOWNTOWN + KINDS * index, 4) for index in range(12)]


def statistics(error_m):
    """RMS, median, worst, mean, and the correlation after 1, 5 and 10 s."""
    size_m, centred_m = np.hypot(*error_m.T), error_m - error_m.mean(axis=0)
    lags = [np.sum(centred_m[n:] * centred_m[:-n]) / np.sum(centred_m**2) for n in (1, 5, 10)]
    sizes = [np.sqrt(np.mean(size_m**2)), np.median(size_m), size_m.max()]
    return [*sizes, np.hypot(*error_m.mean(axis=0)), *lags]


def test_the_statistical_canyon_has_the_figures_of_potsdamer_platz(downtown):
    rng, errors_m = np.random.default_rng(0), []
    for drive in downtown * 15:
        truth = judged_truth(drive)
        fixes = clean_fixes(replace(drive, fixes=None), truth, rng)
        errors_m.append(truth.errors_en_m(in_canyon(fixes, Canyon(-1, 1e9), truth, rng))[:280])
    size_m = np.hypot(*np.vstack(errors_m).T)
    assert np.sqrt(np.mean(size_m**2)) == pytest.approx(26, rel=0.07)
    assert np.percentile(size_m, [50, 92]) == pytest.approx([14, 46], rel=0.07)
    assert np.mean(size_m > 15) == pytest.approx(0.48, abs=0.03)
    _, _, worst_m, mean_m, *correlations = np.median(list(map(statistics, errors_m)), axis=0)
    assert (worst_m, mean_m) == pytest.approx((93, 5.5), rel=0.2)
    assert correlations == pytest.approx([0.6, 0.36, 0.1], abs=0.06)


def test_canyons_between_buildings_are_of_the_stated_size_and_are_found_in_the_fixes(downtown):
    rows = []
    for drive in downtown:
        truth = Truth.from_poses(drive.truth)
        (canyon,) = recorded_canyons(drive.fixes, truth)
        inside, error_m = canyon.holds(drive.fixes.time_s), truth.errors_en_m(drive.fixes)
        assert 90 <= canyon.end_s - canyon.start_s <= 310
        assert np.hypot(*error_m[~inside].T).max(initial=0) < 8.0
        assert np.nanmax(drive.fixes.h_acc_m) < 9.0
        rows.append(statistics(error_m[inside]))
    rms_m, median_m, worst_m, _, next_second, *_ = np.transpose(rows)
    assert rms_m.min() > 10 and rms_m.max() < 40
    assert np.median(worst_m / median_m) > 3.3  # What 200 Gaussian errors would give is 2.9.
    assert next_second.min() < 0.6 and next_second.max() > 0.8  # Some receivers smooth.
    assert {np.isnan(drive.fixes.velocity_en_mps).all() for drive in downtown} == {True, False}


def test_fixes_from_under_open_sky_show_no_canyon():
    drive = simulate_drive(1, 4)
    truth = judged_truth(drive)
    for seed in range(30):
        assert not recorded_canyons(clean_fixes(drive, truth, np.random.default_rng(seed)), truth)


def test_some_canyons_last_from_power_on_and_none_is_on_a_motorway(scenarios):
    drawn = [(s, c) for s in scenarios for c in s.episodes.canyons if not c.recorded]
    assert 0.25 < np.mean([canyon.start_s < s.truth.time_s[0] for s, canyon in drawn]) < 0.75
    assert not [s for s, _ in drawn if "motorway" in s.drive.name]
    assert {canyon.has_velocity for _, canyon in drawn} == {True, False}


def test_false_fixes_follow_outages_and_reach_the_fixes(scenarios):
    held = 0
    for scenario in scenarios:
        episodes, fixes = scenario.episodes, scenario.fixes
        for false in episodes.false_fixes:
            assert false.start_s in [outage.end_s for outage in episodes.outages]
            assert 2 <= false.end_s - false.start_s <= 8
            assert 20 <= np.hypot(*false.offset_en_m) <= 100
            inside = false.holds(fixes.time_s)
            if inside.any() and not false.fades and not episodes.canyons:
                held += 1
                error_m = scenario.truth.errors_en_m(fixes)[inside].mean(axis=0)
                assert error_m == pytest.approx(false.offset_en_m, abs=6.5)
    assert held > 10


def test_sensor_faults_come_when_they_are_said_to(scenarios):
    kinds, unaided = set(), []
    for scenario in scenarios:
        truth, episodes = scenario.truth, scenario.episodes
        assert all(b.start_s - a.end_s >= 14.999 for a, b in pairwise(episodes.sensor_faults))
        for fault in episodes.sensor_faults:
            kinds.add(type(fault))
            assert np.interp(fault.start_s, truth.time_s, driven_s(truth)) >= 59.4
            start_s = np.array([fault.start_s])
            if isinstance(fault, ImuGap):
                assert not during(episodes.gnss_faults, start_s)
                assert not fault.holds(truth.time_s[1:-1] - 1e-3).any()
            else:
                unaided += during([*episodes.outages, *episodes.canyons], start_s).tolist()
            if isinstance(fault, Knock | Slip):
                assert np.interp(fault.start_s, truth.time_s, truth.speed_mps) > 4.99
            if isinstance(fault, Knock):
                assert 4 <= np.linalg.norm(fault.turn_deg) <= 12
    assert kinds == {ImuGap, Knock, SilentWheel, Slip, StuckWheel}
    assert np.mean(unaided) > 0.5


def cruising(rate_hz):
    time_s = np.arange(0.0, 600.0, 1.0 / rate_hz)
    level_mps2 = np.outer(np.ones_like(time_s), [0.0, 0.0, 9.8])
    return Drive("d", Imu(time_s, level_mps2, 0 * level_mps2), Wheel(time_s, 0 * time_s + 10), None)


@pytest.mark.parametrize("rate_hz", [5, 25, 200])
def test_the_gyro_feels_the_whole_of_a_knock_and_gravity_moves_with_it(rate_hz):
    imu = Knock(10.01, 10.06, (3.0, -4.0, 5.0)).applied_to(cruising(rate_hz)).imu
    assert np.degrees(trapezoid(imu.gyro_radps, imu.time_s, axis=0)) == pytest.approx([3, -4, 5])
    turn = Rotation.from_rotvec([3.0, -4.0, 5.0], degrees=True)
    assert turn.apply(imu.accel_mps2[-1]) == pytest.approx([0.0, 0.0, 9.8], abs=1e-9)


def test_each_wheel_fault_adds_or_takes_the_distance_that_it_should():
    def rolled_m(fault):
        wheel = fault.applied_to(cruising(100)).wheel
        return trapezoid(wheel.speed_mps - 10, wheel.time_s), np.diff(wheel.time_s).max()

    # A slip takes 0.3 s to set in, and as long to end.
    assert rolled_m(Slip(10, 14, 1.5)) == pytest.approx((5 * 3.7, 0.01), abs=0.01)
    assert rolled_m(StuckWheel(10, 30)) == pytest.approx((-200, 0.01), abs=0.11)
    assert rolled_m(SilentWheel(10, 30)) == pytest.approx((0, 20), abs=0.03)


def test_a_warming_gyro_has_gone_63_percent_of_the_way_after_its_time_constant():
    imu = Warming((0.1, 0.0, -0.05), 300.0).applied_to(cruising(10)).imu
    assert np.degrees(imu.gyro_radps[3000]) == pytest.approx([0.0632, 0.0, -0.0316], abs=1e-4)


def test_a_gap_in_the_truth_makes_no_canyon_of_sound_fixes():
    drive = simulate_drive(0, 1)
    fixes = clean_fixes(drive, Truth.from_poses(drive.truth), np.random.default_rng(0))
    for start_s in range(20, 170, 30):
        known = ~Span(start_s, start_s + 25).holds(drive.truth.time_s)
        assert recorded_canyons(fixes, Truth.from_poses(select(drive.truth, known))) == ()
