"""Small tasks whose timing is known, in real containers."""

import json
import os
import subprocess

import pytest

PASS = "echo 1 >/logs/verifier/reward.txt"
TOML = """# kept
[agent]
timeout_sec = 900
[verifier]
timeout_sec = {timeout_s}  # mine
[environment]
docker_image = "python:3.12-slim-bookworm"
allow_internet = false
cpus = 1
memory_mb = 128
"""


@pytest.fixture
def calibrate(solvable, harbor_task):
    def run(*arguments, timeout_s=60, **task):
        folder = harbor_task(toml=TOML.format(timeout_s=timeout_s), **task)
        done = solvable("calibrate", folder, "--json", "-", *arguments)
        found = json.loads(done.stdout)
        return done.returncode, found, {limit["name"]: limit for limit in found["limits"]}

    return run


def test_a_steady_task_has_its_tight_limit_mended_and_nothing_else(calibrate, tmp_path):
    slow = {"wrong/slow/solve.sh": "echo 99 >/pause"}
    code, found, limits = calibrate(
        *("--idle", 2, "--contended", 1, "--write"),
        timeout_s=2.5,
        solve="echo 3 >/pause",
        test=f"sleep $(cat /pause); {PASS}",
        more=slow,
    )
    limit = limits["verifier.timeout_sec"]
    assert (code, limit["verdict"], found["pass_rates"][0]["passes"]) == (0, "too tight", 0)
    assert limit["worst"] >= 3
    assert 2 <= limit["proposed"] / limit["worst"] < 2.3
    assert [s["separated"] for s in found["separations"]] == [True]
    written = (tmp_path / "theirs/task.toml").read_text()
    assert written == TOML.format(timeout_s=limit["proposed"]) + "\n"
    assert len(json.loads((tmp_path / "theirs/calibration.json").read_text())["samples"]) == 4


@pytest.mark.nightly
def test_a_heavy_tail_gets_more_than_twice_its_slowest_run(calibrate):
    test = f"sleep $(echo 0.1 0.4 6 0.1 1.5 | cut -d ' ' -f $((SOLVABLE_SEED + 1))); {PASS}"
    _, _, limits = calibrate("--contended", 0, test=test)
    assert limits["verifier.timeout_sec"]["proposed"] >= 12


@pytest.mark.nightly
def test_one_failure_in_five_is_found(calibrate):
    test = "echo $((SOLVABLE_SEED % 5 != 0)) >/logs/verifier/reward.txt"
    code, found, _ = calibrate("--idle", 15, "--contended", 5, test=test)
    [rate] = found["pass_rates"]
    assert (code, rate["passes"], rate["runs"], rate["causes"]) == (1, 16, 20, {"reward": 4})
    assert rate["low"] < 0.8 < rate["high"]


@pytest.mark.nightly
def test_a_failure_that_leaves_no_reward_counts_too(calibrate):
    test = f"set -e; [ $((SOLVABLE_SEED % 5)) != 0 ]; {PASS}"
    code, found, _ = calibrate("--idle", 5, "--contended", 0, test=test)
    [rate] = found["pass_rates"]
    assert (code, rate["passes"], rate["runs"], rate["causes"]) == (1, 4, 5, {"no reward": 1})


@pytest.mark.nightly
def test_a_limit_that_is_far_too_tight_still_gets_a_proposal(calibrate):
    _, _, limits = calibrate("--idle", 3, "--contended", 0, timeout_s=0.5, test=f"sleep 3; {PASS}")
    assert limits["verifier.timeout_sec"]["verdict"] == "too tight"
    assert 6 <= limits["verifier.timeout_sec"]["proposed"] < 12


@pytest.mark.nightly
def test_a_too_slow_solution_that_passes_today_fails_the_command(calibrate):
    code, found, _ = calibrate(
        *("--idle", 3, "--contended", 0),
        timeout_s=15,
        solve="echo 0 >/pause",
        test=f"sleep $(cat /pause); {PASS}",
        more={"wrong/slow/solve.sh": "echo 9 >/pause"},
    )
    assert (code, [s["separated"] for s in found["separations"]]) == (1, [True])


@pytest.mark.nightly
@pytest.mark.parametrize(
    ("program", "verdict", "least_mb"),
    [
        ("b'x' * (105 << 20)", "too tight", 131),
        ("b'x' * (200 << 20)", "too tight", 250),
        ("b'x' * (50 << 20)", "sound", 62),
        ("f = open('/big', 'wb', 0); [f.write(bytes(1 << 20)) for _ in range(120)]", "sound", 0),
    ],
    ids=["near", "over", "within", "only-files"],
)
def test_memory_is_judged_but_never_written(calibrate, tmp_path, program, verdict, least_mb):
    arguments = ("--idle", 3, "--contended", 0, "--write")
    _, _, limits = calibrate(*arguments, solve=f'python -c "{program}"')
    limit = limits["environment.memory_mb"]
    assert limit["verdict"] == verdict
    assert least_mb <= limit["proposed"] <= least_mb + 40
    assert "memory_mb = 128" in (tmp_path / "theirs/task.toml").read_text()


@pytest.mark.nightly
def test_contention_puts_a_rival_on_the_trials_one_core(calibrate):
    spin = "python -c 'import time\nwhile time.process_time() < 2: pass'"
    _, found, _ = calibrate(
        "--idle", 0, "--contended", 1, test=f"[ $(nproc) = 1 ] && {spin} && {PASS}"
    )
    verifying = found["samples"][0]["phases"][-1]
    assert verifying["wall_s"] > 1.7 * verifying["cpu_s"]


@pytest.mark.nightly
def test_a_new_task_passes_verify_calibrate_and_audit(solvable):
    assert solvable("new", "fresh").returncode == 0
    for command in (["verify"], ["calibrate"], ["audit"], ["calibrate", "--write"], ["verify"]):
        run = solvable(*command, "fresh")
        assert run.returncode == 0, run.stdout


def test_a_failure_of_the_seed_is_not_put_down_to_contention(calibrate):
    test = "echo $((SOLVABLE_SEED < 1000)) >/logs/verifier/reward.txt"
    _, found, _ = calibrate("--idle", 1, "--contended", 1, test=test)
    [rate] = found["pass_rates"]
    assert (rate["runs"], rate["causes"], rate["only_contended"]) == (2, {"reward": 1}, [])
    assert [(s["role"], s["seed"]) for s in found["samples"]][-1] == ("control", 1000)


@pytest.mark.nightly
def test_idle_runs_beside_busy_programs_are_noticed(calibrate, engine):
    if not engine.pins_cores:
        pytest.skip("this engine holds no container to its cores")
    spinners = [
        subprocess.Popen(["taskset", "-c", str(core), "sh", "-c", "while :; do :; done"])
        for core in os.sched_getaffinity(0)
    ]
    try:
        _, found, _ = calibrate("--idle", 2, "--contended", 0, test=f"sleep 2; {PASS}")
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()
    assert any(note.startswith("2 of 2 idle runs were not idle") for note in found["notes"])
