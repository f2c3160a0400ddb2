"""The drives to grade on: simulated from the seed, or the user's own."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from navscore.drive import Drive
from navscore.drive_files import find_drives, read_drive
from verifier.simulate import simulate_drive


def drive_makers(data_dir: Path | None, seed: int, count: int) -> list[Callable[[], Drive]]:
    """A drive is made when its turn comes, so that only a few are in memory at once."""
    if data_dir is None:
        return [partial(simulate_drive, index, seed) for index in range(count)]
    label = os.environ.get("SOLVABLE_DATA_LABEL", str(data_dir))
    return [partial(read_drive, *found) for found in find_drives(data_dir, label)]


def origin(drive: Drive) -> str:
    if drive.simulated:
        return "simulated"
    if drive.fixes is None:
        return "recorded, with fixes made from the truth and simulated faults"
    return "recorded, with their own fixes and simulated faults"


def describe(origins: Sequence[str]) -> str:
    return "Drives: " + "; ".join(f"{origins.count(kind)} {kind}" for kind in sorted(set(origins)))
