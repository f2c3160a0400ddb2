"""Reads drive folders, and refuses what would give a misleading grade."""

import difflib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from navscore.drive import Drive, DriveError, Fixes, Imu, Poses, Span, Wheel
from navscore.plausibility import (
    MAX_SPEED_MPS,
    check_against_truth,
    check_continuous,
    check_same_clock,
)
from navscore.table import Column, Table, read_table, read_text

MAX_DRIVES = 200
MAX_DURATION_S = 1800.0
NOTE_FLAGS = ("simulated", "ramped_multipath")

_TIME = Column(-1e10, 1e10, "seconds")
_ACCEL = Column(-160, 160, "m/s²")
_GYRO = Column(-10, 10, "rad/s")
_ANGLE = Column(-360, 360, "degrees", required=False)
_POSITION = {
    "t": _TIME,
    "lat": Column(-85, 85, "degrees"),
    "lon": Column(-180, 360, "degrees"),
    "alt": Column(-1000, 10_000, "metres", required=False),
}
COLUMNS: Mapping[str, Mapping[str, Column]] = {
    "imu": {"t": _TIME}
    | dict.fromkeys(("ax", "ay", "az"), _ACCEL)
    | dict.fromkeys(("gx", "gy", "gz"), _GYRO),
    "wheel": {"t": _TIME, "speed": Column(-MAX_SPEED_MPS, MAX_SPEED_MPS, "m/s")},
    "truth": _POSITION | {"heading": _ANGLE},
    "gnss": _POSITION
    | {
        "speed": Column(0, MAX_SPEED_MPS, "m/s", required=False),
        "course": _ANGLE,
        "h_acc": Column(0, 1e7, "metres", required=False),
    },
}
RATES_HZ = {"imu": (5, 200), "wheel": (1, 100), "truth": (0.5, 200), "gnss": (0.5, 100)}


def find_drives(folder: Path, label: str) -> list[tuple[Path, str]]:
    """Each drive folder with the name to call it by. `folder` may itself be one drive."""
    if not folder.is_dir():
        raise DriveError(f"{label}: not a folder; give a folder with one subfolder per drive")
    if any(_data_files(folder, stem) for stem in COLUMNS):
        return [(folder, label.rstrip("/"))]
    found = [
        (path, f"{label.rstrip('/')}/{path.name}")
        for path in sorted(folder.iterdir())
        if path.is_dir() and not path.name.startswith((".", "__"))
    ]
    if not found:
        raise DriveError(
            f"{label}: no drives; each is a subfolder with imu.csv, wheel.csv and truth.csv"
        )
    if len(found) > MAX_DRIVES:
        raise DriveError(f"{label}: {len(found)} drives; grade at most {MAX_DRIVES} at a time")
    return found


def read_drive(folder: Path, label: str) -> Drive:
    imu, wheel, truth = (_read(folder, label, stem) for stem in ("imu", "wheel", "truth"))
    gnss = _read(folder, label, "gnss") if _data_files(folder, "gnss") else None
    for table in filter(None, (wheel, truth, gnss)):
        check_same_clock(table, imu)
    check_continuous(truth)
    notes = _read_notes(folder / "drive.json", f"{label}/drive.json")
    drive = Drive(
        label=label,
        imu=Imu(
            imu["t"],
            np.column_stack([imu["ax"], imu["ay"], imu["az"]]),
            np.column_stack([imu["gx"], imu["gy"], imu["gz"]]),
        ),
        wheel=Wheel(wheel["t"], wheel["speed"]),
        truth=Poses(truth["t"], truth["lat"], truth["lon"], truth["alt"], truth["heading"]),
        fixes=_fixes(gnss) if gnss else None,
        simulated=notes.get("simulated") is True,
        tunnels=_tunnels(notes.get("tunnels", []), f"{label}/drive.json"),
        ramped_multipath=notes.get("ramped_multipath") is True,
    )
    check_against_truth(drive, imu, wheel, truth)
    return drive


def _data_files(folder: Path, stem: str) -> list[Path]:
    names = (f"{stem}.csv", f"{stem}.csv.gz")
    return sorted(path for path in folder.iterdir() if path.name.lower() in names)


def _read(folder: Path, label: str, stem: str) -> Table:
    paths = _data_files(folder, stem)
    if not paths:
        raise DriveError(f"{label}/{stem}.csv: missing; add it, with {','.join(COLUMNS[stem])}")
    if len(paths) > 1:
        raise DriveError(f"{label}: has both {paths[0].name} and {paths[1].name}; remove one")
    table = read_table(paths[0], f"{label}/{paths[0].name}", COLUMNS[stem])
    time_s = table["t"]
    rate_hz = 1.0 / np.median(np.diff(time_s))
    low_hz, high_hz = RATES_HZ[stem]
    if not 0.75 * low_hz <= rate_hz <= 1.3 * high_hz:
        raise table.error(
            1,
            f"samples come at {rate_hz:.3g} Hz, outside {low_hz:g} to {high_hz:g} Hz; "
            "t should be in seconds",
        )
    for index in np.flatnonzero(time_s - time_s[0] > MAX_DURATION_S):
        raise table.error(index, f"the drive is longer than {MAX_DURATION_S:g} s; split it")
    return table


def _fixes(gnss: Table) -> Fixes:
    course_rad = np.radians(gnss["course"])
    direction = np.column_stack([np.sin(course_rad), np.cos(course_rad)])
    velocity_mps = gnss["speed"][:, None] * direction
    return Fixes(gnss["t"], gnss["lat"], gnss["lon"], gnss["alt"], velocity_mps, gnss["h_acc"])


def _read_notes(path: Path, label: str) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        notes = json.loads(read_text(path, label))
    except json.JSONDecodeError as error:
        raise DriveError(f"{label}, row {error.lineno}: {error.msg}; fix or remove it") from None
    except (RecursionError, ValueError):
        raise DriveError(f"{label}: nested too deeply or too long a number; simplify it") from None
    if not isinstance(notes, dict):
        raise DriveError(f"{label}, row 1: should hold one object, {{...}}; fix or remove it")
    for key, value in notes.items():
        # Any other key is provenance, and is left alone.
        meant = difflib.get_close_matches(key.lower(), (*NOTE_FLAGS, "tunnels"), cutoff=0.9)
        if meant and meant[0] != key:
            raise DriveError(f"{label}: unknown key {key!r}; did you mean {meant[0]!r}?")
        if key in NOTE_FLAGS and not isinstance(value, bool):
            raise DriveError(f"{label}: {key} should be true or false, with no quotes")
    return notes


def _tunnels(listed: Any, label: str) -> tuple[Span, ...]:
    try:
        spans = tuple(Span(float(start_s), float(end_s)) for start_s, end_s in listed)
    except (TypeError, ValueError, OverflowError):
        spans = None
    if spans is None or not all(span.start_s < span.end_s for span in spans):
        raise DriveError(f"{label}: tunnels should list start and end times, like [[80, 125]]")
    return spans
