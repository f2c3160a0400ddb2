"""The plot hook: for each drive, the track against the truth and the errors over time."""

import os
import sys
import textwrap
from collections.abc import Mapping
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Track = Mapping[str, Any]
ENGINE, TRUTH, FIXES = "#0072b2", "#222222", "#e69f00"
SHADES = {
    "canyons_s": ("canyon", "#f5e6a8"),
    "outages_s": ("outage", "#bbbbbb"),
    "multipath_s": ("multipath", "#f4b6a0"),
}
SENSOR_FAULT = "#9467bd"
# Twice the RMS radius holds at least 95% of a Gaussian, whatever its shape.
RADII_95 = 2.0
# Before it has a fix, an engine is anywhere on Earth.
WARM_UP_S = 5.0


def draw_map(axes: Axes, track: Track, shown: Any) -> None:
    truth_m, time_s = track["truth_en_m"], track["time_s"]
    for key, (_, colour) in SHADES.items():
        for start_s, end_s in track.get(key, ()):
            during = (time_s >= start_s) & (time_s <= end_s)
            axes.plot(*truth_m[during].T, color=colour, linewidth=9, solid_capstyle="butt")
    axes.plot(*track["fixes_en_m"].T, ".", color=FIXES, markersize=4, label="fixes")
    axes.plot(*truth_m.T, color=TRUTH, linewidth=2.2, label="truth")
    axes.plot(*truth_m[0], "o", color=TRUTH, label="start")
    # The road sets the view, however far an engine strays.
    engine_m = (truth_m + track["error_en_m"])[shown]
    half_m = 0.55 * np.ptp(truth_m, axis=0).max() + 30.0
    east_m, north_m = (truth_m.min(axis=0) + truth_m.max(axis=0)) / 2.0
    axes.plot(*engine_m.T, color="#56b4e9", linewidth=1, label="engine")
    axes.set(xlim=(east_m - half_m, east_m + half_m), ylim=(north_m - half_m, north_m + half_m))
    axes.set(xlabel="east (m)", ylabel="north (m)", aspect="equal")
    axes.locator_params(nbins=6)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, 1.08), ncols=4, frameon=False)


def draw_errors(axes: Axes, track: Track, errors: Any, label: str) -> None:
    for key, (name, colour) in SHADES.items():
        for index, (start_s, end_s) in enumerate(track.get(key, ())):
            axes.axvspan(start_s, end_s, color=colour, alpha=0.6, label=None if index else name)
    for start_s, end_s in track.get("sensor_faults_s", ()):
        axes.axvspan(start_s, end_s, ymax=0.04, color=SENSOR_FAULT, linewidth=2)
    axes.plot(track["time_s"], errors, color=ENGINE, linewidth=1.2)
    axes.set(xlim=track["time_s"][[0, -1]], ylabel=label)
    axes.grid(alpha=0.3)


def plot_drive(track_path: Path, out_dir: Path) -> None:
    track = dict(np.load(track_path))
    shown = track["time_s"] >= track["first_heading_s"] + WARM_UP_S
    figure = Figure(figsize=(12, 5.2))
    figure.suptitle(f"{track_path.stem} ({track['origin']})", parse_math=False)
    draw_map(figure.add_axes((0.07, 0.1, 0.33, 0.76)), track, shown)

    position = figure.add_axes((0.48, 0.5, 0.5, 0.36))
    error_m = np.where(shown, np.hypot(*track["error_en_m"].T), np.nan)
    draw_errors(position, track, error_m, "position error (m)")
    # The error sets the view, however wide the claim.
    position.set_ylim(0, 1.5 * np.nanmax(error_m, initial=1.0))
    if "variance_en_m2" in track:
        claim_m = RADII_95 * np.sqrt(np.abs(track["variance_en_m2"]).sum(axis=1))
        claim_m[~shown] = np.nan
        position.plot(
            track["time_s"], claim_m, ":", color=TRUTH, linewidth=1, label="claimed 2DRMS"
        )
        for (start_s, _), name in zip(
            track["sensor_faults_s"], track["sensor_faults"], strict=True
        ):
            label = position.text(start_s, 0.98, name, color=SENSOR_FAULT, fontsize=8, va="top")
            label.set(transform=position.get_xaxis_transform(), rotation=90)
    position.tick_params(labelbottom=False)
    position.legend(loc="upper center", bbox_to_anchor=(0.5, 1.17), ncols=4, frameon=False)
    if failure := str(track["failure"]):
        figure.text(0.5, 0.68, textwrap.fill(failure, 70), color="#b00020", parse_math=False)

    heading = figure.add_axes((0.48, 0.1, 0.5, 0.36))
    error_deg = np.where(shown, track["heading_error_deg"], np.nan)
    draw_errors(heading, track, error_deg, "heading error above 3 m/s (°)")
    heading.set_xlabel("time (s)")
    figure.savefig(out_dir / f"{track_path.stem}.png", dpi=100, pil_kwargs={"compress_level": 3})


def main(logs_dir: str = "/logs/verifier", out_dir: str = "/out") -> None:
    tracks = sorted(Path(logs_dir).glob("tracks/*.npz"))
    with ProcessPoolExecutor(min(4, len(os.sched_getaffinity(0)))) as pool:
        list(pool.map(plot_drive, tracks, repeat(Path(out_dir))))


if __name__ == "__main__":
    main(*sys.argv[1:])
