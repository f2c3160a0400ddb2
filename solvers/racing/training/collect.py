"""Photographs generated circuits from random places: python -m training.collect FOLDER"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from numpy.random import Generator
from scipy.ndimage import maximum_filter1d

from racegame.circuit import draw_circuit
from racegame.records import Array, Road
from racegame.torcs import run_torcs
from racegame.tracks import make_unraced_track
from training.labels import NAMES, Labeller

FIRST_SEED = 1_000_000
FRAMES_PER_TRACK = 280
# The band of a frame that holds the road from 4 m on.
ROWS = slice(56, 152)
PICTURE_SHAPE = (96, 320, 3)
_BEND_PER_M = 0.015


def draw_places(random: Generator, road: Road, barrier_m: float) -> Array:
    """Rows of a station, an offset and an angle to the road."""
    headings_rad = np.unwrap(road.points["heading_rad"])
    bends = np.abs(np.gradient(headings_rad, road.points["station_m"])) / _BEND_PER_M
    # Places with a tight bend in the next 50 m are drawn up to three times as often.
    odds = 1 + maximum_filter1d(bends, 51, mode="wrap", origin=-25).clip(max=2)
    points = random.choice(len(odds), FRAMES_PER_TRACK, p=odds / odds.sum())
    # Mostly as in a race. The rest is for slides, spins and trips over the verge.
    half_m = road.points["width_m"][0] / 2
    reaches_m = random.choice(
        [half_m - 0.5, half_m + 1, barrier_m - 0.9], len(points), p=[0.78, 0.12, 0.1]
    )
    spreads_rad = random.choice([0.08, 0.2, 1.0], len(points), p=[0.52, 0.42, 0.06])
    # A racing line cuts across a tight bend.
    spreads_rad += 0.05 * maximum_filter1d(bends, 21, mode="wrap")[points].clip(max=2)
    return np.column_stack(
        [
            road.points["station_m"][points] + random.random(len(points)),
            random.uniform(-reaches_m, reaches_m),
            random.normal(0, spreads_rad),
        ]
    )


def photograph(folder: Path, number: int) -> None:
    seed = FIRST_SEED + number
    pictures, labels = (
        np.load(folder / f"{n}.npy", mmap_mode="r+") for n in ("pictures", "labels")
    )
    with tempfile.TemporaryDirectory() as scratch:
        track = make_unraced_track(Path(scratch, "track"), seed)
        barrier_m = draw_circuit(np.random.default_rng(seed)).barrier_m
        with run_torcs(track, "look", camera=True) as game:
            labeller = Labeller(game.road)
            places = draw_places(np.random.default_rng([FIRST_SEED, number]), game.road, barrier_m)
            for index, place in enumerate(places, number * FRAMES_PER_TRACK):
                pictures[index], labels[index] = game.look(*place)[ROWS], labeller(*place)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tracks", type=int, default=720)
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    count, create = options.tracks * FRAMES_PER_TRACK, np.lib.format.open_memmap
    create(options.folder / "pictures.npy", "w+", np.uint8, (count, *PICTURE_SHAPE))
    create(options.folder / "labels.npy", "w+", np.float32, (count, len(NAMES)))
    with ProcessPoolExecutor() as pool:
        for done, _ in enumerate(
            pool.map(partial(photograph, options.folder), range(options.tracks))
        ):
            print(f"track {done + 1} of {options.tracks}", flush=True)


if __name__ == "__main__":
    main()
