import subprocess
from pathlib import Path

import numpy as np
import pytest
import torch
from bench.true_state import race_with_true_state
from training.collect import ROWS
from training.labels import MIRROR, MIRROR_ORDER, NAMES, PROBE_M, RANGES_M, SPREAD, USUAL, Labeller
from training.network import RoadNetwork, save_weights, standardise
from training.racing_line import line_curvatures_per_m
from training.train import loss

import reference
from racegame.program import run_program
from racegame.race import race_driver
from racegame.records import CENTRE_LINE, Controls, Road
from racegame.torcs import run_torcs

SANITIZERS = (
    "-O1 -UNDEBUG -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Everything here runs under ASan and UBSan."""
    folder = tmp_path_factory.mktemp("built")
    reference.build(folder, "driver", "true_state", flags=SANITIZERS)
    return folder


@pytest.fixture(scope="session")
def probes(built):
    source = Path(__file__).with_name("probes.cpp")
    objects = [it for it in built.glob("*.o") if it.stem not in ("main", "true_state")]
    includes = ["-isystem", "/usr/include/eigen3", "-I", reference.SOLVER_DIR / "src"]
    flags = ["-std=c++20", "-march=x86-64-v3", "-Wall", "-Wextra", "-Werror", *SANITIZERS.split()]
    subprocess.run(["g++", *flags, *includes, source, *objects, "-o", built / "probes"], check=True)

    def run(*arguments, given=b""):
        command = [built / "probes", *map(str, arguments)]
        output = subprocess.run(
            command, input=given, stdout=subprocess.PIPE, check=True, cwd=built
        ).stdout
        return np.array(output.split(), float)

    return run


def ring(radius_m, way=1):
    points = np.zeros(count := 600, CENTRE_LINE)
    points["station_m"] = np.arange(count) * 2 * np.pi * radius_m / count
    points["heading_rad"] = np.angle(np.exp(1j * way * points["station_m"] / radius_m))
    points["width_m"], points["friction"], points["bank_rad"] = 10, 1.2, -0.05 * way
    return Road(2 * np.pi * radius_m, points)


def test_labels_on_a_ring_are_those_of_a_circle():
    labels = Labeller(ring(50))(300, 2, 0)
    probe_m = 50 - np.hypot(48, PROBE_M)
    assert labels[:5] == pytest.approx([3, 7, 5 - probe_m, 5 + probe_m, 10], abs=0.01)
    assert labels[NAMES == "heading"] == pytest.approx(RANGES_M / 50)
    assert labels[NAMES == "curvature"] == pytest.approx(1 / 50)


def test_mirrored_labels_are_those_of_the_mirrored_road_or_of_looking_back():
    mirrored = Labeller(ring(50))(10, 2, 0.2)[MIRROR_ORDER] * MIRROR
    assert Labeller(ring(50, -1))(10, -2, -0.2) == pytest.approx(mirrored)
    assert Labeller(ring(50))(10, 2, np.pi - 0.2) == pytest.approx(mirrored)


def test_the_gentlest_line_runs_straight_through_a_slight_slalom_and_not_a_wide_one():
    wave_per_m = 2 * np.pi / 200
    slalom = wave_per_m**2 * np.sin(wave_per_m * np.arange(0, 1000, 2.0))
    assert line_curvatures_per_m(3 * slalom, 2, 4) == pytest.approx(0, abs=2e-4)
    sharpest_per_m = np.abs(line_curvatures_per_m(10 * slalom, 2, 4)).max()
    # A cubic spline that swings 6 m each way every 100 m, but for the 5% that k^2 n adds.
    assert sharpest_per_m == pytest.approx(12 * 6 / 100**2, rel=0.06)


def test_the_loss_is_least_at_the_80th_and_98th_percentiles_of_sharpness():
    labels = torch.linspace(0, 1, 1001)[:, None].repeat(1, len(NAMES))
    sharpness = np.flatnonzero(NAMES == "sharpness")[0]

    def slopes(value, highest):
        outputs = torch.tensor([value, np.log(highest - value)], requires_grad=True)
        rows = outputs.repeat_interleave(len(NAMES)).expand(len(labels), -1)
        by_output = torch.autograd.grad(loss(rows, labels), rows)[0].sum(dim=0)
        return by_output[sharpness :: len(NAMES)].sign().tolist()

    assert slopes(0.79, 0.97) == [-1, -1]
    assert slopes(0.81, 0.99) == [1, 1]


def test_the_network_in_cpp_agrees_with_pytorch(probes, tmp_path):
    torch.manual_seed(0)
    network = RoadNetwork()
    torch.nn.init.normal_(network.head.weight, std=0.03)
    frames = torch.randint(256, (8, 192, 320, 3), dtype=torch.uint8)
    for _ in range(30):
        network(standardise(frames[:, ROWS]))
    save_weights(network.eval(), tmp_path / "random.bin")
    values, log_errors = network(standardise(frames[:1, ROWS]))[0].detach().view(2, -1).numpy()
    readings = probes("network", tmp_path / "random.bin", given=frames[0].numpy().tobytes())
    assert (readings[::2] - USUAL) / SPREAD == pytest.approx(values, abs=0.02)
    assert np.log(readings[1::2] / SPREAD) == pytest.approx(log_errors, abs=0.02)


@pytest.mark.parametrize(("run_m", "turn_rad", "guess_m"), [(2.5, 0.04, 2.3), (0.4, -0.25, 2.5)])
def test_odometry_finds_a_known_move_even_from_a_wrong_guess(
    probes, circuit, run_m, turn_rad, guess_m
):
    with run_torcs(circuit.track, "look", camera=True) as game:
        frames = game.look(30, 0, 0).tobytes() + game.look(30 + run_m, 0.1, turn_rad).tobytes()
    ahead_m, left_m, turned_rad, error_rad = probes("odometry", guess_m, given=frames)
    assert [ahead_m, left_m] == pytest.approx([run_m, 0.1], abs=0.08)
    assert turned_rad == pytest.approx(turn_rad, abs=0.002)
    assert error_rad < 0.01


@pytest.mark.parametrize("station_m", [30, 400, 800])
def test_under_a_bare_sky_a_turn_is_within_its_stated_error(probes, circuit, station_m):
    with run_torcs(circuit.track, "look", camera=True) as game:
        frames = np.array([game.look(station_m, 2, 0), game.look(station_m + 2.5, 2, 0)])
        headings_rad = np.unwrap(game.road.points["heading_rad"])
        true_rad = np.diff(game.road.along(headings_rad, station_m + np.array([0, 2.5])))[0]
    frames[:, :86] = 170
    *_, turned_rad, error_rad = probes("odometry", 2.5, given=frames.tobytes())
    assert abs(turned_rad - true_rad) < 3 * error_rad


def test_a_lap_is_found_only_after_a_bend_repeats(probes, circuit):
    road = circuit.oracle.road
    headings = np.unwrap(np.tile(road.points["heading_rad"], 2))
    stations_m = np.r_[road.points["station_m"], road.length_m + road.points["station_m"]]
    drifting = np.interp(
        np.arange(0, 2 * road.length_m, 2), stations_m, headings + 5e-5 * stations_m
    )

    def lap_after(distance_m):
        return probes("lap", given=drifting[: int(distance_m / 2)].tobytes())

    assert not lap_after(road.length_m + 90).size
    length_m, drift_rad = lap_after(road.length_m + 700)
    assert length_m == pytest.approx(road.length_m, abs=1)
    assert drift_rad == pytest.approx(5e-5 * road.length_m, abs=0.005)


def test_with_the_true_state_it_beats_the_oracle_by_three_percent(built, circuit):
    race = race_with_true_state(built / "true_state", circuit.track, 300)
    assert race.time_s < 0.97 * circuit.oracle.time_s
    assert race.damage == 0


def test_it_recovers_from_a_spin(built, circuit):
    def drive(frame, state, road):
        controls = program.ask(frame.tobytes())
        return Controls(1, 1, 0, 1) if 1.6 < state["time_s"] < 4 else controls

    with run_program(["./driver"], built, patience_s=600) as program:
        states = race_driver(circuit.track, drive, 20).states
    assert np.abs(states["angle_rad"]).max() > 1.2
    assert states["raced_m"][-1] > 150
    assert abs(states["offset_m"][-1]) < circuit.oracle.road.points["width_m"][0] / 2


@pytest.mark.parametrize("side", [1, -1])
def test_across_the_road_it_backs_up_only_if_a_turn_would_meet_the_barrier(probes, side):
    def steer_gear_and_braking(offset_m, speed):
        return list(probes("recovery", offset_m * side, 1.5 * side, speed))

    assert steer_gear_and_braking(3, 0) == [side, -1, False]
    assert steer_gear_and_braking(3, 6)[1:] == [1, True]
    assert steer_gear_and_braking(-4, 6) == [-side, 1, False]


def test_frames_of_nothing_get_sound_answers(built):
    noise = np.random.default_rng(0).integers(256, size=(20, 184320), dtype=np.uint8)
    with run_program(["./driver"], built, patience_s=600) as program:
        gears = {program.ask(frame.tobytes()).gear for frame in (*0 * noise, *noise)}
    assert 1 in gears


@pytest.mark.parametrize("seed", range(3))
def test_senses_that_make_no_sense_get_sound_answers(built, seed):
    random = np.random.default_rng(seed)
    with run_program(["./true_state"], built, patience_s=600) as program:
        for frame in range(300):
            if frame % 20 == 0:
                motion = random.normal([2, 0, 0, 0, 0, 0, 0, 0], [2, 0, 1, 0, 0.1, 0, 0.05, 0.05])
                motion[[1, 3, 5]] = 0.03, 0.01, 0.0005
                view = np.c_[random.normal(USUAL, 3 * SPREAD), SPREAD * random.uniform(0.02, 1)]
            assert -1 <= program.ask(motion.tobytes() + view.tobytes()).gear <= 6


def test_missing_weights_are_named(built, tmp_path):
    run = subprocess.run([built / "driver"], cwd=tmp_path, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (
        1,
        "driver: the file of weights is missing or cut short\n",
    )
