"""What was written against a release, or stored by it, keeps working. samples/ holds each."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from solvable.report.gathering import gather

RELEASES = sorted(Path(__file__).with_name("samples").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def stored(request, tmp_path):
    shutil.copytree(request.param, tmp_path, dirs_exist_ok=True)
    return (tmp_path / "stored").rename(tmp_path / "runs")


def holds(new, old):
    """Whether all of `old` is in `new`, which may have more keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


def test_a_script_written_against_it_runs(stored):
    subprocess.run([sys.executable, "script.py"], cwd=stored.parent, check=True)


def test_its_results_open_whole(stored):
    gathered = gather([stored])
    ours, theirs = gathered.tasks["inversions"], gathered.tasks["theirs"]
    assert gathered.skipped == []
    for record, pattern in (
        (ours.result, "inversions/*/result.json"),
        (ours.audit, "inversions/*/audit.json"),
        (theirs.calibration, "theirs/*/calibration.json"),
        (gathered.board, "score.json"),
    ):
        [file] = stored.glob(pattern)
        assert holds(json.loads(json.dumps(record.document())), json.loads(file.read_text()))
    assert ours.result.revision == ours.audit.revision == theirs.calibration.revision == 1


def test_its_runs_are_scored_and_reported(stored, solvable):
    assert "Scored 2 of 2 runs: 2 passed" in solvable("score", stored).stdout
    assert "2 tasks and a leaderboard" in solvable("report").stdout


def test_its_runs_are_of_other_drivers_and_so_run_again(stored, solvable):
    assert "PASS theirs" in solvable("verify", "theirs", "--changed").stdout
    assert solvable("verify", "theirs", "--changed").stdout.startswith("UNCHANGED")
