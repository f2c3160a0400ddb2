"""Draws a circuit's shape in three dimensions, and its surfaces."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from racegame.layout import Plan, draw_plan
from racegame.records import Array

FRICTIONS = {"new asphalt": 1.3, "worn asphalt": 1.15, "concrete": 1.05, "setts": 0.95}
KERB_M = 1.0
_STEP_M = 1.0


@dataclass(frozen=True)
class Circuit:
    """Short pieces between nodes. The last node is the first one again.

    `curvatures_per_m` and `surfaces`, which counts through FRICTIONS, have an entry for each piece.
    """

    width_m: float
    verge_m: float
    stations_m: Array
    centres_m: Array
    headings_rad: Array
    banks_rad: Array
    curvatures_per_m: Array
    surfaces: NDArray[np.int64]

    @property
    def barrier_m(self) -> float:
        """From the centre line."""
        return self.width_m / 2 + KERB_M + self.verge_m

    def beside(self, offset_m: float | Array) -> Array:
        """Rows of x, y and z, that far to the left of each node."""
        left = np.c_[-np.sin(self.headings_rad), np.cos(self.headings_rad), np.tan(self.banks_rad)]
        return np.asarray(self.centres_m + left * np.reshape(offset_m, (-1, 1)))


def draw_circuit(random: Generator) -> Circuit:
    width_m, verge_m = random.uniform(9, 15), random.uniform(2, 6)
    plan = draw_plan(random, width_m + 2 * (KERB_M + verge_m))
    lap_m = plan.ends_m[-1]
    fine_m = np.linspace(0, lap_m, round(lap_m / _STEP_M), endpoint=False)
    heights_m, banks_rad = _draw_heights(random, plan, fine_m), _draw_banks(random, plan, fine_m)
    stations_m = _nodes(plan, fine_m, heights_m, np.tan(banks_rad) * width_m / 2)
    points, headings_rad = plan.trace(stations_m)
    return Circuit(
        width_m=width_m,
        verge_m=verge_m,
        stations_m=stations_m,
        centres_m=np.c_[points, np.interp(stations_m, fine_m, heights_m, period=lap_m)],
        headings_rad=headings_rad,
        banks_rad=np.interp(stations_m, fine_m, banks_rad, period=lap_m),
        curvatures_per_m=plan.curvatures_per_m[_stretch_at(plan, stations_m[:-1] + 1e-6)],
        surfaces=_draw_surfaces(random, stations_m),
    )


def _stretch_at(plan: Plan, stations_m: Array) -> NDArray[np.int64]:
    return np.searchsorted(plan.ends_m[1:-1], stations_m, side="right")


def _draw_heights(random: Generator, plan: Plan, stations_m: Array) -> Array:
    """Long hills, and one to three crests that each hide a corner. No grade is over 12%."""
    lap_m, curvatures = plan.ends_m[-1], plan.curvatures_per_m
    entries_m = plan.ends_m[1:-1][(curvatures[:-1] == 0) & (curvatures[1:] != 0)]
    while True:
        heights_m = np.zeros_like(stations_m)
        for waves in range(1, 6):
            phase = 2 * np.pi * (waves * stations_m / lap_m + random.random())
            heights_m += random.uniform(0, 7) / waves**1.3 * np.sin(phase)
        for entry_m in random.choice(entries_m, random.integers(1, 4), replace=False):
            from_top_m = (stations_m - entry_m + random.uniform(10, 60) + lap_m / 2) % lap_m
            spread_m, radius_m = random.uniform(28, 45), random.uniform(350, 800)
            bell = np.exp(-0.5 * ((from_top_m - lap_m / 2) / spread_m) ** 2)
            heights_m += spread_m**2 / radius_m * bell
        grades = np.diff(heights_m) / _STEP_M
        if np.abs(grades).max() < 0.12 and np.abs(np.diff(grades)).max() < _STEP_M / 300:
            return heights_m


def _draw_banks(random: Generator, plan: Plan, stations_m: Array) -> Array:
    """From 2 degrees against the corner to 8 with it. Positive where the left edge is higher."""
    count = len(plan.stretches)
    degrees = random.uniform(-2, 8, count) * (random.random(count) < 0.6)
    banks_rad = -np.sign(plan.curvatures_per_m) * np.radians(degrees)
    return gaussian_filter1d(banks_rad[_stretch_at(plan, stations_m)], 20 / _STEP_M, mode="wrap")


def _nodes(plan: Plan, fine_m: Array, heights_m: Array, edge_rises_m: Array) -> Array:
    """Pieces are flat, so they are short enough for the kinks between them to be slight."""
    bending = sum(np.abs(np.gradient(np.gradient(z_m))) for z_m in (heights_m, edge_rises_m))
    turning = np.abs(plan.curvatures_per_m[_stretch_at(plan, fine_m)])
    per_m = np.maximum(np.maximum(bending / _STEP_M**2 / 0.006, turning / 0.08), 1 / 12)
    grid_m = np.r_[fine_m, plan.ends_m[-1]]
    counts = np.r_[0, np.cumsum(per_m * np.diff(grid_m))]
    stations_m = [0.0]
    for first, last in pairwise(np.interp(plan.ends_m, grid_m, counts)):
        steps = np.linspace(first, last, int(np.ceil(last - first)) + 1)[1:]
        stations_m += list(np.interp(steps, counts, grid_m))
    return np.array(stations_m)


def _draw_surfaces(random: Generator, stations_m: Array) -> NDArray[np.int64]:
    """One surface, with up to two stretches of others."""
    lap_m, shares = stations_m[-1], [0.35, 0.35, 0.2, 0.1]
    surfaces = np.full(len(stations_m) - 1, random.choice(len(FRICTIONS), p=shares))
    for _ in range(random.integers(3)):
        inside = (stations_m[:-1] - random.uniform(0, lap_m)) % lap_m < random.uniform(150, 600)
        surfaces[inside] = random.choice(len(FRICTIONS))
    return surfaces
