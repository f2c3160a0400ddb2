"""Draws a circuit's plan: straights and arcs that close, and keep clear of each other."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.optimize import lsq_linear
from scipy.spatial import KDTree

from racegame.records import Array

LAP_M = (1500, 2300)
GRID_STRAIGHT_M = 40


class Stretch(NamedTuple):
    length_m: float
    curvature_per_m: float


@dataclass(frozen=True)
class Plan:
    stretches: list[Stretch]

    @property
    def ends_m(self) -> Array:
        return np.cumsum([0, *(stretch.length_m for stretch in self.stretches)])

    @property
    def curvatures_per_m(self) -> Array:
        return np.array([stretch.curvature_per_m for stretch in self.stretches])

    def trace(self, stations_m: Array) -> tuple[Array, Array]:
        """Positions, as rows of x and y, and headings. The start is at 0, heading along x."""
        lengths_m, curvatures = np.diff(self.ends_m), self.curvatures_per_m
        headings = np.cumsum([0, *(lengths_m * curvatures)])
        starts = np.cumsum([0, *_chords(headings[:-1], lengths_m, curvatures)])
        index = np.searchsorted(self.ends_m[1:-1], stations_m, side="right")
        run_m = stations_m - self.ends_m[index]
        points = starts[index] + _chords(headings[index], run_m, curvatures[index])
        return np.c_[points.real, points.imag], headings[index] + run_m * curvatures[index]


def draw_plan(random: Generator, corridor_m: float) -> Plan:
    """`corridor_m` is the width between the barriers."""
    while True:
        plan = _close(_draw_stretches(random, corridor_m))
        if plan and LAP_M[0] < plan.ends_m[-1] < LAP_M[1] and _keeps_clear(plan, corridor_m + 6):
            return plan


def _chords(
    headings: Array, lengths_m: Array, curvatures: Array
) -> np.typing.NDArray[np.complex128]:
    turns = lengths_m * curvatures
    return np.asarray(lengths_m * np.sinc(turns / 2 / np.pi) * np.exp(1j * (headings + turns / 2)))


def _draw_stretches(random: Generator, corridor_m: float) -> list[Stretch]:
    """Corners that turn through one circle in all, with a straight before each and at the end."""
    others = ["hairpin", "chicane", "corner", "sweeper", "tightening", "opening", "kink"]
    weights = [0.08, 0.1, 0.26, 0.2, 0.12, 0.08, 0.16]
    while True:
        kinds = ["hairpin", "chicane", *random.choice(others, random.integers(5, 9), p=weights)]
        corners = [_draw_corner(random, kind, corridor_m) for kind in random.permutation(kinds)]
        turned = sum(length_m * curvature for arcs in corners for length_m, curvature in arcs)
        if abs(scale := 2 * np.pi / abs(turned) if turned else 0) > 0.92 and scale < 1.08:
            break
    stretches = []
    for arcs in corners:
        stretches.append(Stretch(random.choice([30, 80, 160, 300]) * random.uniform(0.7, 1.3), 0))
        stretches += [Stretch(length_m * scale, curvature) for length_m, curvature in arcs]
    return [*stretches, Stretch(GRID_STRAIGHT_M, 0)]


def _draw_corner(random: Generator, kind: str, corridor_m: float) -> list[Stretch]:
    side = random.choice([-1, 1])
    tightest_m = corridor_m / 2 + 4

    def arc(radii_m: tuple[float, float], degrees: tuple[float, float], way: int = 1) -> Stretch:
        radius_m = np.exp(random.uniform(*np.log(radii_m)))
        return Stretch(radius_m * np.radians(random.uniform(*degrees)), way * side / radius_m)

    match kind:
        case "hairpin":
            return [arc((tightest_m, 30), (135, 180))]
        case "chicane":
            first = arc((22, 50), (30, 60))
            return [first, arc((22, 50), (50, 100), -1), arc((25, 70), (25, 60))]
        case "corner":
            return [arc((22, 80), (55, 120))]
        case "sweeper":
            return [arc((80, 220), (35, 110))]
        case "kink":
            return [arc((60, 300), (12, 35))]
    spiral = [arc((70, 160), (25, 60)), arc((24, 55), (40, 90))]
    return spiral if kind == "tightening" else spiral[::-1]


def _close(stretches: list[Stretch]) -> Plan | None:
    """Changes the straights as little as will bring the end to the start."""
    plan = Plan(stretches)
    points, headings = plan.trace(plan.ends_m)
    straights = np.flatnonzero(plan.curvatures_per_m[:-1] == 0)
    lengths_m = np.diff(plan.ends_m)[straights]
    directions = np.array([np.cos(headings[straights]), np.sin(headings[straights])])
    shortest_m = np.where(straights == 0, 100, 15)
    system = np.vstack([1e4 * directions, np.diag(lengths_m**-0.5)])
    goal = np.r_[-1e4 * points[-1], np.zeros(len(straights))]
    change_m = lsq_linear(system, goal, (shortest_m - lengths_m, 450 - lengths_m), "bvls").x
    if np.hypot(*(points[-1] + directions @ change_m)) > 1e-3:
        return None
    closed = list(stretches)
    for index, length_m in zip(straights, lengths_m + change_m, strict=True):
        closed[index] = Stretch(length_m, 0)
    return Plan(closed)


def _keeps_clear(plan: Plan, gap_m: float) -> bool:
    lap_m = plan.ends_m[-1]
    stations_m = np.arange(0, lap_m, 4.0)
    pairs = KDTree(plan.trace(stations_m)[0]).query_pairs(gap_m, output_type="ndarray")
    apart_m = np.abs(np.diff(stations_m[pairs]))
    return bool(np.all(np.minimum(apart_m, lap_m - apart_m) < 1.6 * gap_m))
