"""The kit changes users and kills processes, so it is tested where it runs: in a container."""

import json
import textwrap

import pytest

from solvable.engine.container import Command, ContainerSpec, start_container
from solvable.engine.upload import Upload

PROGRAM = """
import json, os, pathlib, subprocess, sys, time
from solvable.kit import Check, run_verifier

def grade(verifier):
    def shell(script):
        argv = verifier.sandbox.command(["sh", "-c", script])
        return subprocess.run(argv, capture_output=True, text=True).stdout.strip()
{body}

pathlib.Path("/tests/gates.json").write_text(
    '{{"schema": 1, "gates": {{}}, "parameters": {{}}, "score": null}}'
)
code = run_verifier(grade)
files = {{p.name: json.loads(p.read_text()) for p in pathlib.Path("/logs/verifier").iterdir()}}
print(json.dumps({{"code": code, **files}}))
"""


@pytest.fixture(scope="module")
def container(engine, base_image, repository):
    with start_container(engine, ContainerSpec(base_image(engine), cpus=1)) as container:
        container.upload(Upload(repository / "src/solvable/kit", "/tests/solvable/kit"))
        yield container


@pytest.fixture
def graded(container, tmp_path):
    def run(body, before="true", **env):
        container.output("sh", "-c", f"rm -rf /app; mkdir -p /app /logs/verifier; {before}")
        program = PROGRAM.format(body=textwrap.indent(textwrap.dedent(body), "    "))
        command = Command(["python", "-c", program], {"PYTHONPATH": "/tests", **env})
        return json.loads(container.run(command, tmp_path / "log", 60).last_lines(1))

    return run


def details(files):
    return [check["detail"] for check in files["checks.json"]["checks"]]


def test_a_pass_writes_the_reward_beside_checks_seed_and_notes(graded):
    files = graded("verifier.note(f'{verifier.cpus} core'); yield Check('a', 1)", SOLVABLE_SEED="0")
    assert files["reward.json"] == {"reward": 1}
    assert (files["checks.json"]["seed"], files["checks.json"]["notes"]) == (0, ["1 core"])


def test_without_a_seed_each_run_draws_its_own(graded):
    first, second = (graded("return []")["checks.json"]["seed"] for _ in range(2))
    assert first != second


def test_a_broken_verifier_leaves_no_reward_not_even_a_planted_one(graded):
    planted = """echo '{"reward": 1}' >/logs/verifier/reward.json"""
    assert graded("yield Check('a', True); 1 / 0", before=planted) == {"code": 3}


def test_the_submission_reaches_neither_tests_nor_logs_nor_seed(graded):
    body = """
    for script in (
        "cat /tests/gates.json || echo denied",
        "touch /logs/verifier/x || echo denied",
        "cat /proc/[0-9]*/environ | grep -a SOLVABLE_SEED || echo denied",
        "grep NoNewPrivs /proc/self/status",
    ):
        yield Check("probe", True, detail=shell(script))
    """
    files = graded(body, before="chmod 777 /tests /logs/verifier", SOLVABLE_SEED="5")
    assert details(files) == ["denied", "denied", "denied", "NoNewPrivs:\t1"]


def test_the_wrapped_program_has_the_pid_that_was_started(graded):
    body = """
    child = subprocess.Popen(verifier.sandbox.command(["sh", "-c", "echo $$"]), stdout=-1)
    yield Check("same", int(child.communicate()[0]) == child.pid)
    """
    assert graded(body)["reward.json"] == {"reward": 1}


def test_a_process_left_behind_is_ended(graded, container):
    [pid] = details(
        graded("yield Check('a', 1, detail=shell('setsid sleep 99 >&- 2>&- & echo $!'))")
    )
    assert pid.isdecimal()
    assert pid not in container.output("ls", "/proc").split()


def test_the_user_can_read_its_copy_and_write_to_its_folders(graded):
    body = """
    copy = verifier.sandbox.copy_in("/app", "src")
    first, second = verifier.sandbox.make_dir("out"), verifier.sandbox.make_dir("out")
    yield Check("a", True, detail=shell(f"cp {copy}/d/f {first} && cat {first}/f; ls {second}"))
    """
    assert details(graded(body, before="umask 77; mkdir /app/d; echo hi >/app/d/f")) == ["hi"]


@pytest.mark.parametrize(
    ("before", "complaint"),
    [
        ("rmdir /app", "/app is missing"),
        ("rmdir /app; ln -s /tests /app", "/app is not a plain folder"),
        ("ln -s /tests/gates.json /app/x", "/app/x is a link"),
        ("mkfifo /app/x", "/app/x is a special file"),
        ("truncate -s 2G /app/x", "over 1024 MB"),
    ],
)
def test_a_refused_artifact_is_a_failed_check(graded, before, complaint):
    files = graded("yield Check('a', True); verifier.sandbox.copy_in('/app', 'src')", before)
    assert files["reward.json"] == {"reward": 0}
    assert [check["name"] for check in files["checks.json"]["checks"]] == ["a", "artifacts"]
    assert complaint in details(files)[1]
