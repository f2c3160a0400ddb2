"""The engine in canyons, tunnels and car parks, and with failing sensors, against the truth."""

from dataclasses import replace

import numpy as np
import pytest
from proving_ground import (
    GNSS_FAULT,
    OPEN_SKY_M,
    WHEEL_FAULT,
    position_only,
    town,
    unsigned,
    wheel_speed,
)

from navscore.canyon import Canyon
from navscore.drive import Span
from navscore.episodes import FalseFixes, Multipath
from navscore.geodesy import displaced
from navscore.metrics import rms
from navscore.sensor_faults import ImuGap, Knock, SilentWheel, Slip, StuckWheel, Warming
from verifier.simulate.route import Route
from verifier.simulate.routes import car_park


def highway(until_s):
    route = Route(20.0, grade=0.02)
    side = 1
    while route.elapsed_s < until_s:
        route.change_speed(20 + 3 * side, peak_accel_mps2=1.0)
        route.hold(15, 15 * side)
        side = -side
    return route


def fixes_rms_m(run):
    return rms(np.hypot(*run.scenario.truth.errors_en_m(run.scenario.fixes).T))


@pytest.mark.parametrize("has_velocity", [True, False])
def test_halves_the_error_of_fixes_that_are_reflected_from_power_on(stage, replay, has_velocity):
    streets = {"canyons": (Canyon(-1, 1e9, has_velocity=has_velocity),)}
    runs = [replay(stage(town(180, 8.0), seed, streets=streets)) for seed in range(30)]
    own_m, fixes_m = np.transpose([(run.rms_m(15), fixes_rms_m(run)) for run in runs])
    assert rms(own_m) < 0.5 * rms(fixes_m)
    assert np.percentile([run.worst_deg(60) for run in runs], 80) < 6.0
    assert np.mean([run.inside_95(15).mean() for run in runs]) > 0.85


def test_keeps_its_track_through_a_canyon_and_takes_the_open_sky_back(stage, replay):
    for seed in range(4):
        run = replay(stage(town(230), seed, streets={"canyons": (Canyon(80, 180),)}))
        assert run.worst_m(80, 180) < 12.0
        assert run.worst_m(195) < OPEN_SKY_M


@pytest.mark.parametrize("fades", [False, True])
def test_does_not_follow_false_fixes_out_of_a_tunnel(stage, replay, fades):
    false = FalseFixes(300, 308, (70.0, -70.0), (3.0, 2.0), fades)
    run = replay(stage(highway(330), outages=[Span(120, 300)], streets={"false_fixes": (false,)}))
    assert run.worst_m(300, 310) < 1.2 * run.worst_m(298, 300) + 1.0
    assert run.output("flags", 305.0) & GNSS_FAULT
    assert run.worst_m(314) < OPEN_SKY_M


def test_follows_a_warming_gyro_through_five_minutes_of_tunnel(stage, replay):
    def turned_deg(seed):
        cold, warming = (
            replay(
                stage(highway(450), seed, outages=[Span(150, 1e9)], streets={"warming": warming})
            )
            for warming in (None, Warming((0.05, -0.05, 0.1), 300.0))
        )
        end = np.searchsorted(cold.scenario.truth.time_s, 449.0)
        return abs(warming.errors.heading_deg[end] - cold.errors.heading_deg[end])

    # The bias that the gyro had at the entrance would leave the heading 6.7° out by the end.
    assert np.mean([turned_deg(seed) for seed in range(4)]) < 2 / 3 * 6.7


def test_takes_sound_fixes_back_at_once_after_a_tunnel(stage, replay):
    wheelspin = wheel_speed(Span(120, 180), lambda speed: 1.012 * speed)
    run = replay(stage(highway(200), outages=[Span(120, 180)], wheel=wheelspin))
    assert run.worst_m(178, 180) > 1.5 * OPEN_SKY_M
    assert run.worst_m(185) < OPEN_SKY_M


def test_mostly_takes_sound_fixes_back_within_seconds_after_straying_far(stage, replay):
    streets = {"warming": Warming((0.0, 0.0, 0.1), 400.0)}
    outages = [Span(120, 370)]
    runs = [replay(stage(highway(390), s, outages=outages, streets=streets)) for s in range(10)]
    assert np.median([run.worst_m(368, 370) for run in runs]) > 30.0
    assert np.median([run.worst_m(376) for run in runs]) < OPEN_SKY_M
    assert max(run.worst_m(381) for run in runs) < OPEN_SKY_M


