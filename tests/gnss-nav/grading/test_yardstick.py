"""The yardstick against the truth, and the tolerances against the yardstick."""

import json
import math
import tomllib
from dataclasses import replace

import numpy as np
import pytest

from navscore.drive import select
from navscore.drive_files import find_drives, read_drive
from navscore.metrics import COMPARED, METRICS, coverage, error_ratio
from navscore.rules import judge_accuracy
from navscore.scenario import make_scenario
from verifier.practice_drives import SEEDS_WITH_YARDSTICK
from verifier.simulate import simulate_drive
from verifier.yardstick import yardstick_errors, yardstick_figures

ALLOWANCE = 1.25
SEEDS = range(1000, 1030)
# The receiver's drift alone sets this one, and it is tighter than the rule would make it.
OPEN_SKY_M = 4.0


def test_its_own_covariance_accounts_for_its_errors():
    scenarios = [make_scenario(simulate_drive(index, 5), 5) for index in range(24)]
    shares = [list(coverage(s, yardstick_errors(s)).values()) for s in scenarios]
    assert np.mean(shares, axis=0) == pytest.approx([5.0, 50.0, 5.0], abs=8.0)


def test_the_practice_drives_have_the_figures_that_it_gives_today(task_dir):
    for folder, label in find_drives(task_dir / "starter/drives", "drives"):
        stored = json.loads((folder / "yardstick.json").read_text())
        assert list(stored) == list(map(str, SEEDS_WITH_YARDSTICK))
        figures = yardstick_figures(make_scenario(read_drive(folder, label), 3))
        assert stored["3"] == pytest.approx({name: figures[name] for name in COMPARED}, abs=1e-3)


def unsigned(wheel):
    return replace(wheel, speed_mps=np.abs(wheel.speed_mps))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("reversing-01", unsigned),
        ("car-park-01", unsigned),
        ("hills-01", lambda wheel: select(wheel, wheel.time_s > 10)),
        ("city-01", lambda wheel: select(wheel, wheel.time_s > 40)),
        ("city-01", lambda wheel: select(wheel, wheel.time_s < wheel.time_s[-1] - 20)),
    ],
)
def test_a_wheel_log_with_no_sign_or_a_missing_end_does_not_mislead_it(task_dir, name, change):
    drive = read_drive(task_dir / "starter/drives" / name, name)
    whole = make_scenario(drive, 1)
    changed = replace(whole, drive=replace(whole.drive, wheel=change(whole.drive.wheel)))
    assert error_ratio(yardstick_figures(changed), yardstick_figures(whole)) < 1.5


def needed(drives_of, parameters):
    """The least tolerances with which it passes each seed, and is past twice them once in all."""
    limits, judged, values = dict.fromkeys(METRICS, math.inf), [], []
    for seed in SEEDS:
        figures = {d.name: yardstick_figures(make_scenario(d, seed)) for d in drives_of(seed)}
        judged.append({f.gate: f.value for f in judge_accuracy(figures, limits, parameters)})
        values += figures.values()
    return {
        name: max(max(seed[name] for seed in judged), sorted(v[name] for v in values)[-2] / 2)
        for name in METRICS
    }


@pytest.mark.nightly
def test_each_tolerance_is_what_it_needs_and_the_allowance(task_dir, shared):
    task = tomllib.loads((task_dir / "task.toml").read_text())["metadata"]["solvable"]
    parameters = task["parameters"]
    recorded = [read_drive(*found) for found in find_drives(shared("drives"), "drives")]
    on_recorded = needed(lambda _: recorded, parameters)
    on_simulated = needed(
        lambda seed: (simulate_drive(index, seed) for index in range(parameters["drives"])),
        parameters,
    )
    for name in set(METRICS) - {"confidently-wrong"}:
        exact = ALLOWANCE * max(on_recorded[name], on_simulated[name])
        digit = 10.0 ** (math.floor(math.log10(exact)) - 1)
        print(f"{name:<14}{on_simulated[name]:7.2f}{on_recorded[name]:7.2f}")
        expected = min(math.ceil(exact / digit) * digit, OPEN_SKY_M if name == "open-sky" else 1e9)
        assert task["gates"][name]["limit"] == pytest.approx(expected), name
