"""Forecasts nitrate in a site's wells under each of its programs."""

import argparse
import sys
from pathlib import Path

from nitratelag.evidence import Evidence
from nitratelag.forecasting import future_part, nitrate_by_year
from nitratelag.model import Model
from nitratelag.posterior import fit
from nitratelag.summary import summary_lines
from nitratesite.forecasts import write_forecast
from nitratesite.site import read_site
from nitratesite.tables import InputError


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="nitrate-lag", description=__doc__)
    parser.add_argument("site", type=Path, help="the folder of the site's CSV files")
    parser.add_argument("forecast", type=Path, help="the CSV file to write")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="also draw fits and forecasts")
    arguments = parser.parse_args(argv)
    try:
        _run(arguments.site, arguments.forecast, arguments.plots)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except OSError as error:
        print(f"cannot write {error.filename}: {error.strerror}; name another", file=sys.stderr)
        return 2
    return 0


def _run(folder: Path, forecast_file: Path, plots: Path | None) -> None:
    site = read_site(folder)
    if forecast_file.resolve() in {path.resolve() for path in site.files}:
        raise InputError(f"{forecast_file}: is one of the site's records; name another file")
    model, evidence = Model(site), Evidence(site)
    posterior = fit(model, evidence)
    nitrate = nitrate_by_year(model, evidence, posterior)
    forecast_file.parent.mkdir(parents=True, exist_ok=True)
    write_forecast(forecast_file, site, future_part(site, nitrate))
    print(*summary_lines(model, evidence, posterior, future_part(site, nitrate)), sep="\n")
    if plots:
        from nitratelag.plots import draw_plots  # Matplotlib is slow to import.

        draw_plots(plots, model, posterior, nitrate)
