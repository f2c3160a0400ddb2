"""Small programs stand in for a submission. Whatever they do must end as a named check."""

import shutil
import textwrap
import tomllib
from dataclasses import replace

import pytest
from nitratesite.forecasts import Forecast

from nlverifier.__main__ import grade
from nlverifier.case import Case
from nlverifier.gates import judge_simulated, judge_users
from nlverifier.submission import Run, run_forecaster
from solvable.kit import Gate, Sandbox, Verifier


@pytest.fixture
def verifier(practice, tmp_path):
    task = tomllib.loads((practice.parents[1] / "task.toml").read_text())["metadata"]["solvable"]
    gates = {name: Gate(**gate) for name, gate in task["gates"].items()}
    parameters = task["parameters"] | {"sites": 2}
    (logs := tmp_path / "logs").mkdir()
    return Verifier(0, None, logs, gates | {"cpu-time": Gate(2)}, parameters, 1, Sandbox())


@pytest.fixture
def case(folder):
    return Case.read("one", folder)


@pytest.fixture
def outcome(verifier, case, tmp_path):
    def run(body):
        (sources := tmp_path / "forecaster").mkdir()
        (sources / "forecast.py").write_text("import os, sys\n" + textwrap.dedent(body))
        return run_forecaster(verifier, sources, case)

    return run


@pytest.mark.parametrize(
    ("body", "check", "detail"),
    [
        ("sys.exit('no luck')", "forecast", "status 1\nno luck"),
        ("pass", "forecast", "forecast.csv: No such file"),
        ("os.symlink('/etc/shadow', sys.argv[2])", "forecast", "plain file"),
        ("os.mkfifo(sys.argv[2])", "forecast", "plain file"),
        ("open(sys.argv[2], 'wb').write(b'\\xff')", "forecast", "not UTF-8"),
        ("open(sys.argv[2], 'w').write('\\n' * 10**7)", "forecast", "over 8 MB"),
        ("while True: pass", "cpu-time", "stopped after"),
        ("open(sys.argv[1] + '/truth.csv')", "forecast", "FileNotFoundError"),
        ("os.execl('/opt/modflow/bin/mf6', 'mf6')", "forecast", "PermissionError"),
    ],
)
def test_a_run_with_no_forecast_fails_a_check(outcome, body, check, detail):
    failed = outcome(body)
    assert (failed.name, failed.passed, failed.input) == (check, False, "one")
    assert detail in failed.detail


def failing(checks):
    return {check.name for check in checks if not check.passed}


def test_the_truth_passes_and_a_wrong_cut_fails_its_own_gate(verifier, case):
    def run(median):
        return Run(case, Forecast(median - 0.1, median, median + 0.1), 0)

    assert not failing(judge_simulated(verifier, [run(case.truth)]))
    wrong = case.truth.copy()
    wrong[case.site.programs.index("zone-cut")] *= 1.3
    assert failing(judge_simulated(verifier, [run(wrong)])) & {*case.site.programs} == {"zone-cut"}
    assert not failing(judge_users(verifier, [run(wrong)]))
    assert failing(judge_users(verifier, [run(2 * case.truth)])) == {"your-sites"}


def test_the_starter_fails_and_its_worst_site_is_saved(verifier, practice, folder, tmp_path):
    sources = shutil.copytree(practice.parent / "forecaster", tmp_path / "forecaster")
    checks = {it.name: it for it in grade(replace(verifier, data_dir=folder), sources)}
    assert set(checks) == {"forecast", "your-sites", *verifier.gates}
    assert checks["forecast"].passed
    assert not checks["effect"].passed
    saved = verifier.logs_dir / "failures" / checks["effect"].input
    assert Case.read("again", saved).truth.shape == (7, 8, 50)
    assert (saved / "forecast.csv").exists()
