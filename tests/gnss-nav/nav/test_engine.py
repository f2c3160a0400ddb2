"""What the engine does, one behaviour at a time, against the simulator's truth."""

from dataclasses import replace

import numpy as np
import pytest
from proving_ground import (
    DEAD_RECKONING,
    GNSS_FAULT,
    HEADING_VALID,
    IMU_FAULT,
    OPEN_SKY_M,
    POSITION_VALID,
    STANDSTILL,
    WHEEL_FAULT,
    position_only,
    town,
    unsigned,
    wheel_speed,
    without,
)
from scipy.spatial.transform import Rotation

from navscore.drive import Span, select
from navscore.episodes import Multipath
from verifier.simulate.route import Route


@pytest.mark.parametrize("start_mps", [0.0, 30.0])
def test_aligns_from_any_heading_parked_or_at_speed(stage, replay, start_mps):
    quadrants = set()
    for seed in range(16):
        run = replay(stage(town(40, start_mps), seed))
        truth = run.scenario.truth
        quadrants.add(truth.heading_deg[0] // 90)
        assert run.worst_deg(truth.first_heading_s + 10) < 3.0
    assert len(quadrants) == 4


def test_claims_no_heading_until_the_car_has_moved(stage, replay):
    run = replay(stage(town(30)))
    assert run.output("flags", 4.0) & (POSITION_VALID | HEADING_VALID) == POSITION_VALID
    assert run.output("heading_sigma_rad", 4.0) > np.pi / np.sqrt(3)  # That of a blind guess.
    assert run.output("flags", 15.0) == POSITION_VALID | HEADING_VALID


@pytest.mark.parametrize("seed", range(4))
def test_learns_the_mounting_and_the_wheel_scale(stage, replay, seed):
    run = replay(stage(town(), seed))
    found, true = run.engine.calibration, run.scenario.installation
    miss = Rotation.from_matrix(found["sensor_to_vehicle"] @ true.sensor_to_vehicle.T)
    roll_deg, pitch_deg, yaw_deg = np.abs(miss.as_rotvec(degrees=True))
    assert max(pitch_deg, yaw_deg) < 0.5
    assert roll_deg < 2.0  # An accelerometer bias of 0.3 m/s² looks like this much.
    scale = true.true_metres_per_tick / true.metres_per_tick
    assert found["wheel_scale"] == pytest.approx(scale, abs=0.004)


def test_learns_an_added_bias_of_each_sensor(stage, replay):
    gyro_radps, accel_mps2 = np.array([0.004, -0.003, 0.005]), np.array([0.1, -0.15, 0.1])

    def biased(imu):
        return replace(
            imu, gyro_radps=imu.gyro_radps + gyro_radps, accel_mps2=imu.accel_mps2 + accel_mps2
        )

    plain, shifted = replay(stage(town())), replay(stage(town(), imu=biased))
    to_vehicle = plain.scenario.installation.sensor_to_vehicle

    def gained(name):
        return to_vehicle @ (shifted.engine.calibration[name] - plain.engine.calibration[name])

    assert gained("gyro_bias_radps") == pytest.approx(gyro_radps, abs=1e-4)
    assert gained("accel_bias_mps2") == pytest.approx(accel_mps2, abs=0.03)


def test_dead_reckons_through_an_outage_and_says_so(stage, replay):
    run = replay(stage(town(), outages=[Span(120, 180)]))
    assert run.worst_m(120) < 8.0
    assert run.output("flags", 150.0) & DEAD_RECKONING
    assert not run.output("flags", 185.0) & DEAD_RECKONING
    assert run.output("cov_east_m2", 179.0) > 1.5 * run.output("cov_east_m2", 119.0)


def test_a_parked_car_neither_creeps_nor_turns(stage, replay):
    route = town(40)
    route.stop(600)
    parked_s = route.elapsed_s - 595
    run = replay(stage(route, outages=[Span(parked_s, 1e9)]))
    parked = run.scenario.truth.time_s > parked_s
    assert np.ptp(run.errors.position_en_m[parked], axis=0).max() < 0.5
    assert np.ptp(run.errors.heading_deg[parked]) < 0.3
    assert run.output("flags", parked_s + 100) & STANDSTILL


def test_late_fixes_give_as_good_a_track_as_prompt_ones(stage, replay):
    route = town(120, start_mps=30.0)
    prompt_m, late_m = (
        np.mean([replay(stage(route, seed, delay_s=delay_s)).rms_m(30) for seed in range(6)])
        for delay_s in (0.0, 0.8)
    )
    assert late_m < prompt_m + 0.2  # Taken as prompt, they would leave the track 4 m behind.


@pytest.mark.parametrize("ramp_s", [0.0, 3.0])
@pytest.mark.parametrize("seed", range(4))
def test_rides_out_multipath_and_flags_it(stage, replay, ramp_s, seed):
    episode = Multipath(60.0 + seed / 4, 80.0, (9.0, -12.0), ramp_s)
    run = replay(stage(town(110), seed, multipath=[episode]))
    assert run.worst_m(30) < OPEN_SKY_M
    assert run.output("flags", 70.0) & GNSS_FAULT
    assert not run.output("flags", 90.0) & GNSS_FAULT


def test_recovers_from_having_started_in_multipath(stage, replay):
    run = replay(stage(town(110), multipath=[Multipath(0.0, 15.0, (40.0, 0.0), 0.0)]))
    assert run.worst_m(14, 15) > 30.0
    assert run.worst_m(45) < OPEN_SKY_M


def test_comes_back_quickly_when_an_outage_has_left_it_confidently_wrong(stage, replay):
    wheelspin = wheel_speed(Span(100, 160), lambda speed: 1.08 * speed)
    run = replay(stage(town(), outages=[Span(100, 160)], wheel=wheelspin))
    assert run.worst_m(150, 160) > 15.0
    assert run.worst_m(175) < OPEN_SKY_M


def test_recovers_from_aligning_on_a_false_velocity(stage, replay):
    def backwards(fixes):
        sign = np.where(fixes.time_s < 9, -1.0, 1.0)[:, None]
        return replace(fixes, velocity_en_mps=sign * fixes.velocity_en_mps)

    run = replay(stage(town(90), fixes=backwards))
    assert run.worst_deg(8, 9) > 150.0
    assert run.worst_deg(35) < 2.0
    assert run.worst_m(35) < OPEN_SKY_M


@pytest.mark.parametrize("tamper", [{}, {"wheel": unsigned}], ids=["signed", "unsigned"])
@pytest.mark.parametrize("seed", range(4))
def test_reverses_without_fixes(stage, replay, tamper, seed):
    route = town(80)
    route.stop(3)
    reversing_s = route.elapsed_s
    route.change_speed(-3)
    route.hold(10)
    route.turn(80, radius_m=8)
    route.stop(2)
    route.change_speed(8)
    run = replay(stage(route, seed, outages=[Span(reversing_s - 5, 1e9)], **tamper))
    assert run.output("speed_mps", reversing_s + 8) == pytest.approx(-3.0, abs=0.4)
    assert run.worst_m(reversing_s) < OPEN_SKY_M
    assert run.worst_deg(reversing_s) < 1.5


@pytest.mark.parametrize("tamper", [{}, {"wheel": unsigned}], ids=["signed", "unsigned"])
def test_aligns_in_reverse(stage, replay, tamper):
    route = Route(0.0, grade=0.02)
    route.hold(6)
    route.change_speed(-3.5)
    route.hold(20)
    assert replay(stage(route, **tamper)).worst_deg(20) < 5.0


@pytest.mark.parametrize("seed", range(8))
def test_turns_round_after_starting_in_reverse_with_no_direction_signal(stage, replay, seed):
    route = Route(-3.0, grade=0.02)
    route.hold(10)
    route.stop(2)
    route.change_speed(12)
    route.hold(20, 30)
    route.hold(30, -40)
    run = replay(stage(route, seed, wheel=unsigned))
    assert run.worst_deg(8, 10) > 150.0
    # At a steady speed nothing tells backwards from forwards. Braking does, from 10 s.
    assert run.worst_deg(20) < 5.0
    assert run.worst_deg(50) < 3.0


@pytest.mark.parametrize("gap_s", [0.3, 1.2, 2.0, 10.0, 40.0])
@pytest.mark.parametrize("start_s", [80.0, 90.0, 100.0])
def test_survives_a_gap_in_the_imu(stage, replay, gap_s, start_s):
    end_s = start_s + gap_s
    run = replay(stage(town(), imu=without(Span(start_s, end_s))))
    assert run.output("flags", end_s + 0.1) & IMU_FAULT
    assert run.worst_m(end_s + 8) < OPEN_SKY_M
    assert run.worst_deg(end_s + 12) < 2.0


@pytest.mark.parametrize("gap_s", [1.4, 1.6, 6.0])
def test_dead_reckons_on_after_losing_the_imu_in_a_tunnel(stage, replay, gap_s):
    route = town(100)
    route.change_speed(20)
    entry_s = route.elapsed_s
    route.hold(20)
    route.hold(20, 40)
    gap = Span(entry_s + 5, entry_s + 5 + gap_s)
    run = replay(stage(route, outages=[Span(entry_s, 1e9)], imu=without(gap)))
    assert run.worst_m(gap.end_s + 1) < 0.04 * 800
    assert run.inside_95(gap.end_s + 1).all()


def test_rides_out_a_run_of_false_velocities_once_the_track_is_confirmed(stage, replay):
    def false(fixes):
        wrong = Span(120, 135).holds(fixes.time_s)[:, None]
        return replace(fixes, velocity_en_mps=fixes.velocity_en_mps + 12.0 * wrong)

    run = replay(stage(town(), fixes=false, outages=[Span(140, 190)]))
    assert run.worst_m(30) < 8.0
    assert run.worst_deg(30) < 2.0


def test_sparse_fixes_still_take_over_from_a_wrong_track(stage, replay):
    start = [Multipath(0.0, 15.0, (60.0, 0.0), 0.0)]
    run = replay(stage(town(), multipath=start, fixes=lambda f: select(f, slice(0, None, 5))))
    assert run.worst_m(80) < OPEN_SKY_M


@pytest.mark.parametrize(
    "tamper",
    [
        without(Span(100, 130)),
        wheel_speed(Span(100, 130), lambda speed: 0.0 * speed),
        wheel_speed(Span(100, 130), lambda speed: speed + 8.0),
    ],
    ids=["silent", "stuck", "spinning"],
)
def test_does_without_a_faulty_wheel_sensor(stage, replay, tamper):
    run = replay(stage(town(), wheel=tamper))
    assert run.output("flags", 115.0) & WHEEL_FAULT
    assert not run.output("flags", 140.0) & WHEEL_FAULT
    assert run.worst_m(30) < OPEN_SKY_M


def test_navigates_with_no_wheel_sensor_at_all(stage, replay):
    run = replay(stage(town(start_mps=20.0), wheel=lambda wheel: select(wheel, slice(0, 1))))
    assert run.worst_m(30) < OPEN_SKY_M
    assert run.worst_deg(30) < 2.0


@pytest.mark.parametrize("seed", range(4))
def test_navigates_on_fixes_with_no_velocity_or_altitude(stage, replay, seed):
    run = replay(stage(town(), seed, outages=[Span(130, 170)], fixes=position_only))
    assert run.worst_m(30) < 10.0
    assert run.worst_deg(30) < 2.0


def test_navigates_at_the_slowest_sensor_rates(stage, replay):
    def averaged(rate_hz):
        def tamper(samples):
            block = (samples.time_s * rate_hz).astype(int)
            starts = np.flatnonzero(np.diff(block, prepend=-1))
            counts = np.diff(starts, append=len(block))
            columns = vars(samples).values()
            return type(samples)(*((np.add.reduceat(c, starts).T / counts).T for c in columns))

        return tamper

    run = replay(stage(town(), outages=[Span(130, 180)], imu=averaged(5), wheel=averaged(1)))
    assert run.worst_m(30) < 10.0
    assert run.worst_deg(30) < 2.0


@pytest.mark.parametrize("seed", range(3))
def test_trusts_a_shaken_imu_less(stage, replay, seed):
    def shaken(imu):
        noise = np.random.default_rng(seed).standard_normal((2, *imu.accel_mps2.shape))
        return replace(
            imu,
            accel_mps2=imu.accel_mps2 + 2.5 * noise[0],
            gyro_radps=imu.gyro_radps + [0.15, 0.15, 0.005] * noise[1],
        )

    run = replay(stage(town(), seed, outages=[Span(130, 180)], imu=shaken))
    assert run.worst_m(30) < 12.0
    assert not any(run.output("flags", np.arange(30.0, 190.0)) & WHEEL_FAULT)


def test_output_is_the_same_wherever_the_timer_and_the_tick_count_wrap(stage, navengine):
    stream = stage(town(60)).stream
    expected = navengine.Engine(stream.metres_per_tick).replay(stream)
    for wrap_us in (2**32, 2**31):
        shift_us = np.uint32((wrap_us - int(stream.imu["time_us"][3000])) % 2**32)
        moved = {name: getattr(stream, name).copy() for name in ("imu", "wheel", "gnss")}
        for records in moved.values():
            records["time_us"] += shift_us
        moved["wheel"]["ticks"] -= moved["wheel"]["ticks"][300]
        solutions = navengine.Engine(stream.metres_per_tick).replay(replace(stream, **moved))
        assert solutions.tobytes() == expected.tobytes()


def test_stays_sound_over_two_hours_and_two_hundred_kilometres(stage, replay):
    route = Route(30.0, grade=0.01)
    for leg in range(120):
        route.change_speed(28 + 5 * (leg % 2))
        route.hold(56, 20 * (-1) ** leg)
    end_s = route.elapsed_s
    run = replay(stage(route, outages=[Span(end_s - 60, end_s)]))
    assert run.scenario.truth.odometer_m[-1] > 200e3
    assert run.worst_m(30, end_s - 60) < 1.25 * OPEN_SKY_M
    assert run.worst_m(end_s - 60) < 15.0
    covariance = run.engine.covariance.astype(np.float64)
    sigma = np.sqrt(np.diag(covariance))
    assert np.array_equal(covariance, covariance.T)
    assert np.linalg.eigvalsh(covariance / np.outer(sigma, sigma)).min() > 0.0


def test_corrupt_samples_are_passed_over(stage, replay):
    scenario = stage(town(100))
    imu, gnss = scenario.stream.imu, scenario.stream.gnss
    imu["accel_mps2"][3000::700, 0] = np.nan
    imu["gyro_radps"][3100::700, 2] = 1e30
    imu["time_us"][3200::700] -= 50_000
    gnss["vel_east_mps"][30::11] = np.inf
    gnss["lat_e7"][33::11] = 2**31 - 1
    gnss["time_us"][36::11] += 10_000_000
    scenario.stream.wheel["ticks"][500:] += 30_000
    assert np.percentile(replay(scenario).errors.distance_m[60:], 95) < OPEN_SKY_M


def test_tuning_is_set_by_name(stage, navengine):
    stream = stage(town(40)).stream
    assert navengine.default_tuning()["gnss_drift_m"] == 1.5
    doubtful = navengine.Engine(stream.metres_per_tick, {"gnss_drift_m": 15.0}).replay(stream)
    assert doubtful["cov_east_m2"][-1] > 25.0
    with pytest.raises(KeyError, match="gnss_drift"):
        navengine.Engine(0.03, {"gnss_drift": 1.0})
