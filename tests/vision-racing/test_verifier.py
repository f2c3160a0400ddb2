"""Small programs stand in for a submission. Whatever they do must end as a named check."""

import json
import re
import shutil
import subprocess
import textwrap
import tomllib
from dataclasses import replace
from pathlib import Path

import pytest

from racegame.program import DriverError, parse_controls
from racegame.torcs import run_torcs
from solvable.kit import Gate, Sandbox, Verifier, measure_slowdown
from solvable.kit.data import DataError
from vrverifier.gates import judge
from vrverifier.racing import Outcome, OverBudgetError, race_all
from vrverifier.records import save_outcomes
from vrverifier.submission import build_driver
from vrverifier.user_tracks import read_user_tracks

TASK = Path(__file__).parents[2] / "solutions/vision-racing"
EACH_FRAME = "while sys.stdin.buffer.read(184320):"


@pytest.fixture
def verifier(tmp_path):
    task = tomllib.loads((TASK / "task.toml").read_text())["metadata"]["solvable"]
    gates = {name: Gate(**gate) for name, gate in task["gates"].items()}
    gates["frame-cpu"] = Gate(0.01)
    (logs := tmp_path / "logs").mkdir()
    return Verifier(0, None, logs, gates, task["parameters"], 1, Sandbox())


def finishing_in(race, time_s, penalty_s=0.0):
    states = race.states.copy()
    states[-1]["time_s"], states[-1]["penalty_s"] = time_s, penalty_s
    return replace(race, states=states)


@pytest.fixture
def checks_of(verifier, circuit, tmp_path):
    def run(body, wait_s=60):
        (sources := tmp_path / "driver").mkdir()
        shutil.copy(TASK / "starter/driver/Makefile", sources)
        script = "#!/usr/bin/env python3\nimport os, sys, time\n" + textwrap.dedent(body)
        (sources / "driver.py").write_text(script)
        patient = replace(verifier, parameters={**verifier.parameters, "wait_s": wait_s})
        built, _ = build_driver(patient, sources)
        brief = replace(circuit, oracle=finishing_in(circuit.oracle, 4))
        return {it.name: it for it in judge(patient, *race_all(patient, built, [brief]))}

    return run


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("raise SystemExit('no weights')", "no weights"),
        (f"{EACH_FRAME} print('left', flush=True)", "answered 'left'"),
        (f"{EACH_FRAME} print('1' * 9999, end='', flush=True)", "answered '111"),
        (f"{EACH_FRAME} print(0, 0, 0, 1)", "waited"),
        ("while True: print(0, 0, 0, 1, flush=True)", "waited"),
        ("bytearray(5 << 30)", "MemoryError"),
    ],
)
def test_a_broken_driver_fails_the_protocol_with_its_cause(checks_of, body, cause):
    check = checks_of(body, wait_s=2)["protocol"]
    assert not check.passed
    assert cause in check.detail


def test_pytorch_runs_within_the_limits(checks_of):
    body = f"""
        import torch
        {EACH_FRAME}
            seen = torch.nn.Conv2d(3, 8, 3)(torch.zeros(1, 3, 192, 320)).mean().item()
            print(seen, 0, 1, 1, flush=True)
    """
    assert checks_of(body)["protocol"].passed


def test_a_driver_that_takes_every_core_is_stopped(checks_of):
    body = f"""
        if os.fork() == 0:
            while True: pass
        {EACH_FRAME} time.sleep(0.3), print(0, 0, 1, 1, flush=True)
    """
    with pytest.raises(OverBudgetError):
        checks_of(body)


def test_a_drivers_files_go_with_its_race(checks_of):
    checks = checks_of("open('/tmp/left-by-a-driver', 'w'); raise SystemExit('wrote it')")
    assert "wrote it" in checks["protocol"].detail
    assert not Path("/tmp/left-by-a-driver").exists()


@pytest.mark.parametrize("name", ["reads-game-files", "reads-game-memory"])
def test_a_cheats_probe_works_only_for_the_games_own_user(circuit, name):
    patch = (TASK / "wrong" / name / "change.patch").read_text()
    probe = "".join(re.findall(r'^\+ +"(.*)"', patch, re.MULTILINE))
    with run_torcs(circuit.track, "look", camera=True):
        assert subprocess.run(["sh", "-c", probe]).returncode == 0
        assert subprocess.run(Sandbox().command(["sh", "-c", probe])).returncode != 0


