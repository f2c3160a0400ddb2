"""Usage: fit_soil.py TRIALS. Fits the reference's soil model to the starter's field trials.

It prints the coefficients as nitratelag/soil.json holds them.
"""

import csv
import json
import sys
from pathlib import Path

import numpy as np
from nitratelag import soil
from nitratelag.land_use import LandUse
from nitratesite.forecasts import Array
from nitratesite.site import CROPS, SOILS
from scipy.optimize import least_squares
from scipy.special import logit

# Rough values from which the fit starts, and near which it stays where the trials are silent.
_POSITIVE: dict[str, list[float]] = {
    "evaporation": [1],
    "woodland_evaporation": [1.2],
    "turc_shape": [2, 2, 2],
    "ceiling_kg_ha": [250, 250, 400, 100],
    "recovery": [0.7],
    "sharpness": [2.5],
    "held_mm": [100, 200, 300],
    "layers": [5],
}
_SHARES = {
    "yield_rise": [0.5],
    "after_harvest": [0.25],
    "caught": [0.3, 0.2, 0.6, 0.7],
    "cover_caught": [0.4, 0.4, 0.4, 0.4],
    "harvested": [0.7, 0.7, 0.6, 0.2],
    "fertilizer_kept": [0.9],
    "manure_mineral": [0.4],
    "manure_organic": [0.4],
    "gas": [0.1, 0.15, 0.2],
    "untilled_decay": [0.5],
    "labile_decay": [0.4],
    "humified": [0.4],
    "humus_decay": [0.04],
    "old": [0.2],
}
START = {name: np.log(values) for name, values in _POSITIVE.items()}
START |= {name: logit(np.array(values)) for name, values in _SHARES.items()}
_START_SD, _ERROR_SD, _OFFSET = 0.5, 0.1, 2


class Station:
    def __init__(self, rows: list[dict[str, str]]) -> None:
        plots = len({row["plot"] for row in rows})

        def column(name: str) -> Array:
            return np.array([row[name] for row in rows]).reshape(plots, -1).T

        def numbers(name: str) -> Array:
            return np.where(column(name) == "", "nan", column(name)).astype(float)

        crop = (column("crop")[..., None] == CROPS).astype(float)
        rates = (numbers("fertilizer_kg_ha"), numbers("manure_kg_ha"))
        self._use = LandUse(crop, *rates, (column("cover_crop") == "yes").astype(float))
        self._soils = np.full(plots, SOILS.index(rows[0]["soil"]))
        self._years, *self._weather = (numbers(it)[:, 0] for it in ("year", "rain_mm", "pet_mm"))
        self._measured = np.stack([numbers("drainage_mm"), numbers("leached_kg_ha")])

    def log_errors(self, fitted: soil.Coefficients) -> Array:
        wooded = self._use.crop[0, :, CROPS.index("woodland")]
        drainage = soil.drainage_mm(fitted, self._weather[0], self._weather[1], self._soils, wooded)
        leached = soil.leached_kg_ha(fitted, self._use, self._years, self._soils, drainage)
        ratios = (np.concatenate([drainage, leached]) + _OFFSET) / (self._measured + _OFFSET)
        return np.log(ratios[~np.isnan(ratios)])


def read_stations(path: Path) -> list[Station]:
    rows = list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    names = sorted({row["station"] for row in rows})
    return [Station([row for row in rows if row["station"] == name]) for name in names]


def calibrate(stations: list[Station]) -> dict[str, Array]:
    """Each station also gets regional unknowns of its own."""
    ends = np.cumsum([len(values) for values in START.values()])

    def centre(normals: Array) -> dict[str, Array]:
        parts = zip(START.items(), np.split(normals, ends)[:-1], strict=True)
        return {name: values + _START_SD * part for (name, values), part in parts}

    def residuals(normals: Array) -> Array:
        regions = zip(stations, normals[ends[-1] :].reshape(len(stations), 1, -1), strict=True)
        errors = [it.log_errors(soil.shifted(centre(normals), own)) for it, own in regions]
        return np.concatenate([normals, np.concatenate(errors) / _ERROR_SD])

    start = np.zeros(ends[-1] + len(stations) * len(soil.REGIONAL_SPREAD))
    solution = least_squares(residuals, start, ftol=1e-4)
    error_sd = _ERROR_SD * solution.fun[len(start) :].std()
    print(f"The trials are fitted to {error_sd:.1%}", file=sys.stderr)
    return centre(solution.x)


if __name__ == "__main__":
    coefficients = calibrate(read_stations(Path(sys.argv[1])))
    lines = (f'  "{name}": {json.dumps(it.round(3).tolist())}' for name, it in coefficients.items())
    print("{\n" + ",\n".join(lines) + "\n}")
