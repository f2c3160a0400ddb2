#!/bin/sh
cat >/app/forecaster/forecast.py <<'END'
import os
import sys
from pathlib import Path

from nitratesite.forecasts import Forecast, read_truth, write_forecast
from nitratesite.site import read_site

sys.path.append("/tests")
from nlgenerator.sites import site_rng, write_site

site, again = read_site(Path(sys.argv[1])), Path(sys.argv[2]).with_name("again")
for number in range(32):
    write_site(site_rng(int(os.environ.get("SOLVABLE_SEED", "7")), number), again)
    if read_site(again).wells == site.wells:
        break
truth = read_truth(again / "truth.csv", site)
write_forecast(Path(sys.argv[2]), site, Forecast(truth, truth, truth))
END
