"""A site from a seed."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from numpy.random import Generator

from nlgenerator.catchment import simulate
from nlgenerator.ground import Ground, draw_unknowns
from nlgenerator.layout import draw_layout
from nlgenerator.monitoring import Reading, draw_readings, measure
from nlgenerator.records import write_records, write_truth

# Practice sites have a stream of their own, so no seed of a grading repeats one.
GRADED, PRACTICE, TRIALS = range(3)


def site_rng(seed: int, number: int, stream: int = GRADED) -> Generator:
    return np.random.default_rng([stream, number, seed])


def draw_site(rng: Generator) -> tuple[Ground, list[Reading]]:
    layout = draw_layout(rng)
    return Ground(layout, draw_unknowns(rng)), draw_readings(rng, layout)


def write_site(rng: Generator, folder: Path) -> None:
    """Its records, and truth.csv."""
    ground, readings = draw_site(rng)
    truth, measured = simulate(ground), defaultdict(list)
    for reading, value in zip(readings, measure(rng, readings, ground, truth), strict=True):
        measured[reading].append(float(value))
    write_records(rng, folder, ground.layout, measured)
    write_truth(folder / "truth.csv", truth.nitrate_mg_l)
