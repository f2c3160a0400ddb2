import os
import subprocess
import sys
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree

from racegame import torcs
from racegame.circuit import FRICTIONS, draw_circuit
from racegame.race import race_driver, race_robot
from racegame.records import LAPS, Controls
from racegame.torcs import ROBOTS, GameError, run_torcs
from racegame.tracks import make_track, make_unraced_track

STARTER = Path(torcs.__file__).parents[1]


def follow_the_centre(frame, state, road):
    steer = -2 * state["angle_rad"] - 0.15 * state["offset_m"]
    return Controls(steer, throttle=float(state["forward_m_s"] < 13) / 2, gear=1)


@pytest.mark.parametrize("robot", ROBOTS)
def test_a_robots_time_is_the_one_that_plain_torcs_reports(circuit, robot, tmp_path):
    command = torcs.lay_out_race(tmp_path, circuit.track, robot, physics="simuv2")
    environment = {"LD_LIBRARY_PATH": str(torcs.LIBRARY_DIR / "lib")}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True, capture_output=True)
    (results,) = tmp_path.glob("results/*/*.xml")
    reported = ElementTree.parse(results).find(".//section[@name='Rank']//attnum[@name='time']")
    assert race_robot(circuit.track, robot).time_s == pytest.approx(
        float(reported.get("val")), abs=2e-3
    )


def test_the_oracle_is_the_faster_robot_and_is_unharmed(circuit):
    assert circuit.oracle.time_s == min(race_robot(circuit.track, it).time_s for it in ROBOTS)
    assert circuit.oracle.damage == 0


def test_a_driver_starts_at_rest_and_finishes_after_its_laps(circuit):
    race = race_driver(circuit.track, follow_the_centre, 1000, camera=False)
    first, last = race.states[[0, -1]]
    assert [first["forward_m_s"], first["offset_m"]] == pytest.approx([0, 0], abs=0.05)
    assert first["station_m"] == pytest.approx(race.road.length_m - 10, abs=0.1)
    assert np.diff(race.states["time_s"][:-1]) == pytest.approx(0.05)
    assert last["raced_m"] == pytest.approx(LAPS * race.road.length_m, abs=1)
    assert race.time_s == pytest.approx(0.05 * len(race.states), abs=0.11)


def test_cutting_corners_costs_time(circuit):
    def hug_the_left_verge(frame, state, road):
        shifted = state.copy()
        shifted["offset_m"] -= road.points["width_m"][0] / 2 + 1.8
        controls = follow_the_centre(frame, shifted, road)
        return controls._replace(throttle=float(state["forward_m_s"] < 8) / 3)

    last = race_driver(circuit.track, hug_the_left_verge, 150, camera=False).states[-1]
    assert last["penalty_s"] > 0.05


def test_a_car_that_gets_nowhere_is_stopped_after_twenty_seconds(circuit):
    race = race_driver(circuit.track, lambda *_: Controls(brake=1), 1000, camera=False)
    assert race.time_s == np.inf
    assert race.states["time_s"][-1] == pytest.approx(20, abs=0.2)


def test_a_game_that_dies_is_an_error_and_no_lost_race(circuit):
    def kill_the_game(frame, state, road):
        subprocess.run(["pkill", "-KILL", "--parent", str(os.getpid()), "torcs-bin"])
        return Controls()

    with pytest.raises(GameError):
        race_driver(circuit.track, kill_the_game, 1000, camera=False)


def test_the_same_controls_give_the_same_frames(circuit):
    def film():
        frames = []
        race_driver(
            circuit.track, lambda f, *rest: frames.append(f) or follow_the_centre(f, *rest), 3
        )
        return np.array(frames)

    first = film()
    assert np.array_equal(first, film())
    assert not np.array_equal(first[0], first[-1])


