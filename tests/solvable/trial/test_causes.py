"""Who is to blame for a trial that did not pass, and why."""

import json

import pytest

from solvable import verify_task
from solvable.trial.causes import cause_of_failure

FROM = "FROM python:3.12-slim-bookworm\nWORKDIR /app"
CTRF = {
    "results": {
        "tests": [
            {"name": "test_a", "status": "passed"},
            {"name": "test_b", "status": "failed", "message": "expected 42"},
            {
                "name": "test_c",
                "status": "failed",
                "message": "The test failed in the call phase due to an assertion error",
                "trace": "def test_c():\n>   assert 1 == 2\nE   assert 1 == 2\n\nt.py:2: Error",
            },
        ]
    }
}
NAMESAKES = [
    {"name": "a", "suite": "x", "status": "failed", "message": "\x1b[31mno\x1b[0m\n\nwant\ngot"},
    {"name": "a", "suite": ["y", "z"], "status": "other", "message": "timed out"},
    {"name": "a", "suite": "w", "status": "passed"},
]
JUNIT = """<testsuites><testsuite><testcase classname="k" name="a"/>
<testcase classname="k" name="b"><failure message="off by one"/></testcase>
<testcase name="c"><error>Trace\nKeyError: x</error></testcase></testsuite></testsuites>"""


@pytest.mark.parametrize(
    ("files", "log", "cause"),
    [
        (
            {"ctrf.json": "\ufeff" + json.dumps(CTRF), "reward.json": "[]"},
            "uvx: command not found",
            "2 of 3 tests failed:\n  test_b: expected 42\n  test_c: assert 1 == 2",
        ),
        ({"r.xml": JUNIT}, "", "2 of 3 tests failed:\n  k.b: off by one\n  c: KeyError: x"),
        (
            {"ctrf.json": '{"results": {"tests": [5', "r.xml": "<a"},
            "\x1b[31mFAILED\x1b[0m t.py::test_a - boom\n1 failed",
            "these tests failed:\n  FAILED t.py::test_a - boom",
        ),
        (
            {},
            "___ K.test_a ___\n> x\nE   assert 1 == 2\nE   more\nFAILED t.py::K::test_a - ass...",
            "these tests failed:\n  FAILED t.py::K::test_a - assert 1 == 2",
        ),
        (
            {},
            "FAIL: a (T.a)\nTraceback\nAssertionError: 1 != 2\nERROR: b (T.b)\nKeyError: 'x'",
            "these tests failed:\n  FAIL: a (T.a) - AssertionError: 1 != 2\n"
            "  ERROR: b (T.b) - KeyError: 'x'",
        ),
        (
            {},
            "--- FAIL: TestA (0.00s)\n    a_test.go:9: got 41\nFAIL",
            "these tests failed:\n  --- FAIL: TestA (0.00s) - a_test.go:9: got 41",
        ),
        (
            {},
            "collected 0 items / 1 error\n___ ERROR collecting t.py ___\n"
            "E   ImportError: no name 'add'\nERROR ../tests/t.py\n=== 1 error in 0.1s ===",
            "these tests failed:\n  ERROR ../tests/t.py - ImportError: no name 'add'",
        ),
        (
            {},
            "W: Failed to fetch http://x\nERROR t.py::test_a - KeyError\n1 error in 0.1s",
            "these tests failed:\n  ERROR t.py::test_a - KeyError",
        ),
        (
            {},
            "not ok 1 - adds\n# got 41\nnot ok 12 later # TODO\n" + "ok 13 x\n" * 20,
            "these tests failed:\n  not ok 1 - adds - got 41",
        ),
        (
            {},
            "test m::a ... FAILED\nthread 'm::a' panicked at src/lib.rs:9:5:\ngot 41",
            "these tests failed:\n  test m::a ... FAILED - got 41",
        ),
        ({}, "  ● adds\n    got 41\n    at x", "these tests failed:\n  ● adds - got 41"),
        ({}, "/usr/bin/env: 'python3': No such file or directory", "no test ran"),
        (
            {"ctrf.json": json.dumps({"results": {"tests": NAMESAKES}})},
            "",
            "2 of 3 tests failed:\n  x > a: no want got\n  y > z > a: timed out",
        ),
        (
            {},
            "__ a __\nE   KeyError\nDuring handling of the above exception\nE   OSError\n1 failed",
            "these tests failed:\n  a - OSError",
        ),
        (
            {},
            "  not ok 1 - a\n    ---\n    error: |-\n      got 41\n    ...",
            "these tests failed:\n  not ok 1 - a - got 41",
        ),
        ({}, "✖ a (2ms)\n  got 41", "these tests failed:\n  ✖ a (2ms) - got 41"),
        (
            {},
            "[ERROR]   T.a:9 got 41\n" + "[ERROR] x\n" * 20,
            "these tests failed:\n  [ERROR]   T.a",
        ),
        ({}, "got 41\n" + "  at f (a.js:1:2)\n" * 20, "the verifier's last lines:\n  got 41"),
        ({}, "/app/run.sh: line 3: node: command not found", "the verifier's last lines"),
        ({}, "W: Failed to fetch http://x\nAssertionError: 41", "the verifier's last lines"),
        ({}, "test.sh: line 2: Rscript: command not found", "no test ran"),
        ({}, "curl: (7) Failed to connect to astral.sh port 443", "a download failed"),
        ({}, "curl: (7) Failed to connect to localhost port 80", "the verifier's last lines"),
        ({"out.log": "got 41", "reward.txt": "0"}, "", "the verifier's last lines:\n  got 41"),
        ({}, "got 41\nwanted 42", "the verifier's last lines:\n  got 41\n  wanted 42"),
        ({}, "test.sh: line 2: my-tool: command not found", "the verifier's last lines"),
        ({}, "curl: (6) Could not resolve host\n2 failed", "the verifier's last lines"),
        ({}, "test.sh: line 2: uvx: command not found", "no test ran"),
        ({}, "/usr/bin/python3: No module named pytest", "no test ran"),
        ({"ctrf.json": '{"results": {"tests": []}}'}, "no tests ran in 0.01s", "no test ran"),
        ({}, "error: Failed to download `pytest`", "a download failed in the verifier"),
        ({}, "", "the verifier printed nothing"),
    ],
)
def test_the_cause_comes_from_a_report_or_else_the_log(tmp_path, files, log, cause):
    for name, text in {**files, "log": log}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert cause_of_failure(tmp_path, tmp_path / "log").startswith(cause)