def test_finds_its_way_round_a_car_park_with_no_direction_signal(stage, replay):
    for seed in range(4):
        route = car_park(np.random.default_rng(seed))
        run = replay(stage(route, seed, outages=route.tunnels, wheel=unsigned))
        assert run.worst_m(route.tunnels[0].start_s) < 8.0


@pytest.mark.parametrize(
    ("fault", "allowed_m"),
    [
        (Slip(130, 135, 1.15), 2.0),
        (Slip(130, 135, 2.0), 2.0),
        (Slip(130, 133, 0.0), 2.0),
        (Slip(130, 133, 0.8), 2.0),
        (StuckWheel(130, 150), 12.0),
        (SilentWheel(130, 150), 12.0),
    ],
    ids=str,
)
def test_a_wheel_fault_in_a_tunnel_hardly_moves_the_track(stage, replay, fault, allowed_m):
    """Taken at their word, the wheels would move it by 11 m at the least."""
    sound, faulty = (
        replay(stage(highway(170), outages=[Span(120, 1e9)], streets={"sensor_faults": faults}))
        for faults in ((), (fault,))
    )
    apart_m = np.hypot(*(faulty.errors.position_en_m - sound.errors.position_en_m).T)
    assert apart_m.max() < allowed_m
    assert faulty.output("flags", fault.end_s - 0.3) & WHEEL_FAULT
    assert not faulty.output("flags", fault.end_s + 3) & WHEEL_FAULT


def test_sees_the_car_stop_and_move_off_while_its_wheel_count_is_stuck(stage, replay):
    route = town(90)
    stopping_s = route.elapsed_s
    route.stop(15)
    route.change_speed(10)
    route.hold(15)
    streets = {"sensor_faults": (StuckWheel(stopping_s - 2, stopping_s + 26),)}
    run = replay(stage(route, outages=[Span(stopping_s - 5, 1e9)], streets=streets))
    assert run.output("speed_mps", stopping_s + 15) == pytest.approx(0.0, abs=0.05)
    assert run.worst_m(stopping_s) < 10.0


@pytest.mark.parametrize("seed", range(4))
def test_backing_into_a_bay_with_a_stuck_wheel_count_is_no_stop(stage, replay, seed):
    route = town(90)
    route.stop(2)
    backing_s = route.elapsed_s
    route.change_speed(-0.5)
    route.hold(25, 90)
    streets = {"sensor_faults": (StuckWheel(backing_s - 5, backing_s + 30),)}
    run = replay(stage(route, seed, outages=[Span(backing_s - 10, 1e9)], streets=streets))
    assert run.output("speed_mps", backing_s + 20) < -0.2


@pytest.mark.parametrize("turn_deg", [(0, 0, 4), (0, 0, -12), (0, 8, 0), (10, 0, 0), (5, -5, 5)])
def test_tells_a_knock_from_a_turn_with_no_fixes(stage, replay, turn_deg):
    streets = {"sensor_faults": (Knock(130.0, 130.15, turn_deg),)}
    run = replay(stage(highway(160), outages=[Span(120, 1e9)], streets=streets))
    # Later, the bias that the knock has shifted turns the heading, and nothing shows it.
    assert run.worst_deg(133, 138) < 1.0
    assert run.worst_m(120, 160) < 15.0


def test_feels_a_knock_while_parked(stage, replay):
    route = town(90)
    route.stop(20)
    knock = Knock(route.elapsed_s - 10, route.elapsed_s - 9.85, (0, 0, 8))
    route.change_speed(12)
    route.hold(15)
    streets = {"sensor_faults": (knock,)}
    run = replay(stage(route, outages=[Span(knock.start_s - 5, 1e9)], streets=streets))
    assert run.worst_deg(route.elapsed_s - 15) < 2.0


@pytest.mark.parametrize("start_s", [84.0, 88.0, 92.0, 96.0, 100.0])
def test_follows_the_fixes_while_the_imu_is_silent(stage, replay, start_s):
    run = replay(stage(town(130), streets={"sensor_faults": (ImuGap(start_s, start_s + 8),)}))
    assert run.worst_m(start_s + 8) < OPEN_SKY_M
    assert run.worst_deg(start_s + 11) < 3.0