def test_the_camera_is_as_the_instruction_says(circuit):
    """A step forward moves the road's texture as it would for that lens, at that height."""
    with run_torcs(circuit.track, "look", camera=True) as game:
        frames = [game.look(station_m, 0, 0).mean(axis=2) for station_m in range(0, 80, 2)]
    ahead_m, left_m = np.meshgrid(np.linspace(3, 5, 60), np.linspace(-2, 2, 80))

    def mismatch(degrees, height_m):
        def seen(picture, x_m):
            focal_px = 96 / np.tan(np.radians(degrees / 2))
            pixels = [95.5 + focal_px * height_m / x_m, 159.5 - focal_px * left_m / x_m]
            return map_coordinates(picture, pixels, order=1, mode="nearest")

        return np.mean(
            [(seen(a, ahead_m + 2) - seen(b, ahead_m)) ** 2 for a, b in pairwise(frames)]
        )

    others = [(64, 1.5), (71, 1.5), (67.5, 1.4), (67.5, 1.6)]
    assert all(mismatch(67.5, 1.5) < mismatch(*other) for other in others)


@pytest.mark.parametrize("seed", range(40))
def test_a_circuit_is_closed_and_has_what_the_instruction_promises(seed):
    shape = draw_circuit(np.random.default_rng(seed))
    assert shape.centres_m[-1] == pytest.approx(shape.centres_m[0], abs=0.01)
    assert abs(shape.headings_rad[-1]) == pytest.approx(2 * np.pi)
    assert 1500 < shape.stations_m[-1] < 2300
    assert 9 <= shape.width_m <= 15
    assert 1 / 30 <= np.abs(shape.curvatures_per_m).max() < 1 / shape.barrier_m
    assert np.any(shape.curvatures_per_m[1:] * shape.curvatures_per_m[:-1] < 0)
    for side in (1, -1):
        barrier_m = shape.beside(side * shape.barrier_m)[:, :2]
        assert KDTree(shape.centres_m[:, :2]).query(barrier_m)[0].min() > shape.barrier_m - 0.01


def test_torcs_builds_the_road_that_is_drawn(tmp_path):
    shape = draw_circuit(np.random.default_rng(3))
    with run_torcs(make_unraced_track(tmp_path / "three", 3), "watch", camera=False) as game:
        road = game.road
    built_m = np.array(
        [road.along(road.points[it], shape.stations_m) for it in ("x_m", "y_m", "z_m")]
    ).T
    assert built_m - built_m[0] == pytest.approx(shape.centres_m - shape.centres_m[0], abs=0.05)
    assert road.along(road.points["bank_rad"], shape.stations_m) == pytest.approx(
        shape.banks_rad, abs=1e-3
    )
    frictions = np.array(list(FRICTIONS.values()))[shape.surfaces]
    assert np.unique(road.points["friction"]) == pytest.approx(np.unique(frictions))


def test_a_seed_gives_the_same_track_again(circuit, tmp_path):
    again, _ = make_track(tmp_path / "one", 1)
    for path in circuit.track.folder.iterdir():
        assert (again.folder / path.name).read_bytes() == path.read_bytes()


def racegame(*arguments, cwd):
    command = [sys.executable, "-m", "racegame", *map(str, arguments)]
    environment = {"PYTHONPATH": str(STARTER), "PATH": "/usr/local/bin:/usr/bin:/bin"}
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def test_the_starter_loses_and_its_race_can_be_replayed(circuit, tmp_path):
    subprocess.run(["cp", "-R", STARTER / "driver", tmp_path], check=True)
    raced = racegame("race", circuit.track.description, "--record", "saved", cwd=tmp_path)
    assert (raced.returncode, raced.stdout[:22]) == (1, "one: lost, stopped at ")
    assert (
        racegame("replay", "saved/one.npz", "film.gif", "--step", 50, cwd=tmp_path).returncode == 0
    )
    frames = len(np.load(tmp_path / "saved/one.npz")["frames"])
    assert Image.open(tmp_path / "film.gif").n_frames == -(-frames // 50)


@pytest.mark.parametrize(
    "arguments", [("record", "nowhere", "a.npz"), ("replay", "no.npz", "a.gif")]
)
def test_a_missing_file_is_named_without_a_traceback(arguments, tmp_path):
    run = racegame(*arguments, cwd=tmp_path)
    assert run.returncode == 2
    assert arguments[1] in run.stderr
    assert "Traceback" not in run.stderr
