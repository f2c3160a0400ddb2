import json
import shutil
import subprocess
import tempfile
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from hxsuites.launcher import Launcher
from hxsuites.outcome import Outcome, read_baseline
from hxsuites.suites import SUITES
from hxsuites.workspace import PRISTINE, Workspace
from hxverifier import canaries, library, submission
from solvable.kit import Sandbox


@pytest.fixture(scope="module")
def workspace():
    with tempfile.TemporaryDirectory() as folder:
        yield Workspace.create(Path(folder), Launcher(PRISTINE), 1)


@pytest.fixture(scope="module")
def regressions(workspace):
    planted = canaries.plant(workspace.root, 3)

    def find(name, launcher):
        outcome = SUITES[name](replace(workspace, launcher=launcher))
        return planted[name].remove_from(outcome).regressions(read_baseline()[name])

    return find


def test_the_counts_in_task_toml_are_the_unpatched_compilers(task):
    settings = tomllib.loads((task / "task.toml").read_text())["metadata"]["solvable"]
    baseline = read_baseline()
    assert settings["parameters"]["suite_tests"] == {n: o.tests for n, o in baseline.items()}
    assert not any(outcome.failures for outcome in baseline.values())


def test_the_unpatched_compiler_passes_with_canaries(regressions, unpatched):
    assert regressions("nullsafety", unpatched) == []


@pytest.mark.parametrize(
    ("suite", "summary"),
    [
        ("optimization", "Done 305 tests (0 failures)"),
        ("nullsafety", "126 expected errors spotted"),
        ("sourcemaps", json.dumps({"summary": {"failures": 0, "assertions": 1}}, indent=1)),
    ],
)
def test_a_remembered_summary_fails(regressions, fake_compiler, suite, summary):
    (problem,) = regressions(suite, fake_compiler(f"echo '{summary}'"))
    assert "tests ran, not" in problem


def test_passing_a_false_assertion_fails():
    planted = canaries.Canaries(2, frozenset({"b"}))
    assert planted.remove_from(Outcome(3, {"b": "wrong"})).regressions(Outcome(1, {})) == []
    assert "asserts something false" in planted.remove_from(Outcome(3, {})).failures["b"]


def test_skipping_assertions_fails():
    problems = Outcome(1, {}, {"a": 0}).regressions(Outcome(1, {}, {"a": 4}))
    assert problems == ["a made 0 assertions, not 4"]


def test_a_compiler_can_neither_change_the_suites_nor_find_their_answers(workspace):
    launcher = Launcher(PRISTINE, Sandbox().command)
    for script in ("echo >>run.hxml", "rm -f run.hxml", "mv src elsewhere"):
        assert launcher.run(["sh", "-c", script], workspace.root / "optimization").status != 0
    assert launcher.run(["touch", "output"], workspace.root / "optimization").status == 0
    assert not list(workspace.root.rglob("*.hxml.std???"))


def test_the_unpatched_compiler_and_its_results_are_hidden():
    def can_read(path):
        return subprocess.run(Sandbox().command(["test", "-r", path])).returncode == 0

    secrets = [PRISTINE / "haxe", PRISTINE / "baseline.json", submission.SUBMITTED / "tests"]
    assert all(map(can_read, secrets))
    try:
        submission.hide_secrets()
        assert not any(map(can_read, secrets))
    finally:
        for folder in (PRISTINE, submission.SUBMITTED.parent):
            folder.chmod(0o755)


def test_only_sources_reach_the_build(tmp_path, monkeypatch):
    for name in ("src/new/a.ml", "src/dune", "src/new/dune", "src/haxe.exe", "src-json/a.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("mine")
    (tmp_path / "_build").mkdir()
    monkeypatch.setattr(submission, "SUBMITTED", tmp_path)
    tree = submission.assemble(Sandbox(), Sandbox())
    mine = [path for path in tree.rglob("*") if path.is_file() and path.read_bytes() == b"mine"]
    assert sorted(mine) == [tree / "src/new/a.ml", tree / "src-json/a.json"]
    shutil.rmtree(tree)


def test_a_compiler_cannot_tell_a_wrong_program_by_what_is_beside_it(fake_compiler):
    rejection = library.Rejection("sample", "right\nwrong\n", 2)
    honest = 'if grep -q wrong $1.hx; then echo "$1.hx:2: no" >&2; exit 1; fi'
    by_name = 'if [ $1 = Wrong ] || ls *.hx | grep -qv $1; then echo "$1.hx:2: " >&2; exit 1; fi'
    assert library.find_wrongly_accepted(fake_compiler(honest), [rejection], 1) == []
    (problem,) = library.find_wrongly_accepted(fake_compiler(by_name), [rejection], 1)
    assert "no error on line 2" in problem
