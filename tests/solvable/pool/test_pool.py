import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from solvable.errors import OutageError
from solvable.pool.batch import earlier_batches, identify, open_batch
from solvable.pool.jobs import Job, execute
from solvable.support.progress import Progress
from solvable.task.loading import load_task
from solvable.trial.context import open_assembled
from solvable.trial.options import Options

SMALL = """
[environment]
docker_image = "python:3.12-slim-bookworm"
allow_internet = false
cpus = 1
memory_mb = 64
"""


@pytest.fixture
def suite(harbor_task, tmp_path, engine, base_image):
    base_image(engine)

    def write(**solves):
        for name, solve in solves.items():
            test = "if [ -e /wrong ]; then echo 0; else echo 1; fi >/logs/verifier/reward.txt"
            harbor_task(name=f"suite/{name}", solve=solve, test=test, toml=SMALL)
        return tmp_path / "suite"

    return write


def verdicts(run):
    return {task["task"]: task["verdict"] for task in json.loads(run.stdout)["tasks"]}


def finished(tmp_path):
    return {
        file: file.stat().st_mtime_ns for file in tmp_path.glob("runs/*/*/trials/*/result.json")
    }


def test_a_folder_runs_whole_and_changed_skips_only_what_passed_as_it_is(
    solvable, suite, harbor_task
):
    folder = suite(good="true", edited="true", bad="touch /wrong")
    harbor_task(name="suite/invalid", toml="not toml")
    first = solvable("verify", folder, "--json", "-")
    assert verdicts(first) == {
        "good": "pass",
        "edited": "pass",
        "bad": "fail",
        "invalid": "invalid",
    }
    assert first.returncode == 2
    (folder / "edited/instruction.md").write_text("Do it well.")
    again = solvable("verify", folder, "--changed")
    assert "UNCHANGED good: skipped" in again.stdout
    assert "PASS edited" in again.stdout and "FAIL bad" in again.stdout


def test_a_budget_ends_the_command_and_says_what_it_left_out(solvable, suite):
    run = solvable("verify", suite(endless="sleep 999"), "--budget", 0.05, timeout=120)
    assert run.returncode == 3
    assert run.stdout.startswith("LEFT OUT endless: the budget ran out")


@pytest.mark.parametrize("kills", [2, pytest.param(10, marks=pytest.mark.nightly)])
def test_killing_the_driver_loses_and_repeats_no_finished_trial(suite, tmp_path, engine, kills):
    runs, draw, kept, containers = 3 * kills, random.Random(kills), {}, set()
    argv = [sys.executable, "-m", "solvable", "calibrate", suite(task="true"), "--resume"]
    argv += ["--idle", str(runs), "--contended", "0", "--json", "out.json"]
    for _ in range(kills):
        with subprocess.Popen(argv, cwd=tmp_path, stderr=subprocess.DEVNULL) as driver:
            while len(finished(tmp_path)) == len(kept) and draw.random() > 0.002:
                time.sleep(0.02)
            time.sleep(draw.uniform(0, 0.8))
            workers = Path(f"/proc/{driver.pid}/task/{driver.pid}/children").read_text().split()
            driver.kill()
        if draw.random() < 0.5:  # As when the power goes: nothing is left to clean up.
            for pid in filter(lambda pid: Path(f"/proc/{pid}").exists(), workers):
                os.kill(int(pid), signal.SIGKILL)
        containers |= {f"-{pid}-" for pid in workers}
        assert kept.items() <= finished(tmp_path).items()
        kept = finished(tmp_path)
    assert subprocess.run(argv, cwd=tmp_path).returncode == 0
    assert kept and kept.items() <= finished(tmp_path).items()
    samples = json.loads((tmp_path / "out.json").read_text())["samples"]
    assert sorted(sample["seed"] for sample in samples) == list(range(runs))
    assert len(finished(tmp_path)) == runs
    assert not [n for n in engine.container_names() if any(pid in n for pid in containers)]


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [
        ("exec sleep 999", "gave no answer in 15 s"),
        ("echo 'write /var/lib: no space left on device' >&2; exit 1", "the disk is full"),
    ],
    ids=["silent", "full"],
)
def test_an_outage_is_named_and_loses_no_result(
    solvable, suite, tmp_path, engine, fault, complaint
):
    shim = tmp_path / "bin" / engine.name
    shim.parent.mkdir()
    shim.write_text(
        f'#!/bin/sh\nset -- "$@"; case " $* " in *" run "*)\n'
        f"ls {tmp_path}/runs/a/*/trials/*/result.json >/dev/null 2>&1 && {{ {fault}; }} ;; esac\n"
        f'exec {shutil.which(engine.name)} "$@"\n'
    )
    shim.chmod(0o755)
    env = {**os.environ, "PATH": f"{shim.parent}:{os.environ['PATH']}"}
    arguments = ("verify", suite(a="true", b="true"), "--jobs", 1, "--resume")
    broken = solvable(*arguments, env={**env, "SOLVABLE_ENGINE_TIMEOUT_S": "15"})
    assert broken.returncode == 3
    assert complaint in broken.stderr and "add --resume" in broken.stderr
    kept = finished(tmp_path)
    assert solvable(*arguments).returncode == 0
    assert len(kept) == 1 and kept.items() < finished(tmp_path).items()


def test_a_full_disk_under_the_runs_is_an_outage(harbor_task, engine, tmp_path):
    class Writes(Job):
        def perform(self, context):
            Path("/dev/full").write_text("x")

    with open_assembled(load_task(harbor_task())) as assembled:
        job = Writes("writes", assembled, tmp_path / "job", Options())
        with pytest.raises(OutageError, match="the disk is full"):
            execute(job, engine, Progress())


def test_clean_removes_old_runs_and_images_of_ours_alone(solvable, harbor_task, tmp_path, engine):
    name = f"clean-{os.getpid()}"
    for version in "12":
        dockerfile = f"FROM python:3.12-slim-bookworm\nENV V={version}"
        task = harbor_task(name=name, more={"environment/Dockerfile": dockerfile})
        newest = json.loads(solvable("verify", task, "--json", "-").stdout)["folder"]

    def tags():
        listing = engine.call("images", "--format", "{{.Repository}}:{{.Tag}}").split()
        return [tag for tag in listing if name in tag]

    ours = tags()
    engine.call("tag", ours[0], f"localhost/mine/{name}:1")
    (tmp_path / "runs" / name / "my-notes").mkdir()
    assert "Would remove 1 runs" in solvable("clean", task, "--dry-run").stdout
    solvable("clean", task)
    assert sorted(path.name for path in (tmp_path / "runs" / name).iterdir()) == [
        Path(newest).name,
        "my-notes",
    ]
    assert set(tags()) == {ours[0], f"localhost/mine/{name}:1"}
    solvable("clean", task, "--all")
    assert tags() == [f"localhost/mine/{name}:1"]
    engine.call("rmi", *tags())


def test_a_pass_of_a_smaller_request_does_not_stand_for_a_larger(harbor_task, tmp_path):
    with open_assembled(load_task(harbor_task())) as assembled:
        options = Options(runs_dir=tmp_path / "runs")
        identity = identify(assembled, options, "audit")
        with open_batch(assembled, options, identity, None) as batch:
            batch.request = "no mutants"
            batch.close(passed=True)
    for request, due in (("no mutants", True), ("20 mutants", None)):
        found = earlier_batches(options.runs_dir, assembled.task, identity, request)
        assert list(found) == [(batch.folder, due)]
