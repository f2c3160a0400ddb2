"""The scripts of ci/, on a copy of the repository that has one more task than they know."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from solvable.task.finding import task_folders
from solvable.task.loading import load_task
from solvable.task.settings import DevelopmentSettings, Settings
from within_budget import BUDGET_MINUTES, COMMON_COLD_MINUTES, conclude, latest_first, take_turns

ROOM_MINUTES = BUDGET_MINUTES - COMMON_COLD_MINUTES


@pytest.fixture
def checkout(repository, tmp_path):
    """With the task `new` alone, made by adding its folders."""
    for name in ("ci", "src", "images", "toolchains"):
        shutil.copytree(repository / name, tmp_path / name)
    shutil.copy(repository / "pyproject.toml", tmp_path)
    task = shutil.copytree(repository / "templates/task", tmp_path / "solutions/new")
    with (task / "task.toml").open("a") as file:
        file.write('[metadata.solvable.development]\npython_paths = ["library"]\n')
    (tmp_path / "tests/new").mkdir(parents=True)
    (tmp_path / "tests/new/test_it.py").write_text("def test_it():\n    import helper\n")
    (tmp_path / "library").mkdir()
    (tmp_path / "library/helper.py").write_text("")
    return tmp_path


def script(checkout, name, *arguments):
    env = {**os.environ, "PYTHONPATH": str(checkout / "src")}
    argv = [sys.executable, checkout / "ci" / name, *arguments]
    return subprocess.run(argv, env=env, capture_output=True, text=True)


def test_no_shared_file_names_a_task(repository):
    files = [repository / name for name in ("pyproject.toml", "Makefile", ".ci/run")]
    files += [*repository.glob(".github/workflows/*"), *repository.glob("ci/*")]
    spellings = [spelling for name in task_folders() for spelling in (name, name.replace("-", "_"))]
    for file in filter(Path.is_file, files):
        assert [name for name in spellings if name in file.read_text()] == [], file


def test_a_new_tasks_tests_run_with_its_python_paths(checkout):
    assert "1 passed" in script(checkout, "run_tests.py", "new").stdout
    (checkout / "tests/new/test_more.py").write_text("def test_it():\n    assert False\n")
    assert script(checkout, "run_tests.py", "new").returncode == 1
    unknown = script(checkout, "run_tests.py", "neww")
    assert (unknown.returncode, "did you mean new?" in unknown.stderr) == (2, True)


def test_a_new_tasks_types_are_checked_against_the_kit_alone(checkout):
    (checkout / "solutions/new/starter/inversions.py").write_text("")
    assert script(checkout, "lint.py", "new").returncode == 0
    (checkout / "solutions/new/tests/more.py").write_text("import solvable.errors\n")
    run = script(checkout, "lint.py", "new")
    assert (run.returncode, "tests/more.py:1: error" in run.stdout) == (1, True)


def test_each_night_draws_new_seeds_and_prints_them(checkout):
    nights = [script(checkout, "nightly.py", "--dry-run").stdout for _ in range(2)]
    printed = [re.findall(r"--seed (\d+)", night.splitlines()[0]) for night in nights]
    assert len({*printed[0], *printed[1]}) == 6
    assert re.findall(r"verify --seed=(\d+) new", nights[0]) == printed[0]


def test_the_latest_change_goes_first_even_if_it_is_to_a_test_or_not_committed(checkout):
    def commit():
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
        for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "change"]):
            subprocess.run(["git", *arguments], cwd=checkout, check=True, capture_output=True)

    def order():
        tasks = [load_task(checkout / "solutions" / name) for name in ("new", "other")]
        return [task.name for task in latest_first(tasks)]

    commit()
    shutil.copytree(checkout / "solutions/new", checkout / "solutions/other")
    (checkout / "solutions/other/instruction.md").write_text("Another.")
    assert order() == ["other", "new"]
    commit()
    assert order() == ["other", "new"]
    (checkout / "tests/new/test_it.py").write_text("")
    commit()
    assert order() == ["new", "other"]
    for change in ("solutions/other/instruction.md", "toolchains/python/apt.txt"):
        (checkout / change).write_text("git\n")
        commit()
    assert order() == ["other", "new"]


def turns(minutes_by_name, failing=(), elapsed_minutes=0):
    def task(name, minutes):
        settings = Settings(development=DevelopmentSettings(cold_minutes=minutes))
        return SimpleNamespace(name=name, config=SimpleNamespace(settings=settings))

    tasks = [task(*entry) for entry in minutes_by_name.items()]
    return take_turns(tasks, lambda task: task.name not in failing, lambda: elapsed_minutes)


def test_a_task_that_would_pass_the_hour_is_named_and_a_smaller_one_still_runs(capsys):
    tally = turns({"a": ROOM_MINUTES - 5, "b": 6, "c": 5})
    assert (tally.passed, conclude(tally, "a")) == (["a", "c"], 0)
    assert "Left out: b\n" in capsys.readouterr().out


def test_time_that_really_passed_counts_on_a_slow_machine():
    assert turns({"a": 2, "b": 1}, elapsed_minutes=BUDGET_MINUTES - 1).left_out == ["a"]


def test_a_failure_or_leaving_out_the_latest_fails_the_run():
    assert conclude(turns({"a": 1, "b": 1}, failing=["b"]), "a") == 1
    assert conclude(turns({"a": ROOM_MINUTES + 1, "b": 1}), "a") == 1
