"""Builds what the camera sees: the road, verges, barriers, land and trees."""

from collections.abc import Iterator, Sequence
from itertools import groupby, product

import numpy as np
from numpy.random import Generator
from scipy.interpolate import RegularGridInterpolator
from scipy.ndimage import gaussian_filter
from scipy.spatial import KDTree

from racegame.ac3d import Strips
from racegame.circuit import KERB_M, Circuit
from racegame.records import Array
from racegame.textures import ROAD_REPEAT_M

# TORCS's own textures.
_GROUNDS = [
    *(f"tr-grass{number}.rgb" for number in ("", 2, 3, 4, 6, 7)),
    *("grassg1.rgb", "grassg2.rgb", "tr-sand.rgb", "tr-sand2.rgb", "tr-sand3.rgb"),
    *("tr-dirt.rgb", "tr-gravel.rgb", "tr-snow.rgb", "rock3.rgb"),
]
_BARRIERS = [
    *("tr-barrier.rgb", "tr-bar.rgb", "tr-wall.rgb", "tr-tirewall.rgb", "tr-bar-turn1.rgb"),
    *("rock2.rgb", "concrete.rgb", "concrete2.rgb", "torcsad1.rgb", "torcsad2.rgb"),
    *("building1.rgb", "forest1.rgb"),
]
_TREES = [f"tree{number}.rgb" for number in (*range(1, 6), *range(7, 21))]
# The renderer skips a whole part that is out of view, so parts are kept small.
_PART_M = 150
_CELL_M = 25
_TILE_CELLS = 8
_MARGIN_M = 150


def roadside(random: Generator, circuit: Circuit) -> Iterator[Strips]:
    """Everything between the barriers, and those."""
    half_m, pieces = circuit.width_m / 2, len(circuit.surfaces)
    roads = [f"road-{surface}.png" for surface in circuit.surfaces]
    yield from _ground(circuit, (half_m, -half_m), roads, ROAD_REPEAT_M, 1)
    grounds, barriers = random.choice(_GROUNDS, 2), random.choice(_BARRIERS, 3)
    kerbed = np.abs(circuit.curvatures_per_m) > 1 / random.choice([1, 60, 120, 400])
    for side in (1, -1):
        verges = _in_stretches(random, grounds, pieces)
        kerbs = list(np.where(kerbed, "kerb.png", verges))
        edges_m = side * np.array([half_m, half_m + KERB_M, circuit.barrier_m])
        yield from _ground(circuit, (edges_m[0], edges_m[1]), kerbs, 4, KERB_M / 4)
        yield from _ground(circuit, (edges_m[1], edges_m[2]), verges, 4, circuit.verge_m / 4)
        foot_m, height_m = circuit.beside(edges_m[2]), random.uniform(0.6, 1.3)
        inwards = (circuit.beside(0) - circuit.beside(side) + [0, 0, 1]) / np.sqrt(2)
        # It goes on below the verge, down to the land.
        rails_m = (foot_m + np.array([0, 0, height_m]), foot_m - [0, 0, 5 * height_m])
        for texture, nodes in _parts(circuit, _in_stretches(random, barriers, pieces)):
            along = circuit.stations_m[nodes] / 3
            places = (np.c_[along, np.ones_like(along)], np.c_[along, np.full_like(along, -5)])
            yield Strips(
                texture=texture,
                points_m=_zip(rails_m[0][nodes], rails_m[1][nodes]),
                normals=_zip(inwards[nodes], inwards[nodes]),
                places=_zip(*places),
            )


