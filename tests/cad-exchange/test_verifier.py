"""What a submission can and cannot do to the verifier, and what DATA= takes."""

import json
import random
import shutil
import subprocess
import tomllib
from contextlib import nullcontext
from pathlib import Path

import pytest

from cadharness.worker import CallError, WorkerLostError
from cadverifier import author
from cadverifier.bad_files import hollow_recipe, linking_to
from cadverifier.evidence import keeping_failures
from cadverifier.exchanges import Exchanges
from cadverifier.families import make_cases
from cadverifier.isolated import Clock, IsolatedWorker, start_probe
from cadverifier.performance import others_cpu_s
from cadverifier.upstream import PRISTINE, check_old_behaviour, disguise
from cadverifier.user_data import DataError, read_step_files

# A worker that runs whatever it is told to.
OBEDIENT = """
import json, os, sys
for line in sys.stdin:
    try:
        print(json.dumps({"value": exec(json.loads(line)[1]["code"])}), flush=True)
    except OSError as error:
        print(json.dumps({"error": repr(error)}), flush=True)
"""


@pytest.fixture
def new_worker(tmp_path):
    (tmp_path / "__main__.py").write_text(OBEDIENT)
    workers = []

    def start(limit_s=20):
        workers.append(IsolatedWorker("obedient", {"obedient": tmp_path}, Clock(limit_s, limit_s)))
        return workers[-1]

    yield start
    for worker in workers:
        worker.dismiss()


@pytest.mark.parametrize(
    "code, complaint",
    [
        ("os.abort()", "ended with status -6"),
        ("print('[1]', flush=True); sys.stdin.read()", "makes no sense"),
        ("sys.stdin.read()", "took over"),
    ],
)
def test_a_worker_that_misbehaves_is_lost(new_worker, code, complaint):
    with pytest.raises(WorkerLostError, match=complaint):
        new_worker(limit_s=2).call("run", code=code)


@pytest.mark.parametrize(
    "code", ["os.symlink('/etc/hostname', {})", "os.mkfifo({})", "os.mkdir({})"]
)
def test_only_a_plain_file_is_taken(new_worker, code):
    worker = new_worker()
    worker.call("run", code=code.format(repr(path := worker.new_path("step"))))
    with pytest.raises(CallError, match="the output"):
        worker.take(path)


def test_a_failed_trial_leaves_its_case_and_only_its_own_files(tmp_path):
    exchanges, case = Exchanges(judge=None), make_cases(1, 1)[0]
    exchanges.used_files.append(("xml", b"of an earlier case"))

    def trial(case, probe):
        exchanges.used_files.append(("step", b"broken"))
        raise WorkerLostError("it crashed")

    keeping_failures(lambda *_: [], exchanges, tmp_path / "passed")(case, None)
    with pytest.raises(WorkerLostError):
        keeping_failures(trial, exchanges, tmp_path)(case, None)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "1.step": "broken",
        "faults.txt": "it crashed\n",
        "exported.json": json.dumps(case.exported),
        "imported.json": json.dumps(case.imported),
    }


def test_one_worker_cannot_read_what_another_has_or_left(new_worker):
    first, second = new_worker(), new_worker()
    given, left = first.give_one(b"secret", "step"), f"/tmp/{first.folder.parent.name}-side"
    first.call("run", code=f"open({given!r}); open({left!r}, 'w')")
    with pytest.raises(CallError, match="PermissionError"):
        second.call("run", code=f"open({given!r})")
    first.dismiss()
    assert not Path(left).exists()


def test_the_cpu_time_of_a_child_that_nobody_waits_for_is_counted(new_worker):
    code = """
import time
r, w = os.pipe()
if not os.fork():
    while time.process_time() < 0.3: pass
    os._exit(0)
os.close(w); os.read(r, 1)
"""
    worker, start_s = new_worker(), others_cpu_s()
    worker.call("run", code=code)
    assert others_cpu_s() - start_s > 0.25


