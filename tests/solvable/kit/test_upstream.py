import os
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from solvable.kit import ArtifactError, Gate, SandboxLimits, Verifier
from solvable.kit.upstream import (
    Canaries,
    Finished,
    Project,
    Runner,
    Suite,
    SuiteResult,
    TimeAccount,
    build,
    lay_over,
    read_tap,
)

LONG_AGO_S = 1_000_000
PRISTINE = {"same.c": "1", "edited.c": "2", "gone.c": "3", "Makefile": "4", "same.o": "5"}


def verifier(gates=None, **limits):
    sandbox = SimpleNamespace(limits=SandboxLimits(**limits), command=list, end_processes=list)
    return Verifier(0, None, None, gates or {}, {}, 1, sandbox)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def project(tmp_path):
    write(tmp_path / "pristine/src", PRISTINE)
    for path in (tmp_path / "pristine/src").iterdir():
        os.utime(path, (LONG_AGO_S, LONG_AGO_S))
    (tmp_path / "tree/src").mkdir(parents=True)
    return Project(tmp_path / "tree", tmp_path / "pristine", "true", {}, {"src": ("*.c",)}, {})


def test_accepted_files_are_laid_over_and_the_others_keep_their_content_and_time(project):
    src = project.tree / "src"
    write(src, {"same.c": "1", "edited.c": "x", "a/new.c": "y", "Makefile": "z", "a/evil.o": "z"})
    os.utime(src / "edited.c", (0, 0))
    assert lay_over(verifier(), project) == [src / "a/new.c", src / "edited.c", src / "gone.c"]
    found = {
        str(path.relative_to(src)): (path.read_text(), path.stat().st_mtime > LONG_AGO_S)
        for path in src.rglob("*")
        if path.is_file()
    }
    assert found == {
        **{name: (PRISTINE[name], False) for name in ("same.c", "Makefile", "same.o")},
        **{"edited.c": ("x", True), "a/new.c": ("y", True)},
    }


def test_a_link_or_a_file_in_the_way_is_the_submissions_fault(project):
    (project.tree / "src/link.c").symlink_to("/etc/passwd")
    with pytest.raises(ArtifactError, match=r"link\.c is a link"):
        lay_over(verifier(), project)
    (project.tree / "src/link.c").unlink()
    write(project.tree / "src", {"Makefile/a.c": ""})
    with pytest.raises(ArtifactError, match="in the way"):
        lay_over(verifier(), project)


def test_a_submission_is_held_to_the_tasks_count_of_files(project):
    write(project.tree / "src", {"a.c": "", "b.c": ""})
    with pytest.raises(ArtifactError, match="or 1 files"):
        lay_over(verifier(files=1), project)


def test_a_runner_gives_input_environment_and_both_outputs(tmp_path):
    finished = Runner({"A": "b"}).run(
        ["sh", "-c", "cat; echo $A $PWD >&2; exit 3"], tmp_path, stdin="x"
    )
    assert finished == Finished(3, "x", f"b {tmp_path}\n")


def test_a_runner_ends_a_command_at_its_limits(tmp_path):
    assert Runner(command_limit_s=0.1).run(["sh", "-c", "sleep 99 & wait"], tmp_path).status is None
    Runner(file_mb=1).run(["dd", "if=/dev/zero", "of=big", "bs=1M", "count=2"], tmp_path)
    assert (tmp_path / "big").stat().st_size == 1 << 20


def test_turns_draw_on_one_account_and_a_spent_one_runs_nothing(tmp_path):
    account = TimeAccount(verifier({"time": Gate(0.2, "s")}), "time")
    assert account.check().passed
    with account.turn() as runner:
        assert runner.run(["sleep", "99"], tmp_path).status is None
    with account.turn() as runner:
        assert runner.run(["touch", "ran"], tmp_path).status is None
    assert not account.check().passed and not (tmp_path / "ran").exists()


def test_a_later_stage_of_a_build_has_its_own_checks_and_log(project, tmp_path, monkeypatch):
    # Only root can take the tree back from the sandbox.
    monkeypatch.setattr("subprocess.run", lambda *_, **__: None)
    monkeypatch.setenv("PATH", os.environ["PATH"])
    staged = replace(verifier({"link-time": Gate(60, "s")}), logs_dir=tmp_path)
    staged.sandbox.own = Path.exists
    failing = replace(project, build_command="echo no symbol; false", home=project.pristine)
    checks = build(staged, failing, "link")
    assert [(it.name, it.passed) for it in checks] == [("link", False), ("link-time", True)]
    assert (tmp_path / "link.log").read_text() == "no symbol\n"


def tap(text, status=0):
    return read_tap([Finished(status, text, "")])


@pytest.mark.parametrize(
    ("text", "status", "problems"),
    [
        ("1..2\nok 1 - a\nnot ok 2 - b\n", 1, []),
        ("ok a\nok b\n", 0, []),
        ("not ok a\nnot ok b\n", 1, ["a: not ok"]),
        ("ok a\n", 0, ["1 tests ran, not 2"]),
        ("ok a # SKIP why\nok b\n", 0, ["a made 0 assertions, not 1"]),
        ("ok c\nok b\n", 0, ["a made 0 assertions, not 1"]),
        ("ok a\nok b\n", 1, ["command 1: exited with 1"]),
        ("ok a\nnot ok b\n", 139, ["command 1: exited with 139"]),
        ("ok a\nnot ok b\n", None, ["command 1: ran out of time"]),
    ],
)
def test_only_what_is_worse_than_the_baseline_is_a_regression(text, status, problems):
    found = tap(text, status).regressions(tap("ok a\nnot ok b\n", 1))
    assert [problem.partition("\n")[0] for problem in found] == problems


@pytest.fixture
def suite(tmp_path):
    write(tmp_path / "suite", {"a.test": "true", "a.answer": "secret"})
    write(tmp_path / "recording", {"0.status": "0\n", "0.stdout": "ok a.test\n", "0.stderr": ""})
    command = "for t in *.*; do sh $t || printf 'not '; echo ok $t; done"
    return Suite(
        "s", tmp_path / "suite", (command,), 1, ("*.answer", "a.ans*"), tmp_path / "recording"
    )


def plant(folder: Path):
    write(folder, {"b.test": "false"})
    return Canaries(1, frozenset({"b.test"}))


def test_a_suite_passes_with_its_canary_failing_and_its_answers_hidden(suite):
    assert suite.check(suite.run(Runner(), plant=plant)).detail == "1 tests, no new failure"


def test_hiding_closes_the_pristine_copy_and_takes_only_files_from_the_tree(
    project, suite, tmp_path
):
    write(project.tree / "src", {"a.answer": "", "b.answer/kept": "", "a.test": ""})
    suites = {"s": replace(suite, source=project.pristine / "src")}
    replace(project, suites=suites, home=suite.recording).hide_answers()
    assert sorted(path.name for path in project.tree.rglob("*.*")) == ["a.test", "b.answer"]
    assert {path.stat().st_mode & 0o777 for path in (project.pristine, suite.recording)} == {0o700}


def test_a_report_that_passes_everything_is_caught_by_the_canary(suite):
    forged = replace(suite, commands=("for t in *.*; do echo ok $t; done",))
    check = forged.check(forged.run(Runner(), plant=plant))
    assert (check.name, check.passed) == ("suite-s", False)
    assert check.detail == "b.test: passed, though it asserts something false"


def test_a_baseline_with_another_count_than_the_tasks_breaks_the_verifier(suite):
    with pytest.raises(RuntimeError, match=r"has 1 tests .* says 2"):
        replace(suite, tests=2).check(SuiteResult(2))