class Land:
    """Follows the circuit just below it, and rises into hills away from it."""

    def __init__(self, random: Generator, circuit: Circuit) -> None:
        self.corner_m = circuit.centres_m[:, :2].min(axis=0) - _MARGIN_M
        spans_m = circuit.centres_m[:, :2].max(axis=0) + _MARGIN_M - self.corner_m
        cells = np.ceil(spans_m / _CELL_M / _TILE_CELLS).astype(int) * _TILE_CELLS
        self.side_m = float(cells.max() * _CELL_M)
        axes_m = [self.corner_m[i] + _CELL_M * np.arange(cells[i] + 1) for i in range(2)]
        self._grid_m = np.stack(np.meshgrid(*axes_m, indexing="ij"), axis=-1)
        edges_m = np.vstack([circuit.beside(side * circuit.barrier_m) for side in (1, -1)])
        distances_m = np.linalg.norm(self._grid_m[:, :, None] - edges_m[:, :2], axis=-1)
        weights = (distances_m + 10) ** -4
        heights_m = weights @ edges_m[:, 2] / weights.sum(axis=-1)
        hills = gaussian_filter(random.standard_normal(heights_m.shape), 2)
        remoteness = np.clip((distances_m.min(axis=-1) - 30) / 80, 0, 1)
        heights_m += random.uniform(0, 9) * remoteness * (1 + hills / hills.std())
        ceilings_m = np.where(distances_m < 1.5 * _CELL_M, edges_m[:, 2] - 0.2, np.inf)
        self._heights_m = np.minimum(heights_m, ceilings_m.min(axis=-1))
        self.height_m = RegularGridInterpolator(axes_m, self._heights_m)
        self._texture = str(random.choice(_GROUNDS))

    def tiles(self) -> Iterator[Strips]:
        points_m = np.dstack([self._grid_m, self._heights_m])
        slopes = np.gradient(self._heights_m, _CELL_M)
        normals = _unit(np.dstack([-slopes[0], -slopes[1], np.ones_like(self._heights_m)]))
        for row, column in product(*(range(0, n - 1, _TILE_CELLS) for n in self._heights_m.shape)):
            tile = np.s_[row : row + _TILE_CELLS + 1, column : column + _TILE_CELLS + 1]
            corners_m = _zip(points_m[tile][:-1], points_m[tile][1:])
            facing = _zip(normals[tile][:-1], normals[tile][1:])
            yield Strips(self._texture, corners_m, facing, corners_m[..., :2] / 15)


def plant_trees(random: Generator, circuit: Circuit, land: Land) -> Array:
    """Rows of x, y and z, outside the barriers."""
    count = random.integers(60, 600)
    anchors_m = circuit.centres_m[random.integers(len(circuit.centres_m), size=count), :2]
    spots_m = anchors_m + np.clip(random.normal(0, 30, (count, 2)), -100, 100)
    clear = KDTree(circuit.centres_m[:, :2]).query(spots_m)[0] > circuit.barrier_m + 4
    return np.asarray(np.c_[spots_m[clear], land.height_m(spots_m[clear]) - 0.3])


def trees(random: Generator, roots_m: Array) -> Iterator[Strips]:
    """Each is two crossed pictures."""
    kinds = random.choice(_TREES, 3)
    _, groves = np.unique(roots_m[:, :2] // _PART_M, axis=0, return_inverse=True)
    places = np.array([[0.0, 0], [1, 0], [0, 1], [1, 1]])
    for grove in range(groves.max() + 1):
        grove_m = roots_m[groves == grove]
        sizes_m = random.uniform(5, 12, len(grove_m)).repeat(2)
        angles = np.add.outer(random.uniform(0, np.pi, len(grove_m)), [0, np.pi / 2]).ravel()
        across = 0.8 * np.c_[np.cos(angles), np.sin(angles), np.zeros_like(angles)]
        shape = (places[:, :1] - 0.5) * across[:, None] + places[:, 1:] * [0, 0, 1]
        points_m = grove_m.repeat(2, axis=0)[:, None] + sizes_m[:, None, None] * shape
        normals = np.broadcast_to([0.0, 0, 1], points_m.shape)
        yield Strips(random.choice(kinds), points_m, normals, np.tile(places, (len(angles), 1, 1)))


def _ground(
    circuit: Circuit,
    offsets_m: tuple[float, float],
    textures: Sequence[str],
    repeat_m: float,
    repeats_across: float,
) -> Iterator[Strips]:
    first_m, second_m = map(circuit.beside, offsets_m)
    forward = np.gradient(circuit.centres_m, circuit.stations_m, axis=0)
    normals = _unit(np.cross(forward, circuit.beside(1) - circuit.centres_m))
    for texture, nodes in _parts(circuit, textures):
        along = circuit.stations_m[nodes] / repeat_m
        places = [np.c_[np.full_like(along, across), along] for across in (0, repeats_across)]
        points_m = _zip(first_m[nodes], second_m[nodes])
        yield Strips(texture, points_m, _zip(normals[nodes], normals[nodes]), _zip(*places), True)


def _parts(circuit: Circuit, textures: Sequence[str]) -> Iterator[tuple[str, slice]]:
    """Runs of pieces that have one texture, and their nodes."""
    first = 0
    for (texture, _), run in groupby(zip(textures, circuit.stations_m // _PART_M, strict=False)):
        last = first + len(list(run))
        yield texture, slice(first, last + 1)
        first = last


def _in_stretches(random: Generator, textures: np.typing.ArrayLike, pieces: int) -> list[str]:
    stretch = np.cumsum(random.random(pieces) < 0.015)
    return list(random.choice(textures, stretch[-1] + 1)[stretch])


def _zip(first: Array, second: Array) -> Array:
    """The strips between two lines of vertices, or between two stacks of such lines."""
    return np.stack([first, second], axis=-2).reshape(-1, 2 * first.shape[-2], first.shape[-1])


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
