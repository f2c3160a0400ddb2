"""What the network should see in a frame. src/road_view.h has the same layout."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from racegame.records import Array, Road
from training.racing_line import line_curvatures_per_m

# Along the centre line, from abreast of the car.
RANGES_M = np.array(
    [0, 4, 8, 12, 16, 20, 25, 30, 35, 40, 46, 52, 59, 66, 74, 82, 91, 100, 110, 122, 135, 150.0]
)
# In a tight bend only one edge may show, and the road beside the car never does. So the gap to
# each edge is given by itself, both from the car and from a spot this far ahead of it.
PROBE_M = 9.0
# For each quantity: its usual value, its usual spread, and its sign in a mirror.
GAPS = dict.fromkeys(("left", "right", "probe left", "probe right"), (6, 3, 1))
AT_THE_CAR = {**GAPS, "width": (12, 2, 1)}
AT_EACH_RANGE = {
    "heading": (0, 0.3, -1),
    "curvature": (0, 0.015, -1),
    "grade": (0, 0.04, 1),
    "sag": (0, 0.001, 1),
    "bank": (0, 0.04, -1),
    "friction": (1.15, 0.12, 1),
    "sharpness": (0.01, 0.01, 1),
}
NAMES = np.array([*AT_THE_CAR, *np.repeat(list(AT_EACH_RANGE), len(RANGES_M))])
USUAL, SPREAD, MIRROR = np.array([(AT_THE_CAR | AT_EACH_RANGE)[name] for name in NAMES]).T
MIRROR_ORDER = np.r_[1, 0, 3, 2, 4 : len(NAMES)]


class Labeller:
    """`heading` is relative to the car. `sag` is vertical curvature, negative on a crest.

    `sharpness` is the size of the racing line's curvature, which sets the speed there.
    """

    def __init__(self, road: Road) -> None:
        self._road = road
        points, step_m = road.points, road.length_m / len(road.points)
        turns = np.diff(np.unwrap(np.r_[points["heading_rad"], points["heading_rad"][0]]))
        self._curvature = gaussian_filter1d(turns / step_m, 2, mode="wrap")
        coarse_m = np.linspace(0, road.length_m, len(points) // 3, endpoint=False)
        centre_per_m = road.along(self._curvature, coarse_m)
        line_per_m = line_curvatures_per_m(centre_per_m, coarse_m[1], points["width_m"][0] / 2 - 1)
        self._sharpness = np.interp(points["station_m"], coarse_m, np.abs(line_per_m))
        self._lap_turn = turns.sum()
        steady_turn = self._lap_turn * points["station_m"] / road.length_m
        self._heading_wave = np.unwrap(points["heading_rad"]) - steady_turn
        self._grade = gaussian_filter1d(points["z_m"], 3, order=1, mode="wrap") / step_m
        self._sag = gaussian_filter1d(self._grade, 3, order=1, mode="wrap") / step_m

    def __call__(self, station_m: float, offset_m: float, angle_rad: float) -> Array:
        """A road looks the same both ways, so it is taken to run the way that the car faces."""
        road, way = self._road, 1 if np.cos(angle_rad) >= 0 else -1
        stations_m = station_m + way * RANGES_M
        headings = road.along(self._heading_wave, stations_m)
        headings += self._lap_turn * stations_m / road.length_m
        headings -= headings[0] + np.arctan(np.tan(angle_rad))
        width_m = road.points["width_m"][0]
        labels: Array = np.r_[
            edge_gaps_m(way * offset_m, width_m, headings),
            width_m,
            headings,
            way * road.along(self._curvature, stations_m),
            way * road.along(self._grade, stations_m),
            road.along(self._sag, stations_m),
            way * road.along(road.points["bank_rad"], stations_m),
            road.along(road.points["friction"], stations_m),
            road.along(self._sharpness, stations_m),
        ]
        return labels


def edge_gaps_m(offset_m: float, width_m: float, headings_rad: Array) -> Array:
    """To the left and the right edge, from the car and from the probe. Negative beyond an edge."""
    step_m = 0.25
    ways = np.exp(1j * np.interp(np.arange(step_m / 2, 30, step_m), RANGES_M, headings_rad))
    centres_m = step_m * (np.cumsum(ways) - ways / 2) - 1j * offset_m * np.exp(1j * headings_rad[0])
    nearest = np.abs(PROBE_M - centres_m).argmin()
    probe_m = ((PROBE_M - centres_m[nearest]) / ways[nearest]).imag
    return np.add(width_m / 2, [-offset_m, offset_m, -probe_m, probe_m], dtype=np.float64)
