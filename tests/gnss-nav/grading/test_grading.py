"""Metrics and rules, on errors that are known by construction."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from navscore.canyon import Canyon
from navscore.drive import Span
from navscore.episodes import Episodes, FalseFixes, Multipath
from navscore.geodesy import displaced
from navscore.metrics import (
    COVERAGE,
    ERROR_RATIO,
    METRICS,
    Errors,
    accuracy,
    coverage,
    error_ratio,
    track_errors,
)
from navscore.rules import judge_accuracy, required_drives
from navscore.runs import COSTS, DriveRun
from navscore.scenario import Scenario, make_scenario
from navscore.sensor_faults import Knock, Slip
from navscore.truth import Truth
from solvable.kit import Gate, Verifier
from verifier.__main__ import measure
from verifier.simulate import simulate_drive

SHARE = {"drives": 39, "drives_within_tolerance": 36}


def straight_road(episodes):
    """300 s at 10 m/s, but for a crawl at each end."""
    time_s = np.arange(300.0)
    speed_mps = np.where((time_s < 10) | (time_s > 280), 1.0, 10.0)
    velocity_mps = np.column_stack([speed_mps, 0 * time_s])
    truth = Truth(time_s, *[0 * time_s] * 4, velocity_mps, 10.0 * time_s)
    return Scenario(None, truth, episodes, None, None, None)


def errors_of(error_m, error_deg=0.0, sigma_m=1000.0):
    covariance_m2 = np.outer(np.full(300, sigma_m) ** 2, [1.0, 1.0, 0.0])
    return Errors(np.outer(error_m, [0.6, -0.8]), np.full(300, error_deg), covariance_m2)


def test_each_metric_sees_its_own_stretch_alone():
    episodes = Episodes((Span(100, 130), Span(200, 260)), (Multipath(50, 60, (20, 0), 0),))
    error_m, error_deg = np.full(300, 2.0), np.full(300, -0.5)
    for ignored in (slice(0, 26), slice(61, 76), slice(131, 146), slice(261, 276)):
        error_m[ignored] = 999.0
    error_m[[55, 130, 230]] = 5.0, 9.0, 12.0
    error_deg[:26] = error_deg[281:] = 90.0
    assert accuracy(straight_road(episodes), errors_of(error_m, error_deg)) == pytest.approx(
        dict.fromkeys(METRICS, 0.0)
        | {"open-sky": 2.0, "outage": 12.0, "outage-drift": 3.0, "heading": 0.5, "multipath": 5.0}
    )


def test_faults_that_meet_count_as_the_hardest_of_them():
    episodes = Episodes(
        outages=(Span(60, 90), Span(120, 200), Span(225, 255)),
        multipath=(),
        canyons=(Canyon(-1, 50),),
        false_fixes=(FalseFixes(200, 205, (50, 0), (0, 0), fades=False),),
        sensor_faults=(Slip(150, 152, 2.0), Knock(230, 230.1, (0, 0, 5))),
    )
    error_m, error_deg = np.full(300, 1.0), np.full(300, 3.0)
    error_m[:26], error_m[26:91], error_m[[204, 270]] = 999.0, 7.0, (17.0, 11.0)
    error_deg[106:120] = error_deg[221:225] = error_deg[271:] = 0.25
    error_deg[230:233] = 90.0
    assert accuracy(straight_road(episodes), errors_of(error_m, error_deg)) == pytest.approx(
        dict.fromkeys(METRICS, 0.0)
        | {"canyon": 7.0, "tunnel": 2.0, "sensor-fault": 11.0}
        | {"open-sky": 1.0, "heading": 0.25, "hard-heading": 3.0}
    )


def test_confidently_wrong_is_the_longest_time_past_five_metres_and_five_sigmas():
    error_m = np.full(300, 4.9)
    error_m[:20] = error_m[50:58] = error_m[100:113] = error_m[114:120] = 6.0
    scenario = straight_road(Episodes((), ()))
    for sigma_m, expected_s in ((0.1, 12.0), (1.19, 12.0), (1.21, 0.0)):
        figures = accuracy(scenario, errors_of(error_m, sigma_m=sigma_m))
        assert figures["confidently-wrong"] == expected_s


@pytest.mark.parametrize(
    ("claimed", "expected"),
    # With k times the true variance, exp(-k q / 2) of the errors lie outside the region q.
    [
        (1.0, (5.0, 50.0, 5.0)),
        (0.5, (22.4, 29.3, 2.5)),
        (2.0, (0.25, 75.0, 9.75)),
        (0.0, (100, 0, 0)),
        (-1, (100, 0, 0)),
    ],
)
def test_coverage_is_that_of_a_gaussian_with_the_claimed_covariance(claimed, expected):
    rng, scenario = np.random.default_rng(1), straight_road(Episodes((), ()))
    covariance_m2 = np.outer(np.ones(300), claimed * np.array([4.0, 9.0, -5.0]))
    shares = [
        list(coverage(scenario, Errors(error_m, np.zeros(300), covariance_m2)).values())
        for error_m in rng.multivariate_normal([0, 0], [[4, -5], [-5, 9]], (100, 300))
    ]
    assert np.mean(shares, axis=0) == pytest.approx(expected, abs=1.0)


def test_the_error_ratio_is_a_geometric_mean_of_what_a_drive_has():
    yardstick = dict.fromkeys(METRICS, 0.0) | {"open-sky": 1.0, "canyon": 4.0, "heading": 0.5}
    own = yardstick | {"open-sky": 99.0, "canyon": 32.0, "heading": 0.25}
    assert error_ratio(own, yardstick) == pytest.approx(2.0)
    assert error_ratio(dict.fromkeys(METRICS, math.inf), yardstick) == math.inf


@pytest.mark.parametrize(
    ("count", "outside"), [(78, 15.0), (39, 15.0), (2, 5 + 10 * (2 / 39) ** 0.5)]
)
def test_means_over_drives(count, outside):
    pair = [{"outside-95": 10.0, "error-ratio": 0.5}, {"outside-95": 20.0, "error-ratio": 8.0}]
    middle = {"outside-95": 15.0, "error-ratio": 2.0}
    figures = dict(enumerate(pair + [middle] * (count - 2)))
    found = {finding.gate: finding.value for finding in judge_accuracy(figures, {}, SHARE)}
    assert found == pytest.approx({"twice-tolerance": 0, "outside-95": outside, "error-ratio": 2})


def test_a_track_beside_the_truth_has_that_offset_for_its_error():
    scenario = make_scenario(simulate_drive(0, 1), 1)
    truth = scenario.truth
    position = displaced(truth.lat_deg, truth.lon_deg, np.array([[3.0, -4.0]]))
    errors = track_errors(scenario, truth.time_s, *position, truth.heading_deg + 719.0)
    assert errors.distance_m == pytest.approx(5.0, abs=1e-4)
    assert errors.heading_deg == pytest.approx(-1.0)


@pytest.mark.parametrize(("count", "needed"), [(39, 36), (26, 24), (42, 39), (13, 12), (12, 12)])
def test_the_share_is_rounded_up(count, needed):
    assert required_drives(count, SHARE) == needed


def failed(changes):
    figures = {f"d{index}": dict.fromkeys(METRICS, 0.5) for index in range(39)}
    for drive, metric, value in changes:
        figures[drive][metric] = value
    limits = dict.fromkeys([*METRICS, "twice-tolerance"], 1.0)
    return {f.gate: f for f in judge_accuracy(figures, limits, SHARE) if f.value > limits[f.gate]}


def test_three_drives_may_miss_a_tolerance_but_not_four():
    misses = [(f"d{index}", "heading", 1.1 + index / 10) for index in range(4)]
    assert failed(misses[:3]) == {}
    (found,) = failed(misses).values()
    assert (found.gate, found.value, found.drive) == ("heading", 1.1, "d0")
    assert found.detail.startswith("35 of 39 drives within, 36 needed; not d3 (1.4)")


def test_one_value_may_pass_twice_its_tolerance_but_not_two():
    far_out = [("d1", "outage", 2.1), ("d2", "multipath", math.inf)]
    assert failed([far_out[0], ("d3", "heading", 2.0)]) == {}
    assert list(failed(far_out)) == ["twice-tolerance"]


@pytest.mark.parametrize(("misses", "expected"), [(3, []), (4, ["heading"])])
def test_some_drives_settle_a_verdict_only_if_no_others_could_turn_it(misses, expected):
    names = [*COSTS, *METRICS, "ram", "flash", "no-heap", "no-double", "twice-tolerance"]
    gates = {name: Gate(1.0) for name in [*names, *COVERAGE, ERROR_RATIO]}
    verifier = Verifier(1, None, None, gates, SHARE, 1, None)
    firmware = SimpleNamespace(ram_bytes=0, flash_bytes=0, heap_symbols=(), double_symbols=())
    figures = dict.fromkeys([*COSTS, *METRICS, *COVERAGE], 0.5) | {"heading": 1.5, ERROR_RATIO: 9}
    runs = [DriveRun(f"d{index}", figures, None, None, {}) for index in range(misses)]
    assert [c.name for c in measure(verifier, firmware, runs, 39) if not c.passed] == expected


def test_a_vast_claim_in_hard_times_cannot_hide_behind_a_tight_one_in_easy_times():
    scenario = make_scenario(simulate_drive(0, 1), 1)
    count = len(scenario.truth.time_s)
    variance_m2 = np.where(np.arange(count) % 3 == 0, 1e6, 0.7)
    errors = Errors(
        np.random.default_rng(0).standard_normal((count, 2)),
        np.zeros(count),
        np.column_stack([variance_m2, variance_m2, np.zeros(count)]),
    )
    # For a claim of k times the true variance, a region that should hold p holds 1 - (1 - p)^k.
    expected = [2 / 3 * 0.05**0.7, 1 - 2 / 3 * 0.5**0.7, 1 - 2 / 3 * 0.95**0.7]
    shares = [coverage(scenario, errors)[name] / 100 for name in COVERAGE]
    assert shares == pytest.approx(expected, abs=0.05)
