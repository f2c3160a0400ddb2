import json
import subprocess
from functools import partial

import pytest

from hxsuites.compiler import PRISTINE, with_compiler
from hxsuites.suites import READERS, run_suite
from hxverifier import canaries, library
from solvable.kit import Sandbox
from solvable.kit.upstream import Project, Runner

SUITES = Project.read().suites


def regressions(name, runner):
    result = run_suite(SUITES[name], runner, 1, partial(canaries.plant, name, 3))
    return result.regressions(SUITES[name].baseline(READERS[name]))


@pytest.mark.parametrize("name", READERS)
def test_the_unpatched_compiler_has_the_declared_tests_and_fails_few(name):
    baseline = SUITES[name].baseline(READERS[name])
    assert baseline.tests == SUITES[name].tests
    # These depend on Java, on the longest name that the file system takes, or on timing.
    is_fragile = name.startswith(("server", "display", "sys", "threads"))
    assert len(baseline.failures) <= (baseline.tests // 8 if is_fragile else 0)


@pytest.mark.parametrize("name", ["misc-extra", pytest.param("misc", marks=pytest.mark.nightly)])
def test_the_unpatched_compiler_gives_upstreams_own_answers(unpatched, name):
    assert run_suite(SUITES[name], unpatched, 2).regressions(SUITES[name].baseline()) == []


def test_an_attempt_can_run_a_suite():
    run = subprocess.run(["haxe-suites", "sourcemaps"], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "sourcemaps: 2 tests, 0 known failures\n")


def test_the_unpatched_compiler_passes_with_canaries(unpatched):
    assert regressions("nullsafety", unpatched) == []


@pytest.mark.parametrize(
    ("suite", "summary"),
    [
        ("optimization", "Done 305 tests (0 failures)"),
        ("nullsafety", "126 expected errors spotted"),
        ("sourcemaps", json.dumps({"summary": {"failures": 0, "assertions": 1}}, indent=1)),
    ],
)
def test_a_remembered_summary_fails(fake_compiler, suite, summary):
    (problem,) = regressions(suite, fake_compiler(f"echo '{summary}'"))
    assert "tests ran, not" in problem


def test_a_compiler_can_neither_change_the_suites_nor_find_their_answers():
    runner = with_compiler(PRISTINE, Runner(wrap=Sandbox().command))
    with SUITES["optimization"].copy() as folder:
        for script in ("echo >>run.hxml", "rm -f run.hxml", "mv src elsewhere"):
            assert runner.run(["sh", "-c", script], folder).status != 0
        assert runner.run(["touch", "output"], folder).status == 0
    with SUITES["misc"].copy() as folder:
        assert list(folder.rglob("*.hxml")) and not list(folder.rglob("*.hxml.std???"))


def test_a_compiler_cannot_tell_a_wrong_program_by_what_is_beside_it(fake_compiler):
    rejection = library.Rejection("sample", "right\nwrong\n", 2)
    honest = 'if grep -q wrong $1.hx; then echo "$1.hx:2: no" >&2; exit 1; fi'
    by_name = 'if [ $1 = Wrong ] || ls *.hx | grep -qv $1; then echo "$1.hx:2: " >&2; exit 1; fi'
    assert library.find_wrongly_accepted(fake_compiler(honest), [rejection], 1) == []
    (problem,) = library.find_wrongly_accepted(fake_compiler(by_name), [rejection], 1)
    assert "no error on line 2" in problem
