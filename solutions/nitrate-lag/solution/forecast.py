"""Usage: forecast.py SITE FORECAST."""

import sys
from pathlib import Path

from nitratelag.forecasting import forecast_site
from nitratesite.forecasts import write_forecast
from nitratesite.site import read_site

site = read_site(Path(sys.argv[1]))
write_forecast(Path(sys.argv[2]), site, forecast_site(site))
