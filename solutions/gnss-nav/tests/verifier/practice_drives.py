"""Writes the starter's drives, one of each kind: python -m verifier.practice_drives DIR."""

import gzip
import io
import json
import sys
from pathlib import Path

import numpy as np

from navscore.__main__ import YARDSTICK_FILE
from navscore.drive import Drive, Floats
from navscore.drive_files import COLUMNS, read_drive
from navscore.metrics import COMPARED
from navscore.scenario import make_scenario
from verifier.simulate import simulate_drive
from verifier.simulate.routes import ROUTES
from verifier.yardstick import yardstick_figures

# A verifier's seed is never negative, so these are never graded.
PRACTICE_SEED = -1
SEEDS_WITH_YARDSTICK = range(1, 41)


def write_drive(drive: Drive, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)

    def write(stem: str, decimals: list[int], columns: list[Floats]) -> None:
        text = io.StringIO()
        formats = [f"%.{count}f" for count in decimals]
        header = ",".join(COLUMNS[stem])
        np.savetxt(text, np.column_stack(columns), formats, ",", header=header, comments="")
        content = text.getvalue().replace("nan", "").encode()
        (folder / f"{stem}.csv.gz").write_bytes(gzip.compress(content, mtime=0))

    write("imu", [3, 3, 3, 3, 4, 4, 4], list(vars(drive.imu).values()))
    write("wheel", [3, 3], list(vars(drive.wheel).values()))
    write("truth", [2, 8, 8, 2, 3], list(vars(drive.truth).values()))
    if fixes := drive.fixes:
        east_mps, north_mps = fixes.velocity_en_mps.T
        motion = [np.hypot(east_mps, north_mps), np.degrees(np.arctan2(east_mps, north_mps))]
        position = [fixes.time_s, fixes.lat_deg, fixes.lon_deg, fixes.alt_m]
        write("gnss", [2, 8, 8, 2, 3, 2, 1], [*position, *motion, fixes.h_acc_m])
    notes = {
        "simulated": drive.simulated,
        "tunnels": [[span.start_s, span.end_s] for span in drive.tunnels],
        "ramped_multipath": drive.ramped_multipath,
    }
    (folder / "drive.json").write_text(json.dumps(notes) + "\n")


def write_yardstick(folder: Path) -> None:
    """The yardstick itself would give much of a solution away, so an attempt gets its figures."""
    drive, rows = read_drive(folder, folder.name), []
    for seed in SEEDS_WITH_YARDSTICK:
        figures = yardstick_figures(make_scenario(drive, seed))
        rows.append(
            f'"{seed}": ' + json.dumps({name: round(figures[name], 4) for name in COMPARED})
        )
    (folder / YARDSTICK_FILE).write_text("{\n" + ",\n".join(rows) + "\n}\n")


def practice_drives() -> list[Drive]:
    return [simulate_drive(index, PRACTICE_SEED) for index in range(len(ROUTES))]


if __name__ == "__main__":
    for practice_drive in practice_drives():
        write_drive(practice_drive, Path(sys.argv[1]) / practice_drive.name)
        write_yardstick(Path(sys.argv[1]) / practice_drive.name)