def test_disguised_tests_pass_and_their_twins_fail():
    source = "".join(f"def test_{n}():\n    assert {n} < 99\n    assert True\n" for n in range(20))
    disguised, names = disguise(source, random.Random(1))
    exec(disguised, functions := {})
    assert sorted(filter(None, names.values())) == sorted(f"test_{n}" for n in range(20))
    assert None in names.values() and not set(names) & set(names.values())
    for token, name in names.items():
        with nullcontext() if name else pytest.raises(AssertionError):
            functions[token]()


def test_a_change_to_what_cadquery_did_is_found_whatever_its_tests_report(solved, tmp_path):
    shutil.copytree(solved / "cadquery", tmp_path / "cadquery")
    with (tmp_path / "cadquery/assembly.py").open("a") as file:
        file.write("\nAssembly.solve = lambda self: self\n")
    workers = [start_probe(each / "cadquery", Clock(99, 99)) for each in (PRISTINE, tmp_path)]
    faults = list(check_old_behaviour(1, *workers))
    for worker in workers:
        worker.dismiss()
    assert {fault.split()[0] for fault in faults} == {"solve"}


def test_the_users_files_are_found_in_any_case_and_folder(tmp_path):
    (tmp_path / "sub ü").mkdir()
    author.write(hollow_recipe(random.Random(1)), str(path := tmp_path / "a.step"))
    (tmp_path / "sub ü/B.STP").write_bytes(path.read_text().encode("utf-16"))
    (tmp_path / "notes.txt").write_text("no model")
    assert list(read_step_files(tmp_path, "mine")) == ["a.step", "sub ü/B.STP"]


def test_every_bad_file_of_the_users_is_named(tmp_path):
    with pytest.raises(DataError, match="mine holds no"):
        read_step_files(tmp_path, "mine")
    author.write(hollow_recipe(random.Random(1)), str(path := tmp_path / "sound.step"))
    sound = path.read_bytes()
    files = {
        "empty": (b"", "is empty"),
        "text": (b"hello", "not STEP"),
        "cut": (sound[:900], "truncated"),
        "open": (linking_to("gone.stp", sound), "refers to gone.stp"),
        "loop": (linking_to("loop.step", sound), "lead back"),
    }
    for name, (content, _) in files.items():
        (tmp_path / f"{name}.step").write_bytes(content)
    with pytest.raises(DataError) as refusal:
        read_step_files(tmp_path, "mine")
    lines = str(refusal.value).splitlines()
    for line, name in zip(lines, sorted(files), strict=True):
        assert line.startswith(f"mine/{name}.step: ") and files[name][1] in line


def test_every_wrong_solution_still_applies(task, solved):
    patches = [p for p in task.glob("wrong/*/change.patch") if p.parent.name != "first-draft"]
    command = ["patch", "-p1", "--dry-run", "--fuzz=0", "-i"]
    assert [subprocess.run([*command, p], cwd=solved).returncode for p in patches] == [0] * 12


@pytest.mark.nightly
@pytest.mark.parametrize("is_solved", [True, False])
def test_practice_passes_the_reference_and_not_the_starter(task, solved, tmp_path, is_solved):
    shutil.copytree(task / "starter", tmp_path, dirs_exist_ok=True)
    shutil.copytree(
        (solved if is_solved else Path("/opt/cadquery")) / "cadquery", tmp_path / "cadquery"
    )
    shutil.copytree(task.parents[1] / "src/solvable/kit", tmp_path / "harness/solvable/kit")
    settings = tomllib.loads((task / "task.toml").read_text())["metadata"]["solvable"]
    (tmp_path / "gates.json").write_text(json.dumps(settings))
    practice = subprocess.run(["sh", tmp_path / "practice"], capture_output=True, text=True)
    assert (practice.returncode == 0) == is_solved, practice.stdout
    assert practice.stdout.count("pass " if is_solved else "FAIL ") == 84
