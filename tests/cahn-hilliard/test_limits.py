"""Limits from the idle samples of calibration.json, on the instance that came closest to them."""

import contextlib
import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from chharness.oracle import build_oracle
from chverifier import submission
from chverifier.fairness import Survey
from chverifier.gates import judge
from chverifier.inputs import make_questions
from solvable.kit import Gate, Sandbox, Verifier, run_metered

pytestmark = pytest.mark.nightly
RUNS = 10
TIMED = ("cpu-time", "wall-time")


@pytest.fixture(scope="module")
def tightest(task_folder, parameters, tmp_path_factory):
    """A verifier with those limits, and that instance."""
    calibration = json.loads((task_folder / "calibration.json").read_text())
    idle = [s for s in calibration["samples"] if s["role"] == "accepted" and not s["contended"]]
    headroom = calibration["policy"]["headroom"]
    limits = {name: headroom * max(sample["used"][name] for sample in idle) for name in TIMED}
    limits = {name: min(limit, calibration["written"][name]) for name, limit in limits.items()}
    _, seed, name = max((t["cpu_s"], s["seed"], t["input"]) for s in idle for t in s["timings"])
    print(f"\n{name} of seed {seed}, under {limits}")
    survey = Survey.build(tmp_path_factory.mktemp("survey"))
    questions = make_questions(seed, None, survey, parameters["amplification"])
    gates = {**limits, "error": 1e-6, "mean-cpu": float("inf")}
    gates = {name: Gate(limit) for name, limit in gates.items()}
    verifier = Verifier(seed, None, None, gates, parameters, 2, Sandbox())
    return verifier, next(question for question in questions if question.instance.name == name)


@pytest.fixture
def grading(tightest, repository, task_folder):
    """Builds a solution, and gives a function that grades it once."""
    verifier, question = tightest
    verifier = replace(verifier, timings=[])
    oracle_user = Sandbox()
    oracle = build_oracle(oracle_user.make_dir("oracle"))

    def build(solution):
        Path("/app").mkdir(exist_ok=True)
        source = repository / "solvers/cahn_hilliard/src"
        shutil.copytree(source, "/solution/solver", dirs_exist_ok=True)
        subprocess.run(["sh", task_folder / "solution/solve.sh"], check=True)
        if (task_folder / solution / "solve.sh").exists():  # Its patch is against the starter.
            shutil.rmtree("/app/solver")
            shutil.copytree(task_folder / "starter/solver", "/app/solver")
        patch = task_folder / solution / "change.patch"
        subprocess.run(["patch", "-s", "-p1", "-d", "/app", "-i", patch], check=True)
        solver, built = submission.build(verifier, Path("/app/solver"))
        assert built.passed, built.detail

        def failed_checks():
            run = submission.run(verifier, solver, oracle_user, oracle, question)
            return [check.name for check in judge(verifier, [run]) if not check.passed]

        return failed_checks

    yield build
    for field in ("cpu_s", "wall_s"):
        times_s = [getattr(timing, field) for timing in verifier.timings]
        print(f"\n{field}: {min(times_s, default=0):.2f} to {max(times_s, default=0):.2f}")


@contextlib.contextmanager
def busy_cores(monkeypatch):
    """The meter counts this whole container, so it is told which processes are the neighbours."""
    spin = ("sh", "-c", "while :; do :; done")
    cores = os.sched_getaffinity(0)
    neighbours = [subprocess.Popen(["taskset", "-c", str(core), *spin]) for core in cores]

    def metered(*arguments, helper_pids, **options):
        pids = [*helper_pids, *(neighbour.pid for neighbour in neighbours)]
        return run_metered(*arguments, helper_pids=pids, **options)

    monkeypatch.setattr(submission, "run_metered", metered)
    try:
        yield
    finally:
        for neighbour in neighbours:
            neighbour.kill()
            neighbour.wait()


def test_the_first_draft_passes_every_time_beside_busy_processes(grading, monkeypatch):
    failed_checks = grading("accepted/first-draft")
    with busy_cores(monkeypatch):
        assert [failed_checks() for _ in range(RUNS)] == [[]] * RUNS


def test_the_too_slow_solver_fails_every_time_even_with_no_rival(grading):
    failed_checks = grading("wrong/too-slow")
    assert [bool({*failed_checks()} & {*TIMED}) for _ in range(RUNS)] == [True] * RUNS
