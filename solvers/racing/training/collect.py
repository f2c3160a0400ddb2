"""Photographs generated circuits from random places: python -m training.collect FOLDER"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from racegame.torcs import run_torcs
from racegame.tracks import make_unraced_track
from training.labels import NAMES, Labeller

FIRST_SEED = 1_000_000
FRAMES_PER_TRACK = 320
# The band of a frame that holds the road from 4 m on.
ROWS = slice(56, 152)
PICTURE_SHAPE = (96, 320, 3)


def photograph(folder: Path, number: int) -> None:
    random = np.random.default_rng([FIRST_SEED, number])
    pictures, labels = (
        np.load(folder / f"{n}.npy", mmap_mode="r+") for n in ("pictures", "labels")
    )
    with tempfile.TemporaryDirectory() as scratch:
        track = make_unraced_track(Path(scratch, "track"), FIRST_SEED + number)
        with run_torcs(track, "look", camera=True) as game:
            labeller, half_m = Labeller(game.road), game.road.points["width_m"][0] / 2
            for index in range(number * FRAMES_PER_TRACK, (number + 1) * FRAMES_PER_TRACK):
                # Mostly as in a race. The rest is for slides, spins and trips over the verge.
                reach_m = half_m + random.choice([-0.5, 2.2], p=[0.85, 0.15])
                spread_rad = random.choice([0.08, 0.2, 1.0], p=[0.5, 0.42, 0.08])
                station_m = random.uniform(0, game.road.length_m)
                place = (station_m, random.uniform(-reach_m, reach_m), random.normal(0, spread_rad))
                pictures[index], labels[index] = game.look(*place)[ROWS], labeller(*place)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tracks", type=int, default=400)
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
