"""Writes the starter's drives, one of each kind: python -m verifier.practice_drives DIR."""

import gzip
import io
import json
import sys
from pathlib import Path

import numpy as np

from navscore.drive import Drive, Floats
from navscore.drive_files import COLUMNS
from verifier.simulate import simulate_drive
from verifier.simulate.routes import ROUTES

# A verifier's seed is never negative, so these are never graded.
PRACTICE_SEED = -1


def write_drive(drive: Drive, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)

    def write(stem: str, decimals: list[int], columns: list[Floats]) -> None:
        text = io.StringIO()
        formats = [f"%.{count}f" for count in decimals]
        header = ",".join(COLUMNS[stem])
        np.savetxt(text, np.column_stack(columns), formats, ",", header=header, comments="")
        (folder / f"{stem}.csv.gz").write_bytes(gzip.compress(text.getvalue().encode(), mtime=0))

    write("imu", [2, 3, 3, 3, 4, 4, 4], list(vars(drive.imu).values()))
    write("wheel", [3, 3], list(vars(drive.wheel).values()))
    write("truth", [2, 8, 8, 2, 3], list(vars(drive.truth).values()))
    notes = {
        "simulated": drive.simulated,
        "tunnels": [[span.start_s, span.end_s] for span in drive.tunnels],
        "ramped_multipath": drive.ramped_multipath,
    }
    (folder / "drive.json").write_text(json.dumps(notes) + "\n")


def practice_drives() -> list[Drive]:
    return [simulate_drive(index, PRACTICE_SEED) for index in range(len(ROUTES))]


if __name__ == "__main__":
    for practice_drive in practice_drives():
        write_drive(practice_drive, Path(sys.argv[1]) / practice_drive.name)