@pytest.fixture
def run(harbor_task, tmp_path):
    def verify(**files):
        files.setdefault("more", {"environment/Dockerfile": FROM})
        return verify_task(harbor_task(**files), runs_dir=tmp_path / "runs")

    return verify


def test_a_failure_of_a_step_carries_its_cause(run):
    more = {"steps/one/instruction.md": "One."}
    test = "echo wanted 42; echo 0 >/logs/verifier/reward.txt"
    [check] = run(toml='[[steps]]\nname = "one"', test=test, more=more).outcome.checks
    assert check.detail == "step one: the verifier's last lines:\n  wanted 42"


def test_a_line_sent_to_dev_stderr_is_not_lost(run):
    test = "seq 99; sleep 1; echo wanted 42 >/dev/stderr; echo 0 >/logs/verifier/reward.txt"
    [check] = run(test=test).outcome.checks
    assert check.detail.endswith("  98\n  99\n  wanted 42")


@pytest.mark.nightly
@pytest.mark.parametrize("solve", ["rm -r /srv/env", "echo '(' >/srv/env/activate"])
def test_harm_to_the_tasks_own_files_is_a_wreck_too(run, solve):
    result = run(
        solve=solve,
        test="set -e; . /srv/env/activate; echo 0 >/logs/verifier/reward.txt",
        more={"environment/Dockerfile": f"{FROM}\nRUN mkdir -p /srv/env; : >/srv/env/activate"},
    )
    assert (result.outcome.failed_checks, result.attempts) == (["container"], 1)


