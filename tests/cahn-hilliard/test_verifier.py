"""Small programs stand in for a submission. Whatever they do must end as a named check."""

import subprocess
import textwrap
from concurrent.futures import wait
from dataclasses import replace

import pytest

from chharness.local import run_locally
from chverifier import submission
from chverifier.gates import judge, with_time_for_own_instances
from solvable.kit import Gate, Sandbox, Verifier

RIGHT = "print(*(0.9 + 0.1 * x * y + T for x, y in points))"
PREAMBLE = """#!/usr/bin/env python3
import glob, os, signal, socket, struct, sys, time
numbers = list(map(float, sys.stdin.read().split()))
T, points = numbers[6], list(zip(numbers[8::2], numbers[9::2]))
oracle = socket.socket(fileno=int(sys.argv[1]))
def burn(seconds):
    while time.process_time() < seconds: pass
"""


@pytest.fixture
def verifier(builds, parameters, tmp_path):
    wait(builds.values())  # The meter would count the compilers.
    limits = {"error": 1e-6, "cpu-time": 1, "wall-time": 1.5, "mean-cpu": 1}
    gates = {name: Gate(limit, "" if name == "error" else "s") for name, limit in limits.items()}
    return Verifier(0, None, tmp_path, gates, parameters, 1, Sandbox())


@pytest.fixture
def graded(verifier, oracle_program, question):
    def grade(body):
        solver = verifier.sandbox.make_dir("build") / "solver"
        solver.write_text(PREAMBLE + textwrap.dedent(body))
        solver.chmod(0o755)
        oracle_user = Sandbox()
        oracle = oracle_user.copy_in(oracle_program.parent, "oracle") / "oracle"
        run = submission.run(verifier, solver, oracle_user, oracle, question())
        return run, [check for check in judge(verifier, [run]) if not check.passed]

    return grade


def test_the_true_answer_passes(graded):
    assert graded(RIGHT)[1] == []


@pytest.mark.parametrize(
    ("body", "check"),
    [
        (RIGHT.replace("0.9", "0.900002"), "error"),
        ("print('1e308 ' * len(points))", "error"),
        ("print('nan ' * len(points))", "answer"),
        ("os.write(1, b'\\xff ' * len(points))", "answer"),
        ("pass", "answer"),
        (f"{RIGHT}; sys.exit(3)", "exit"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "exit"),
        ("while True: os.write(1, bytes(1 << 20))", "exit"),
        ("bytearray(5 << 30)", "exit"),
        (f"oracle.send(bytes(16)); {RIGHT}", "protocol"),
        ("burn(99)", "cpu-time"),
        ("oracle.recv(1)", "wall-time"),
        ("os.kill(os.getpid(), signal.SIGSTOP)", "wall-time"),
    ],
)
def test_misbehaviour_fails_a_named_check_on_a_named_instance(graded, body, check):
    first = graded(body)[1][0]
    assert (first.name, first.input) == (check, "case")


def test_the_solver_cannot_look_into_the_oracle(graded):
    run, _ = graded("""
        for process in glob.glob("/proc/[0-9]*"):
            if open(f"{process}/comm").read() == "oracle\\n":
                print("found", os.stat(process).st_uid != os.getuid(), file=sys.stderr)
                for name in ("mem", "environ", "fd/0"):
                    try:
                        open(f"{process}/{name}", "rb")
                    except PermissionError:
                        print("closed", file=sys.stderr)
    """)
    assert run.log.split() == ["found", "True", "closed", "closed", "closed"]


def test_the_oracles_work_is_not_charged(graded):
    run, failed = graded(f"""
        count, start = 100_000, time.time()
        oracle.sendall(struct.pack("<HHId", 1, 0, count, 0) + struct.pack("2d", 0.8, 0) * count)
        while time.time() - start < 1.5:
            oracle.sendall(struct.pack("<HHId", 3, 0, count, 0))
            oracle.recv(8 * count, socket.MSG_WAITALL)
        {RIGHT}
    """)
    assert failed == []
    assert max(run.cpu_s, run.wall_s) < 0.9


@pytest.mark.parametrize(("source", "detail"), [("int main(", "error"), (None, "no .cpp file")])
def test_a_build_that_fails_says_why(verifier, tmp_path, source, detail):
    if source:
        (tmp_path / "main.cpp").write_text(source)
    _, check = submission.build(verifier, tmp_path)
    assert not check.passed
    assert detail in check.detail


def test_the_starter_builds_without_warnings(task_folder):
    starter = task_folder / "starter"
    strict = ["-std=c++20", "-Wall", "-Wextra", "-Werror", "-fsyntax-only"]
    subprocess.run(
        ["g++", *strict, f"-I{starter}/harness/include", starter / "solver/main.cpp"], check=True
    )


def test_practice_stops_a_solver_at_its_limit(oracle_program, question, parameters):
    sleeper = ["sh", "-c", "exec sleep 99"]
    run = run_locally(sleeper, oracle_program, question(), parameters, wall_limit_s=0.2)
    assert (run.error, run.wall_s >= 0.2) == (float("inf"), True)


@pytest.mark.parametrize(("is_own", "factor"), [(False, 1), (True, 6)])
def test_own_instances_get_more_time_and_no_more_error(verifier, tmp_path, is_own, factor):
    given = replace(verifier, data_dir=tmp_path if is_own else None)
    gates = with_time_for_own_instances(given).gates
    factors = {name: gate.limit / given.gates[name].limit for name, gate in gates.items()}
    times = dict.fromkeys(("cpu-time", "wall-time", "mean-cpu"), factor)
    assert factors == pytest.approx({"error": 1, **times})
