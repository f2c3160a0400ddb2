"""The tracks of `DATA=`: folders as TORCS keeps them."""

import math
import sys
from pathlib import Path

from racegame.race import race_oracle
from racegame.torcs import GameError, Track, run_torcs
from solvable.kit.data import DataError, data_files, data_label, run_data_check
from vrverifier.circuits import Circuit

MAX_TRACKS = 24
MAX_DESCRIPTION_BYTES = 2 << 20
MAX_LAP_M = 8000
_MAX_GAP_M = 5


def read_user_tracks(folder: Path) -> list[Circuit]:
    """`folder` is a track's, or holds such folders."""
    label = data_label(folder)
    inner = sorted(it for it in folder.iterdir() if it.is_dir() and it.name[0] not in "._")
    folders = [folder] if data_files(folder, ".xml") or not inner else inner
    if len(folders) > MAX_TRACKS:
        raise DataError(f"{label}: has {len(folders)} tracks; give at most {MAX_TRACKS}")
    circuits, problems = [], []
    for track_dir in folders:
        try:
            track = Track(_find_description(track_dir))
            name = track.name if track_dir == folder else track_dir.name
            circuits.append(_try_out(f"your-{name}", track))
        except DataError as error:
            problems.append(f"{label}{str(track_dir).removeprefix(str(folder))}: {error}")
    if problems:
        raise DataError("\n".join(problems))
    return circuits


def _find_description(folder: Path) -> Path:
    files = data_files(folder, ".xml")
    tracks = [it for it in files if b"Main Track" in _head(it)]
    if len(tracks) != 1:
        raise DataError(
            f"has {len(tracks)} XML files with a section 'Main Track'; give each track a folder"
            " with one such file, in UTF-8, and its 3D model and textures"
        )
    if tracks[0].stat().st_size > MAX_DESCRIPTION_BYTES:
        raise DataError(f"{tracks[0].name} is over {MAX_DESCRIPTION_BYTES >> 20} MB")
    return tracks[0]


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_DESCRIPTION_BYTES)


def _try_out(name: str, track: Track) -> Circuit:
    file = track.description.name
    try:
        with run_torcs(track, "watch", camera=False) as game:
            road = game.road
        if road.length_m > MAX_LAP_M:
            raise DataError(f"a lap is {road.length_m:.0f} m; the most is {MAX_LAP_M} m")
        first, last = road.points[[0, -1]]
        if (gap_m := math.hypot(*(first[x] - last[x] for x in ("x_m", "y_m")))) > _MAX_GAP_M:
            raise DataError(f"{file} ends {gap_m:.0f} m from its start; close the circuit")
        oracle = race_oracle(track)
    except GameError as error:
        raise DataError(f"check that TORCS 1.3.7 can race on {file}. {error}") from None
    if math.isinf(oracle.time_s):
        raise DataError("neither of TORCS's drivers finishes, so there is no time to beat")
    try:
        with run_torcs(track, "look", camera=True) as game:
            game.look(0, 0, 0)
    except GameError as error:
        raise DataError(
            f"put the 3D model that {file} names beside it; `trackgen -a` makes one. {error}"
        ) from None
    return Circuit(name, track, oracle, generated=False)


if __name__ == "__main__":
    sys.exit(run_data_check(read_user_tracks))
