"""Usage: python practise.py [SITE...]. Measures the forecaster as the verifier does."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

APP = Path(__file__).resolve().parent
sys.path.insert(0, str(APP / "library"))

from nitratesite.forecasts import Array, read_forecast, read_truth  # noqa: E402
from nitratesite.measures import measure_site, summarise  # noqa: E402
from nitratesite.site import read_site  # noqa: E402
from nitratesite.tables import InputError  # noqa: E402


def measure(folder: Path) -> dict[str, Array]:
    site, start_s = read_site(folder), sum(os.times()[2:4])
    env = os.environ | {"PYTHONPATH": str(APP / "library"), "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        answer = Path(scratch, "forecast.csv")
        command = [sys.executable, "forecast.py", str(folder.resolve()), str(answer)]
        if subprocess.run(command, cwd=APP / "forecaster", env=env).returncode:
            raise InputError(f"{folder}: forecast.py failed")
        forecast = read_forecast(answer, site)
    truth = read_truth(folder / "truth.csv", site)
    measures = measure_site(forecast, truth, site.outline.limit_mg_l)
    figures = ", ".join(f"{name} {values.mean():.1f}" for name, values in measures.items())
    print(f"{folder.name}: {figures}, CPU {sum(os.times()[2:4]) - start_s:.0f} s", flush=True)
    return measures


def main(folders: list[Path]) -> None:
    gates = json.loads((APP / "gates.json").read_text(encoding="utf-8"))["gates"]
    measures = [measure(folder) for folder in folders]
    for name, value in summarise(measures, read_site(folders[0]).programs).items():
        print(f"{name:15} {value:6.2f} {gates[name]['unit']}, limit {gates[name]['limit']}")


if __name__ == "__main__":
    try:
        main([Path(it) for it in sys.argv[1:]] or sorted(APP.glob("practice/site-*")))
    except InputError as error:
        sys.exit(str(error))
