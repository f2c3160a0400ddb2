"""Usage: forecast.py SITE FORECAST. For now, each well stays at its mean result."""

import sys
from pathlib import Path

import numpy as np
from nitratesite.forecasts import Forecast, write_forecast
from nitratesite.site import read_site

site = read_site(Path(sys.argv[1]))
median = np.zeros((len(site.programs), len(site.wells), len(site.forecast_years)))
for number, well in enumerate(site.well_names):
    results = [it.value.value for it in site.samples if (it.well, it.analyte) == (well, "nitrate")]
    median[:, number] = np.mean(results or [0])
write_forecast(Path(sys.argv[2]), site, Forecast(median / 2, median, median * 2))
