"""A site's measurements, and the covariance of their errors, in logarithms."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from scipy.special import log_ndtr

from nitratelag.model import Simulation
from nitratesite.forecasts import Array
from nitratesite.site import Site


class Errors(NamedTuple):
    """Standard deviations of the logarithm of the value plus `offset`.

    `season` is shared by the measurements of one place and year. `drift` is the model's own error
    at a place, which changes slowly.
    """

    offset: float
    own: float
    season: float = 0
    drift: float = 0


ERRORS = {
    "nitrate": Errors(1, 0.07, 0.055, 0.03),
    "chloride": Errors(2, 0.07, 0.04, 0.04),
    "tritium": Errors(2, 0.1, 0, 0.1),
    "sf6": Errors(1, 0.13, 0, 0.08),
    "pore nitrate": Errors(2, 0.17, 0.2),
    "water content": Errors(0, 0.16, 0.08),
}
_DRIFT_YEARS = 20
# Student's t with so few degrees of freedom all but ignores a slip.
_DEGREES_OF_FREEDOM = 5


class Series(NamedTuple):
    """The measurements of one kind at one well or field. `rows` are their places among all."""

    kind: str
    place: str
    rows: NDArray[np.int_]
    years: Array

    def covariance(self, inflation: Array) -> Array:
        errors = ERRORS[self.kind]
        own = np.diag(errors.own**2 * inflation[self.rows])
        season = errors.season**2 * np.equal.outer(self.years, self.years)
        covariance: Array = own + season + self.drift(self.years)
        return covariance

    def drift(self, years: Array) -> Array:
        """Its covariance in `years` with the measurements: Matérn's, of order 3/2."""
        apart = np.sqrt(3) * np.abs(np.subtract.outer(years, self.years)) / _DRIFT_YEARS
        covariance: Array = ERRORS[self.kind].drift ** 2 * (1 + apart) * np.exp(-apart)
        return covariance


class Evidence:
    def __init__(self, site: Site) -> None:
        self._site = site
        rows = [(it.analyte, it.well, it.date, *it.value) for it in site.samples]
        rows += [("pore nitrate", it.field, it.year, it.nitrate_mg_l, False) for it in site.cores]
        rows += [("water content", it.field, it.year, it.water_content, False) for it in site.cores]
        kinds, places, years, values, censored = map(np.array, zip(*rows, strict=True))
        self._offsets: Array = np.array([ERRORS[kind].offset for kind in kinds])
        self._own_sd: Array = np.array([ERRORS[kind].own for kind in kinds])
        self.logs, self._censored = np.log(values + self._offsets), censored
        groups = defaultdict(list)
        for row, key in enumerate(zip(kinds, places, strict=True)):
            groups[key].append(row)
        self.series = [Series(*key, np.array(it), years[it]) for key, it in groups.items()]

    def predicted(self, simulation: Simulation) -> Array:
        """By member and measurement."""
        site, leachate_mg_l = self._site, simulation.leachate_mg_l()
        at_wells = {
            "nitrate": simulation.nitrate_mg_l(leachate_mg_l),
            "chloride": simulation.chloride_mg_l(),
            "tritium": simulation.tritium_tu(),
            "sf6": simulation.sf6_pptv(),
        }
        wells = {name: number for number, name in enumerate(site.well_names)}
        samples = [
            at_wells[it.analyte][:, wells[it.well], it.date - site.years[0]] for it in site.samples
        ]
        cores = (simulation.core_nitrate_mg_l(leachate_mg_l), simulation.core_water_content())
        values: Array = np.column_stack([*samples, *cores]).clip(0)
        return np.log(values + self._offsets)

    def completed(self, predicted: Array) -> Array:
        """The logarithms, with each non-detect at its expected value below the limit."""
        room = (self.logs - predicted) / self._own_sd
        inverse_mills = np.exp(-(room**2) / 2 - log_ndtr(room)) / np.sqrt(2 * np.pi)
        below_limit: Array = predicted - self._own_sd * inverse_mills
        return np.where(self._censored, below_limit, self.logs)

    def whitener(self, inflation: Array) -> sparse.csr_array:
        """Turns residuals into independent ones with a variance of 1."""
        blocks = [
            linalg.solve_triangular(
                np.linalg.cholesky(series.covariance(inflation)),
                np.eye(len(series.rows)),
                lower=True,
            )
            for series in self.series
        ]
        order = np.argsort(np.concatenate([series.rows for series in self.series]))
        return sparse.block_diag([sparse.csr_array(it) for it in blocks], "csr")[:, order]

    def inflation(self, pull: Array, inflation: Array) -> Array:
        """The next factor on each own variance, by reweighting for Student's t.

        `pull` is the residuals over their covariance.
        """
        own_errors_sd = self._own_sd * inflation * pull
        return (_DEGREES_OF_FREEDOM + own_errors_sd**2) / _DEGREES_OF_FREEDOM
