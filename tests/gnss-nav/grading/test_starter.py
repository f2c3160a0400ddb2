"""The starter's own tools, laid out as an attempt finds them."""

import json
import shutil
import subprocess
import tomllib

import pytest

import plot
from navharness.build import build_firmware
from navharness.serial_client import emulated_board
from navscore.metrics import METRICS
from navscore.runs import run_drive
from navscore.scenario import make_scenario
from verifier.records import save_track
from verifier.simulate import simulate_drive


@pytest.fixture
def app(repository, task_dir, tmp_path):
    app = shutil.copytree(task_dir / "starter", tmp_path / "app")
    for name in ("harness", "meter"):
        shutil.copytree(repository / "firmware" / name, app / name)
    settings = tomllib.loads((task_dir / "task.toml").read_text())["metadata"]["solvable"]
    (app / "gates.json").write_text(json.dumps(settings))
    return app


def practice(app, *arguments):
    command = ["sh", "practice", *map(str, arguments)]
    return subprocess.run(command, cwd=app, capture_output=True, text=True)


def test_the_placeholder_runs_and_fails_on_accuracy_alone(app):
    done = practice(app, "--drives", "drives/city-01")
    failed = {line.split()[1] for line in done.stdout.splitlines() if line.startswith("FAIL ")}
    assert done.returncode == 1
    assert {"sensor-fault", "heading", "multipath", "outside-95", "error-ratio"} <= failed
    assert not failed & {"cpu-load", "stack", "ram", "flash"}


def test_the_reference_passes_with_a_profile_and_its_errors(app, repository):
    reference = repository / "firmware/nav/src"
    done = practice(app, "--engine", reference, "--seeds", 3, "--profile", "--out", "out")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "PASS, score" in done.stdout
    assert "strapdown_integrate" in done.stdout
    assert len(list(app.glob("out/*@1.csv"))) == 8
    assert "Multipath(" in (app / "out/city-01@1.txt").read_text()


def test_practice_says_when_it_has_no_yardstick_to_compare_with(app, repository):
    reference = repository / "firmware/nav/src"
    done = practice(app, "--engine", reference, "--drives", "drives/motorway-01", "--seed", 41)
    assert done.stdout.splitlines()[-1].startswith("PASS but for error-ratio")


def test_mistakes_get_a_message_and_no_traceback(app):
    missing = practice(app, "--drives", "nowhere")
    assert (missing.returncode, missing.stderr.count("\n")) == (2, 1)
    (app / "engine/engine.c").write_text("int broken = ;\n")
    broken = practice(app, "--drives", "drives/city-01")
    assert broken.returncode == 1
    assert "engine.c:1" in broken.stderr and "Traceback" not in broken.stderr


def test_a_board_on_a_serial_port_gets_the_figures_of_the_emulator(
    app, repository, write_drive, tmp_path
):
    reference, drive = repository / "firmware/nav/src", write_drive()
    with emulated_board(build_firmware(reference, tmp_path, stack_limit_bytes=4096)) as port:
        serial = practice(app, "--drives", drive, "--port", port)
    tape = practice(app, "--drives", drive, "--engine", reference)
    assert serial.returncode == 0, serial.stderr
    on_serial, on_tape = (done.stdout.splitlines()[1].split() for done in (serial, tape))
    assert on_serial[-len(METRICS) :] == on_tape[-len(METRICS) - 1 : -1]


def test_a_drive_that_hangs_fails_every_metric_and_is_still_plotted(app, tmp_path):
    source = app / "engine/engine.c"
    source.write_text(source.read_text().replace("latest.flags = NAV_POSITION_VALID", "for (;;)"))
    scenario = make_scenario(simulate_drive(0, 1), 1)
    firmware = build_firmware(source.parent, tmp_path, stack_limit_bytes=4096)
    run = run_drive(scenario, firmware, tmp_path, 10.0)
    assert "hang" in run.failure.lower() and "nav_gnss" in run.failure
    assert run.figures["open-sky"] == run.figures["heading"] == float("inf")
    save_track(tmp_path, scenario, run)
    plot.main(tmp_path, tmp_path)
    assert (tmp_path / "city-01.png").stat().st_size > 20_000


def test_every_wrong_solution_still_applies_to_the_reference(repository, task_dir, tmp_path):
    shutil.copytree(repository / "firmware/nav/src", tmp_path / "engine")
    patches = [
        patch
        for patch in task_dir.glob("wrong/*/change.patch")
        if not patch.with_name("solve.sh").exists()
    ]
    assert len(patches) >= 9
    for patch in patches:
        command = ["patch", "--dry-run", "--fuzz=0", "-p1", "-i", patch]
        assert subprocess.run(command, cwd=tmp_path).returncode == 0, patch
