"""Makes a TORCS track from a seed."""

from pathlib import Path

import numpy as np
from numpy.random import Generator
from PIL import Image

from racegame import scenery, textures
from racegame.ac3d import SHADOWS, model_file
from racegame.circuit import FRICTIONS, KERB_M, Circuit, draw_circuit
from racegame.parameters import Section, parameter_file
from racegame.race import Race, race_oracle
from racegame.records import Array
from racegame.torcs import Track, run_torcs


def make_track(folder: Path, seed: int, *, visible: bool = True) -> tuple[Track, Race]:
    """A track that the oracle finishes without damage, and the oracle's race.

    One that is not `visible` is the same track, but cannot be raced with the camera on.
    """
    random = np.random.default_rng(seed)
    while True:
        circuit = draw_circuit(random)
        track, haze, sun = _describe(folder, random, circuit)
        oracle = race_oracle(track)
        if oracle.damage == 0 and np.isfinite(oracle.time_s):
            break
    if visible:
        _model(track, random, circuit, haze, sun)
    return track, oracle


def make_unraced_track(folder: Path, seed: int) -> Track:
    """The first circuit of that seed, whatever the oracle makes of it. It is quicker to make."""
    random = np.random.default_rng(seed)
    circuit = draw_circuit(random)
    track, haze, sun = _describe(folder, random, circuit)
    _model(track, random, circuit, haze, sun)
    return track


def _describe(folder: Path, random: Generator, circuit: Circuit) -> tuple[Track, Array, Array]:
    """Writes the XML file, which is all that the physics needs. Gives the haze and the sun too."""
    dusk = random.random() ** 2
    tint = np.array([1, 1 - 0.22 * dusk, 1 - 0.45 * dusk])
    haze = random.uniform(0.55, 0.9) * tint * [0.95, 0.98, 1]
    bearing, elevation = random.uniform(0, 2 * np.pi), np.radians(65 - 45 * dusk)
    sun = np.array([np.cos(bearing), np.sin(bearing), np.tan(elevation)])
    colours = {
        "background": np.minimum(haze / 0.8, 1),
        "ambient": random.uniform(0.1, 0.4) * np.array([0.9, 0.95, 1]),
        "diffuse": random.uniform(0.3, 0.8) * tint,
    }
    graphic: Section = {
        "3d description": f"{folder.name}.acc",
        "background image": "sky.png",
        "background type": 4,
        **{f"light position {axis}": 1e4 * it for axis, it in zip("xyz", sun, strict=True)},
        **{f"{n} color {'RGB'[i]}": colour[i] for n, colour in colours.items() for i in range(3)},
    }
    sections: Section = {
        "Header": {"name": folder.name, "category": "road", "version": 4},
        "Surfaces": _surfaces(),
        "Graphic": graphic,
        "Main Track": _main_track(circuit),
    }
    folder.mkdir(parents=True, exist_ok=True)
    track = Track(folder / f"{folder.name}.xml")
    track.description.write_text(parameter_file(track.name, sections))
    return track, haze, sun


def _surfaces() -> Section:
    return {
        **{name: {"friction": it, "rolling resistance": 0.001} for name, it in FRICTIONS.items()},
        "kerb": {"friction": 0.85, "rolling resistance": 0.005},
        "verge": {"friction": 0.55, "rolling resistance": 0.04},
        "barrier": {"friction": 0.3, "dammage": 10, "rebound": 0.3},
    }


def _main_track(circuit: Circuit) -> Section:
    names = list(FRICTIONS)
    segments: dict[str, Section] = {}
    for piece, length_m in enumerate(np.diff(circuit.stations_m)):
        shape: Section = {"type": "str", "lg": length_m}
        if curvature := circuit.curvatures_per_m[piece]:
            arc: Section = {"radius": 1 / abs(curvature), "arc": length_m * abs(curvature)}
            shape = {"type": "lft" if curvature > 0 else "rgt", **arc}
        segments[f"piece {piece}"] = {
            **shape,
            "profil": "linear",
            "surface": names[circuit.surfaces[piece]],
            "z start": circuit.centres_m[piece, 2],
            "z end": circuit.centres_m[piece + 1, 2],
            "banking start": circuit.banks_rad[piece],
            "banking end": circuit.banks_rad[piece + 1],
        }
    edges: dict[str, Section] = {
        "Border": {"width": KERB_M, "surface": "kerb", "style": "plan"},
        "Side": {"width": circuit.verge_m, "surface": "verge", "banking type": "tangent"},
        "Barrier": {"style": "fence", "height": 1, "surface": "barrier"},
    }
    sides = {f"{side} {name}": edge for side in ("Left", "Right") for name, edge in edges.items()}
    return {"width": circuit.width_m, **sides, "Track Segments": segments}


def _model(track: Track, random: Generator, circuit: Circuit, haze: Array, sun: Array) -> None:
    land = scenery.Land(random, circuit)
    roots_m = scenery.plant_trees(random, circuit, land)
    parts = [*scenery.roadside(random, circuit), *land.tiles(), *scenery.trees(random, roots_m)]
    # TORCS moves a track so that all its coordinates are positive.
    with run_torcs(track, "watch", camera=False) as game:
        start = game.road.points[0]
    origin_m = np.array([start["x_m"], start["y_m"], start["z_m"]]) - circuit.centres_m[0]
    model = model_file(parts, origin_m, land.corner_m, land.side_m)
    (track.folder / f"{track.name}.acc").write_text(model)

    shaded_m = np.vstack([roots_m[:, :2] - height_m * sun[:2] / sun[2] for height_m in (4, 7)])
    markings = textures.paint_markings(random, circuit.width_m)
    pictures = {
        "sky.png": textures.paint_sky(random, haze),
        "kerb.png": textures.paint_kerb(random),
        SHADOWS: textures.paint_shadows(
            random, (shaded_m - land.corner_m) / land.side_m, 3 / land.side_m
        ),
    }
    for surface in np.unique(circuit.surfaces):
        road = textures.paint_road(random, list(FRICTIONS)[surface], circuit.width_m, markings)
        pictures[f"road-{surface}.png"] = road
    for name, picture in pictures.items():
        pixels = (255 * np.clip(picture, 0, 1)).astype(np.uint8)
        Image.fromarray(pixels).convert("RGBA").save(track.folder / name, compress_level=1)
