"""The engine on the verifier's own drives: its gates, its uncertainty, and host against target."""

import tomllib

import numpy as np
import pytest

from navharness.build import build_firmware
from navharness.emulator import replay as replay_on_qemu
from navscore.drive_files import find_drives, read_drive
from navscore.metrics import (
    COVERAGE,
    ERROR_RATIO,
    METRICS,
    accuracy,
    canyon_fixes_rms_m,
    coverage,
    error_ratio,
    geometric_mean,
    rms,
    solution_errors,
)
from navscore.rules import judge_accuracy
from navscore.scenario import make_scenario
from verifier.simulate import simulate_drive
from verifier.yardstick import yardstick_figures

THIRTY_SEEDS = range(101, 131)


@pytest.fixture(scope="module")
def task(repository):
    text = (repository / "solutions/gnss-nav/task.toml").read_text()
    return tomllib.loads(text)["metadata"]["solvable"]


@pytest.fixture(scope="module")
def grade(task, replay):
    """Returns every drive's figures, with its fixes' error in canyons, and the gates that fail."""
    limits = {name: gate["limit"] for name, gate in task["gates"].items()}

    def grade(drives, seed):
        figures = {}
        for drive in drives:
            run = replay(make_scenario(drive, seed))
            own = accuracy(run.scenario, run.errors) | coverage(run.scenario, run.errors)
            own[ERROR_RATIO] = error_ratio(own, yardstick_figures(run.scenario))
            figures[drive.name] = own | {"fixes": canyon_fixes_rms_m(run.scenario)}
        findings = list(judge_accuracy(figures, limits, task["parameters"]))
        print(seed, *(f"{found.gate} {found.value:.3f}" for found in findings[-3:]))
        failed = [(seed, found) for found in findings if found.value > limits[found.gate]]
        return list(figures.values()), failed

    return grade


def simulated(task, seed):
    return (simulate_drive(index, seed) for index in range(task["parameters"]["drives"]))


def judge_in_bulk(graded):
    """Checks what holds over all drives, and returns the gates that single seeds failed."""
    figures = [drive for drives, _ in graded for drive in drives]
    column = {name: np.array([drive[name] for drive in figures]) for name in figures[0]}
    for metric in METRICS:
        if len(values := column[metric][column[metric] > 0]):
            print(f"{metric:<18}", np.percentile(values, [50, 92]).round(2))
    share = rms(column["canyon"]) / rms(column["fixes"])
    print(f"canyon over fixes {share:.2f}", *(f"{n} {column[n].mean():.1f}" for n in COVERAGE))
    print(f"{ERROR_RATIO} {geometric_mean(column[ERROR_RATIO]):.3f}")
    assert share < 0.5
    assert 90.0 <= 100.0 - column["outside-95"].mean() <= 99.0
    return [failure for _, failed in graded for failure in failed]


@pytest.mark.nightly
def test_passes_thirty_seeds_of_simulated_drives(task, grade):
    assert judge_in_bulk([grade(simulated(task, seed), seed) for seed in THIRTY_SEEDS]) == []


@pytest.mark.nightly
def test_passes_thirty_seeds_of_recorded_drives(grade, shared):
    drives = [read_drive(*found) for found in find_drives(shared("drives"), "drives")]
    failures = judge_in_bulk([grade(drives, seed) for seed in THIRTY_SEEDS])
    seeds = sorted({seed for seed, _ in failures})
    # Three of these seeds fail, as the task's README says. Twice as many is a step back.
    assert len(seeds) < 6, failures
    if seeds:
        pytest.xfail(f"the reference fails the recorded drives on seeds {seeds}")


@pytest.mark.parametrize(
    ("index", "seed", "metric"),
    [(34, 122, "canyon"), (38, 1013, "open-sky")],
    ids=["hairpins in a canyon", "a bend at a long tunnel's end"],
)
def test_does_not_diverge_where_a_turn_misleads_the_filter(task, replay, index, seed, metric):
    run = replay(make_scenario(simulate_drive(index, seed), seed))
    assert accuracy(run.scenario, run.errors)[metric] < 2.0 * task["gates"][metric]["limit"]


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
        assert target.total_cycles / 64e4 / host.scenario.duration_s <= targets["cpu-load"]
        assert target.stack_bytes <= targets["stack"]
        for kind, cycles in target.longest_call_cycles.items():
            assert cycles / 64e3 <= targets[f"{kind.name.lower()}-call"]