def test_notices_that_the_car_began_to_reverse_while_the_imu_was_silent(stage, replay):
    route = town(80)
    gap = ImuGap(route.elapsed_s + 1, route.elapsed_s + 8)
    route.stop(1)
    route.change_speed(-3)
    route.hold(20)
    run = replay(stage(route, wheel=unsigned, streets={"sensor_faults": (gap,)}))
    assert run.output("speed_mps", gap.end_s + 5) == pytest.approx(-3.0, abs=0.4)
    assert run.worst_deg(gap.end_s + 2) < 5.0


@pytest.mark.parametrize("tamper", [{}, {"fixes": position_only}], ids=["velocity", "none"])
def test_does_not_come_to_believe_a_reflection_of_ninety_seconds(stage, replay, tamper):
    reflection = Multipath(130.0, 220.0, (30.0, 25.0), 0.0)
    run = replay(stage(town(240), multipath=[reflection], **tamper))
    assert run.worst_m(130) < 12.0


def test_one_wild_first_fix_does_not_set_the_position_or_the_heading(stage, replay):
    wild = FalseFixes(0.0, 1.5, (150.0, -80.0), (-20.0, 20.0), fades=False)
    run = replay(stage(town(40, 14.0), streets={"false_fixes": (wild,)}))
    assert run.worst_m(15) < OPEN_SKY_M
    assert run.worst_deg(15) < 2.0


@pytest.mark.parametrize("lat_deg", [89.97, -89.97])
def test_navigates_within_a_few_kilometres_of_a_pole(stage, replay, lat_deg):
    run = replay(stage(town(170), lat_deg=lat_deg, outages=[Span(120, 170)]))
    assert run.worst_m(30) < 10.0
    assert run.worst_deg(30) < 2.0


def test_turns_round_once_it_seems_to_back_faster_than_a_car_can(stage, replay):
    route = Route(0.0, grade=0.02)
    route.hold(5)
    route.change_speed(14, peak_accel_mps2=0.3)
    route.hold(20)

    def pushed_back(imu):
        backwards_mps2 = 0.15 * Span(6, 20).holds(imu.time_s)[:, None] * [-1.0, 0.0, 0.0]
        return replace(imu, accel_mps2=imu.accel_mps2 + backwards_mps2)

    run = replay(stage(route, imu=pushed_back, wheel=unsigned))
    assert run.output("speed_mps", 32.0) < -2.0
    assert run.worst_deg(55) < 5.0


def test_a_count_that_sticks_straight_after_a_slip_is_no_stop(stage, replay):
    streets = {"sensor_faults": (Slip(127, 130.3, 0.5), StuckWheel(130, 150))}
    run = replay(stage(highway(170), outages=[Span(120, 1e9)], streets=streets))
    assert run.output("speed_mps", 149.0) > 15.0
    assert run.worst_m(120) < 30.0


@pytest.mark.parametrize("seed", range(4))
def test_finds_its_way_back_when_a_canyon_ends_in_a_reflection(stage, replay, seed):
    reflection = Multipath(118.0, 137.0, (18.0, -12.0), 0.0)
    streets = {"canyons": (Canyon(-1, 120),)}
    run = replay(stage(town(170), seed, multipath=[reflection], streets=streets))
    assert run.worst_m(143) < OPEN_SKY_M


@pytest.mark.parametrize("seed", range(4))
def test_is_not_left_sure_of_a_heading_that_a_lull_in_a_canyon_gave_it(stage, replay, seed):
    def veering(fixes):
        """Smooth, as those of a receiver that filters are, and leaving the road at 2 m/s."""
        off_m = 2.0 * np.minimum(fixes.time_s, 12.0) * (fixes.time_s < 13.0)
        lat_deg, lon_deg = displaced(fixes.lat_deg, fixes.lon_deg, np.outer(off_m, [1.0, 0.0]))
        return position_only(replace(fixes, lat_deg=lat_deg, lon_deg=lon_deg))

    streets = {"canyons": (Canyon(9, 1e9, has_velocity=False),)}
    run = replay(stage(town(120, 8.0), seed, fixes=veering, streets=streets))
    assert run.worst_deg(70) < 6.0
    assert run.errors.misfit[run.scenario.truth.time_s > 30].max() < 25.0


def test_follows_the_fixes_when_it_loses_its_track_while_the_imu_is_silent(stage, replay):
    moved = Multipath(0.0, 40.0, (300.0, 0.0), 0.0)
    streets = {"sensor_faults": (ImuGap(30, 90),)}
    run = replay(stage(town(130), multipath=[moved], streets=streets))
    assert run.worst_m(90) < 30.0  # Two seconds of driving.
    assert run.worst_m(105) < OPEN_SKY_M