@pytest.mark.nightly
def test_a_runner_that_the_solution_deleted_is_not_blamed_on_the_verifier(run):
    test = "python3 -V; echo 0 >/logs/verifier/reward.txt"
    [check] = run(solve="rm -f $(type -ap python3)", test=test).outcome.checks
    assert "/python3 was deleted from the container" in check.detail


@pytest.mark.nightly
def test_a_new_file_that_hides_a_program_is_a_wreck(run):
    test = "set -e; mktemp; echo 0 >/logs/verifier/reward.txt"
    result = run(solve="cp /bin/false /usr/local/bin/mktemp", test=test)
    assert (result.outcome.failed_checks, result.attempts) == (["container"], 1)


@pytest.mark.nightly
def test_a_shell_that_cannot_start_is_named(run):
    [check] = run(solve="chmod 0 /bin/sh").outcome.checks
    assert "exec" in check.detail


@pytest.mark.nightly
@pytest.mark.parametrize(("make", "fault"), [("mkdir", "is no file"), ("ln -s /x", "links to /x")])
def test_a_folder_or_link_in_the_rewards_place_is_named_and_not_tried_again(run, make, fault):
    result = run(test=f"{make} /logs/verifier/reward.txt")
    assert (f"reward.txt {fault}" in result.outcome.reason, result.attempts) == (True, 1)


@pytest.mark.parametrize(
    "solve",
    [
        "rm -rf /app",
        pytest.param("rm /bin/sh", marks=pytest.mark.nightly),
        pytest.param("rm /bin/bash", marks=pytest.mark.nightly),
        pytest.param("rm -rf /logs; touch /logs /tests", marks=pytest.mark.nightly),
        pytest.param(": >$(readlink -f $(command -v python))", marks=pytest.mark.nightly),
    ],
)
def test_a_solution_that_wrecks_its_container_has_failed(run, solve):
    result = run(
        solve=solve, test="python -c \"open('/logs/verifier/reward.txt', 'w').write('1')\""
    )
    assert (result.outcome.verdict, result.outcome.failed_checks) == ("fail", ["container"])
    assert result.attempts == 1


@pytest.mark.nightly
@pytest.mark.parametrize(
    "files",
    [
        {"test": "set -e; uvx pytest; echo 1 >/logs/verifier/reward.txt"},
        {"toml": 'verifier.user = "absent"'},
        {"solve": "touch done", "test": "[ -e done ] || echo 0 >/logs/verifier/reward.txt"},
    ],
)
def test_a_verifier_that_breaks_by_itself_is_an_error(run, files):
    assert run(**files).outcome.verdict == "error"


def test_a_reward_that_cannot_be_read_is_named_and_not_tried_again(run):
    result = run(test="echo PASS >/logs/verifier/reward.txt")
    assert (result.outcome.verdict, result.attempts) == ("error", 1)
    assert "verifier/reward.txt is malformed" in result.outcome.reason
    assert "it holds 'PASS'" in result.outcome.reason


@pytest.mark.nightly
def test_a_wreck_fails_a_later_step_and_a_verifier_apart(run):
    apart = 'verifier.environment_mode = "separate"\n'
    more = {
        "environment/Dockerfile": FROM,
        **{f"steps/{name}/instruction.md": "Do it." for name in "ab"},
        "steps/b/workdir/setup.sh": "true",
    }
    toml = f'{apart}steps = [{{ name = "a" }}, {{ name = "b" }}]'
    assert run(toml=toml, solve="rm /bin/bash", more=more).outcome.failed_checks == ["container"]
    outcome = run(toml=f'{apart}artifacts = ["/app"]', solve="rmdir /app; touch /app").outcome
    assert outcome.failed_checks == ["container"]
