"""What a run leaves in the logs: every drive's figures, and its track for the plot hook."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from navscore.drive import Span
from navscore.geodesy import offset_en_m
from navscore.runs import DriveRun
from navscore.scenario import Scenario
from verifier.inputs import origin


def save_figures(logs_dir: Path, runs: Sequence[DriveRun]) -> None:
    rows = [
        {"drive": run.name, "failure": run.failure}
        | {name: value if math.isfinite(value) else None for name, value in run.figures.items()}
        for run in runs
    ]
    (logs_dir / "drives.json").write_text(json.dumps(rows, indent=1) + "\n")


def save_track(logs_dir: Path, scenario: Scenario, run: DriveRun) -> None:
    truth, fixes = scenario.truth, scenario.fixes
    start = (truth.lat_deg[:1], truth.lon_deg[:1])

    def times(spans: Sequence[Span]) -> list[list[float]]:
        return [[span.start_s, span.end_s] for span in spans]

    unknown = np.full((len(truth.time_s), 2), np.nan)
    covariance_m2 = run.errors.covariance_m2 if run.errors else None
    (logs_dir / "tracks").mkdir(exist_ok=True)
    np.savez_compressed(
        logs_dir / "tracks" / f"{run.name}.npz",
        origin=origin(scenario.drive),
        failure=run.failure or "",
        time_s=truth.time_s,
        truth_en_m=offset_en_m(truth.lat_deg, truth.lon_deg, *start),
        fixes_en_m=offset_en_m(fixes.lat_deg, fixes.lon_deg, *start),
        error_en_m=run.errors.position_en_m if run.errors else unknown,
        heading_error_deg=np.where(
            truth.moving, run.errors.heading_deg if run.errors else np.nan, np.nan
        ),
        first_heading_s=truth.first_heading_s,
        outages_s=times(scenario.episodes.outages),
        multipath_s=times(scenario.episodes.multipath),
        canyons_s=times(scenario.episodes.canyons),
        sensor_faults_s=times(scenario.episodes.sensor_faults),
        sensor_faults=[type(fault).__name__ for fault in scenario.episodes.sensor_faults],
        variance_en_m2=unknown if covariance_m2 is None else covariance_m2[:, :2],
    )
