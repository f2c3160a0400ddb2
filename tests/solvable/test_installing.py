"""solvable as another repository uses it."""

import subprocess
import sys

import pytest

THEIR_TESTS = """
from solvable.testing import assert_rejected, assert_solvable, each_task


@each_task("repo/solutions")
def test_sound(task):
    assert assert_solvable(task).outcome.score > 80


@each_task("repo/solutions")
def test_unsound(task):
    assert_rejected(task, "constant", check="size")
"""


def test_the_pytest_helper_passes_and_fails_with_the_table(add, tmp_path):
    (tmp_path / "test_theirs.py").write_text(THEIR_TESTS)
    run = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "1 failed, 1 passed" in run.stdout
    assert "test_unsound[add]" in run.stdout and "mistakes failed on" in run.stdout


@pytest.mark.nightly
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_outside_the_checkout_verifies_a_task(repository, tmp_path, source):
    def run(*argv):
        return subprocess.run(
            argv, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    run(sys.executable, "-m", "venv", "venv")
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        run("venv/bin/pip", "wheel", "--no-deps", "--quiet", repository)
        [requirement] = tmp_path.glob("solvable-*-py3-none-any.whl")
    run("venv/bin/pip", "install", "--quiet", requirement)
    assert "PASS gnss-nav" in run("venv/bin/solvable", "verify", "gnss-nav")
    run("venv/bin/solvable", "new", "mine")
    assert "PASS mine" in run("venv/bin/solvable", "verify", "mine")
