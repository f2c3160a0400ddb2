"""The engine on the verifier's own drives: its gates, its uncertainty, and host against target."""

import tomllib

import numpy as np
import pytest

from navharness.build import build_firmware
from navharness.emulator import replay as replay_on_qemu
from navscore.drive_files import find_drives, read_drive
from navscore.metrics import METRICS, accuracy, solution_errors
from navscore.rules import judge_accuracy
from navscore.scenario import make_scenario
from verifier.simulate import simulate_drive

THIRTY_SEEDS = range(101, 131)
# The planar float64 filter's median and 92nd percentile on recorded drives; see the task's README.
PLANAR = [(2.0, 3.0), (5.1, 11.0), (1.2, 2.7), (0.6, 1.2), (2.3, 4.1)]


@pytest.fixture(scope="module")
def task(repository):
    text = (repository / "solutions/gnss-nav/task.toml").read_text()
    return tomllib.loads(text)["metadata"]["solvable"]


@pytest.fixture(scope="module")
def grade(task, replay):
    """Asserts that every accuracy gate is met, and returns the runs' figures and honesty."""
    limits = {name: gate["limit"] for name, gate in task["gates"].items()}

    def grade(drives, seed):
        figures, inside = {}, []
        for drive in drives:
            run = replay(make_scenario(drive, seed))
            figures[drive.name] = accuracy(run.scenario, run.errors)
            inside.extend(run.inside_95(run.scenario.truth.first_heading_s + 15))
        findings = judge_accuracy(figures, limits, task["parameters"])
        assert [found for found in findings if found.value > limits[found.gate]] == [], seed
        return [list(values.values()) for values in figures.values()], np.mean(inside)

    return grade


def simulated(task, seed):
    return (simulate_drive(index, seed) for index in range(task["parameters"]["drives"]))


def summary(figures):
    points = np.percentile(figures, [50, 92], axis=0).T
    for metric, (median, high) in zip(METRICS, points, strict=True):
        print(f"{metric:<14}{median:6.2f} / {high:.2f}")
    return points


def test_the_truth_is_inside_the_95_percent_ellipse_about_that_often(task, grade):
    _, inside = grade(simulated(task, task["seed"]), task["seed"])
    assert 0.90 <= inside <= 0.99


@pytest.mark.nightly
def test_passes_thirty_seeds_of_simulated_drives(task, grade):
    figures, inside = zip(*(grade(simulated(task, s), s) for s in THIRTY_SEEDS), strict=True)
    summary(np.vstack(figures))
    print(f"inside: {np.mean(inside):.3f}, by seed {min(inside):.3f} to {max(inside):.3f}")
    assert 0.90 <= np.mean(inside) <= 0.99


@pytest.mark.nightly
def test_passes_thirty_seeds_of_recorded_drives_and_beats_the_planar_filter(grade, shared):
    drives = [read_drive(*found) for found in find_drives(shared("drives"), "drives")]
    figures, inside = zip(*(grade(drives, seed) for seed in THIRTY_SEEDS), strict=True)
    print(f"inside: {np.mean(inside):.3f}")
    assert (summary(np.vstack(figures)) < PLANAR).all()


def test_host_and_target_agree_and_the_target_meets_its_cost_targets(
    task, replay, repository, tmp_path
):
    targets = {name: gate.get("target") for name, gate in task["gates"].items()}
    firmware = build_firmware(repository / "firmware/nav/src", tmp_path, stack_limit_bytes=4096)
    assert not firmware.warnings
    assert firmware.flash_bytes <= targets["flash"]
    assert firmware.ram_bytes <= targets["ram"]
    for index in range(5):
        host = replay(make_scenario(simulate_drive(index, 1), 1))
        target = replay_on_qemu(firmware, host.scenario.stream, tmp_path)
        errors = solution_errors(host.scenario, target.solutions)
        # They differ in rounding alone: the target fuses multiplies and adds, and has its own libm.
        assert np.abs(errors.position_en_m - host.errors.position_en_m).max() < 0.05
        assert np.abs(errors.heading_deg - host.errors.heading_deg).max() < 0.02
        assert target.stack_bytes <= targets["stack"]
        for kind, cycles in target.longest_call_cycles.items():
            assert cycles / 64e3 <= targets[f"{kind.name.lower()}-call"]
