"""What a run keeps: every forecast for the plots, and the sites that failed checks name."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from nitratesite.forecasts import write_forecast

from nlverifier.submission import Run
from solvable.kit import Check


def save_runs(logs_dir: Path, runs: Sequence[Run], checks: Sequence[Check]) -> None:
    blamed = {check.input for check in checks if not check.passed}
    (logs_dir / "forecasts").mkdir()
    for run in runs:
        case, site = run.case, run.case.site
        if case.name in blamed:
            write_forecast(case.save(logs_dir / "failures") / "forecast.csv", site, run.forecast)
        np.savez_compressed(
            logs_dir / "forecasts" / f"{case.name}.npz",
            forecast=np.array(run.forecast, dtype=np.float32),
            truth=case.truth.astype(np.float32),
            errors_percent=run.measures["trajectory"],
            programs=site.programs,
            wells=site.well_names,
            years=site.forecast_years,
            limit_mg_l=site.outline.limit_mg_l,
        )
