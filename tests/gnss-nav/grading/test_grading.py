"""Metrics and rules, on errors that are known by construction."""

import math
from types import SimpleNamespace

import numpy as np
import pytest

from navscore.drive import Span
from navscore.episodes import Episodes, Multipath
from navscore.geodesy import displaced
from navscore.metrics import METRICS, Errors, accuracy, track_errors
from navscore.rules import judge_accuracy, required_drives
from navscore.runs import COSTS, DriveRun
from navscore.scenario import Scenario, make_scenario
from navscore.truth import Truth
from solvable.kit import Gate, Verifier
from verifier.__main__ import measure
from verifier.simulate import simulate_drive

SHARE = {"drives": 39, "drives_within_tolerance": 36}


def test_each_metric_sees_its_own_stretch_alone():
    time_s = np.arange(300.0)
    speed_mps = np.where((time_s < 10) | (time_s > 280), 1.0, 10.0)
    velocity_mps = np.column_stack([speed_mps, 0 * time_s])
    truth = Truth(time_s, *[0 * time_s] * 4, velocity_mps, 10.0 * time_s)
    episodes = Episodes((Span(100, 130), Span(200, 260)), (Multipath(50, 60, (20, 0), 0),))
    error_m, error_deg = np.full(300, 2.0), np.full(300, -0.5)
    for ignored in (slice(0, 26), slice(61, 76), slice(131, 146), slice(261, 276)):
        error_m[ignored] = 999.0
    error_m[[55, 130, 230]] = 5.0, 9.0, 12.0
    error_deg[:26] = error_deg[281:] = 90.0
    scenario = Scenario(None, truth, episodes, None, None, None)
    errors = Errors(np.outer(error_m, [0.6, -0.8]), error_deg)
    assert accuracy(scenario, errors) == pytest.approx(
        {"open-sky": 2.0, "outage": 12.0, "outage-drift": 3.0, "heading": 0.5, "multipath": 5.0}
    )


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
    gates = {name: Gate(1.0) for name in names}
    verifier = Verifier(1, None, None, gates, SHARE, 1, None)
    firmware = SimpleNamespace(ram_bytes=0, flash_bytes=0, heap_symbols=(), double_symbols=())
    figures = dict.fromkeys([*COSTS, *METRICS], 0.5) | {"heading": 1.5}
    runs = [DriveRun(f"d{index}", figures, None, None, {}) for index in range(misses)]
    assert [c.name for c in measure(verifier, firmware, runs, 39) if not c.passed] == expected
