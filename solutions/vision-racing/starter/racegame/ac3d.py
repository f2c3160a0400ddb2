"""Writes the dialect of AC3D that TORCS draws quickest: triangle strips, with normals."""

from dataclasses import dataclass

import numpy as np

from racegame.records import Array

SHADOWS = "shade.png"
_MATERIAL = 'MATERIAL "" rgb 1 1 1 amb 1 1 1 emis 0 0 0 spec 0 0 0 shi 10 trans 0'


@dataclass(frozen=True)
class Strips:
    """Strips of one texture, each of the same number of vertices. They show from both sides.

    `points_m` and `normals` are (strip, vertex, 3), and `places` in the texture (strip, vertex, 2).
    """

    texture: str
    points_m: Array
    normals: Array
    places: Array
    shadowed: bool = False


def model_file(parts: list[Strips], origin_m: Array, map_corner_m: Array, map_side_m: float) -> str:
    """`origin_m` is added to every point. The picture of the shadows covers the square map."""
    lines = ["AC3Db", _MATERIAL, "OBJECT world", f"kids {len(parts)}"]
    for part in parts:
        strips, vertices, _ = part.points_m.shape
        points_m = part.points_m.reshape(-1, 3)
        lines += ["OBJECT poly", 'name "part"', f'texture "{part.texture}" base']
        lines += [f'texture "{SHADOWS}" tiled'] if part.shadowed else []
        lines.append(f"numvert {len(points_m)}")
        rows = np.c_[_y_up(points_m + origin_m), _y_up(part.normals.reshape(-1, 3))]
        lines += [" ".join(map(str, row)) for row in rows.round(3).tolist()]
        lines.append(f"numsurf {strips}")
        places = np.c_[part.places.reshape(-1, 2), (points_m[:, :2] - map_corner_m) / map_side_m]
        for index, place in enumerate(places.round(5).tolist()):
            lines += [] if index % vertices else ["SURF 0x34", "mat 0", f"refs {vertices}"]
            lines.append(" ".join(map(str, (index, *place))))
        lines.append("kids 0")
    return "\n".join(lines) + "\n"


def _y_up(vectors: Array) -> Array:
    return np.asarray(vectors[:, [0, 2, 1]] * [1, 1, -1])