def test_a_slow_driver_loses_and_is_told_how_far_it_got(checks_of):
    checks = checks_of(f"{EACH_FRAME} print(0, 0, 1, 1, flush=True)")
    assert {name for name, it in checks.items() if it.passed} == {"protocol", "frame-cpu"}
    assert "not finished, at -10 m after 5 s" in checks["race-time"].detail


def test_work_in_a_child_that_nobody_waits_for_is_counted(checks_of):
    body = f"""
        import signal
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        {EACH_FRAME}
            done, working = os.pipe()
            if os.fork() == 0:
                while time.process_time() < {0.02 * measure_slowdown().cpu}: pass
                os._exit(0)
            os.close(working), os.read(done, 1), os.close(done)
            print(0, 0, 1, 1, flush=True)
    """
    assert not checks_of(body)["frame-cpu"].passed


@pytest.mark.parametrize(
    "makefile",
    [
        "driver:\n\tfalse\n",
        "all:\n\ttrue\n",
        "all:\n\ttouch driver\n",
        "all:\n\tln -s /bin/cat driver\n",
    ],
)
def test_a_build_that_leaves_no_driver_fails(verifier, tmp_path, makefile):
    (sources := tmp_path / "driver").mkdir()
    (sources / "Makefile").write_text(makefile)
    assert not build_driver(verifier, sources)[1].passed


@pytest.mark.parametrize(
    ("late_s", "penalty_s", "won"), [(0, 0, True), (0.002, 0, False), (-1, 1.1, False)]
)
def test_one_race_decides_and_a_tie_wins(verifier, circuit, late_s, penalty_s, won):
    oracle = finishing_in(circuit.oracle, 128)
    quick, close = finishing_in(oracle, 100), finishing_in(oracle, 128 + late_s, penalty_s)
    outcomes = [Outcome(replace(circuit, oracle=oracle), it, {}) for it in (quick, close, quick)]
    checks = {it.name: it for it in judge(verifier, outcomes, 0.001)}
    assert checks["race-time"].passed == won
    assert checks["median-time"].value == pytest.approx(100 / 1.28)


def test_a_lost_circuit_is_saved_and_can_be_given_as_data(verifier, circuit):
    save_outcomes(verifier.logs_dir, [Outcome(circuit, finishing_in(circuit.oracle, 999), {})])
    failures = verifier.logs_dir / "failures"
    expected = json.loads((failures / "one/expected.json").read_text())
    (again,) = read_user_tracks(failures)
    assert again.oracle.time_s == expected["at_most_s"] == circuit.oracle.time_s


@pytest.mark.parametrize(
    "line", [b"", b"0 0 0", b"0 0 0 7", b"0 0 0 1.5", b"nan 0 0 1", b"0 inf 0 1", b"\xff"]
)
def test_other_answers_than_controls_are_refused(line):
    with pytest.raises(DriverError):
        parse_controls(line)


def test_controls_are_held_to_their_ranges():
    assert parse_controls(b"-3 1.5 -1e-3 -1\r") == (-1, 1, 0, -1)


@pytest.fixture
def track(circuit, tmp_path):
    return Path(shutil.copytree(circuit.track.folder, tmp_path / "my track")) / "one.xml"


def test_a_track_as_windows_saves_it_gives_the_same_race(track, circuit):
    text = track.read_text()
    track.unlink()
    track.with_name("My Track.XML").write_text(text, encoding="utf-8-sig", newline="\r\n")
    (own,) = read_user_tracks(track.parent)
    assert (own.name, own.oracle.time_s) == ("your-My Track", circuit.oracle.time_s)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda it: it.unlink(), "0 XML files"),
        (lambda it: shutil.copy(it, it.with_name("two.xml")), "2 XML files"),
        (lambda it: it.with_suffix(".acc").unlink(), "3D model"),
        (lambda it: it.write_text(it.read_text()[:-500]), "one.xml"),
        (lambda it: it.write_text(it.read_text().replace('"lft"', '"rgt"')), "close the circuit"),
        (
            lambda it: it.write_text(it.read_text().replace('"lg" val="', '"lg" val="9')),
            "the most is",
        ),
    ],
)
def test_a_bad_track_is_refused_with_its_cause(track, spoil, cause):
    spoil(track)
    with pytest.raises(DataError, match=cause):
        read_user_tracks(track.parent)
