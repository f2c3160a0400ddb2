"""How far an engine's solutions were from the truth on one drive, and whether it knew."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from navscore.drive import Bools, Floats, Span, during
from navscore.episodes import SETTLING_S
from navscore.geodesy import offset_en_m, wrap_deg
from navscore.scenario import Scenario
from navscore.sensor_faults import ImuGap, Knock
from navscore.stretches import stretches

METRICS = (
    *("open-sky", "outage", "outage-drift", "heading", "multipath"),
    *("canyon", "tunnel", "sensor-fault", "hard-heading", "confidently-wrong"),
)
"""Each has a tolerance, and is 0 on a drive with nothing for it to judge."""
COVERAGE = ("outside-95", "inside-50", "inside-5")
ERROR_RATIO = "error-ratio"
# Not `open-sky` or `multipath`: there the receiver's drift gives every sound engine the same error.
COMPARED = ("outage", "heading", "canyon", "tunnel", "sensor-fault", "hard-heading")
HARD_STRETCHES = ("canyon", "tunnel", "sensor-fault")
# The squared Mahalanobis distances that hold 95%, 50% and 5% of a Gaussian in two dimensions.
REGION_95, REGION_50, REGION_5 = -2.0 * np.log([0.05, 0.5, 0.95])
CONFIDENTLY_WRONG_SIGMAS = 5.0
CONFIDENTLY_WRONG_M = 5.0
# No engine can know its heading at the very end of a knock, or of a gap in the IMU.
AFTER_JOLT_S = 2.0


@dataclass(frozen=True)
class Errors:
    """At each of the truth's epochs."""

    position_en_m: Floats
    heading_deg: Floats
    covariance_m2: Floats | None = None
    """As reported. Columns: east, north, east-north."""

    @property
    def distance_m(self) -> Floats:
        return np.hypot(self.position_en_m[:, 0], self.position_en_m[:, 1])

    @property
    def misfit(self) -> Floats:
        """The squared Mahalanobis distance of the truth. Infinite without a sound covariance."""
        misfit = np.full(len(self.heading_deg), np.inf)
        if self.covariance_m2 is None:
            return misfit
        (x, y), (east, north, both) = self.position_en_m.T, self.covariance_m2.T
        determinant = east * north - both**2
        form = north * x * x - 2.0 * both * x * y + east * y * y
        np.divide(form, determinant, out=misfit, where=(east > 0.0) & (determinant > 0.0))
        return misfit


def solution_errors(scenario: Scenario, solutions: NDArray[np.void]) -> Errors:
    time_s = scenario.drive.imu.time_s[scenario.stream.report]
    errors = track_errors(
        scenario,
        time_s,
        solutions["lat_e7"] * 1e-7,
        solutions["lon_e7"] * 1e-7,
        np.degrees(solutions["heading_rad"].astype(np.float64)),
    )
    covariance_m2 = [
        np.interp(scenario.truth.time_s, time_s, solutions[f"cov_{axes}_m2"])
        for axes in ("east", "north", "east_north")
    ]
    return replace(errors, covariance_m2=np.column_stack(covariance_m2))


def track_errors(
    scenario: Scenario, time_s: Floats, lat_deg: Floats, lon_deg: Floats, heading_deg: Floats
) -> Errors:
    truth = scenario.truth

    def at_epochs(angle_deg: Floats) -> Floats:
        unwrapped_deg = np.unwrap(wrap_deg(angle_deg), period=360.0)
        return np.asarray(np.interp(truth.time_s, time_s, unwrapped_deg))

    return Errors(
        offset_en_m(at_epochs(lat_deg), at_epochs(lon_deg), truth.lat_deg, truth.lon_deg),
        wrap_deg(at_epochs(heading_deg) - truth.heading_deg),
    )


def settled(scenario: Scenario) -> Bools:
    return scenario.truth.time_s > scenario.truth.first_heading_s + SETTLING_S


def accuracy(scenario: Scenario, errors: Errors) -> dict[str, float]:
    """Each metric, in the unit of its gate."""
    truth, graded, error_m = scenario.truth, settled(scenario), errors.distance_m
    found = stretches(scenario.episodes)

    def of(*metrics: str, settling: bool = False) -> list[Span]:
        return [s.with_settling if settling else s for s in found if s.metric in metrics]

    def worst_m(spans: list[Span]) -> float:
        return float(error_m[during(spans, truth.time_s)].max(initial=0.0))

    def worst_percent(spans: list[Span]) -> float:
        shares = (worst_m([s]) / float(truth.distance_m(s.start_s, s.end_s)) for s in spans)
        return 100.0 * max(shares, default=0.0)

    disturbed = during((stretch.with_settling for stretch in found), truth.time_s)
    hard = during(of(*HARD_STRETCHES, settling=True), truth.time_s)
    jolts = (f for f in scenario.episodes.sensor_faults if isinstance(f, Knock | ImuGap))
    headed = graded & truth.moving
    headed &= ~during((Span(f.start_s, f.end_s + AFTER_JOLT_S) for f in jolts), truth.time_s)
    wrong = (errors.misfit > CONFIDENTLY_WRONG_SIGMAS**2) & (error_m > CONFIDENTLY_WRONG_M)
    return {
        "open-sky": rms(error_m[graded & ~disturbed]),
        "outage": worst_m(of("outage")),
        "outage-drift": worst_percent(of("outage")),
        "heading": rms(errors.heading_deg[headed & ~hard]),
        "multipath": worst_m(of("multipath")),
        "canyon": rms(error_m[graded & during(of("canyon"), truth.time_s)]),
        "tunnel": worst_percent(of("tunnel")),
        "sensor-fault": worst_m(of("sensor-fault", settling=True)),
        "hard-heading": rms(errors.heading_deg[headed & hard]),
        "confidently-wrong": _longest_s(truth.time_s, graded & wrong),
    }


def coverage(scenario: Scenario, errors: Errors) -> dict[str, float]:
    """The percentages of graded epochs with the truth outside or inside each region."""
    misfit = errors.misfit[settled(scenario)]
    return {
        "outside-95": 100.0 * float(np.mean(misfit > REGION_95)),
        "inside-50": 100.0 * float(np.mean(misfit < REGION_50)),
        # A vast claim in hard times can hide in the mean above, behind a tight one in easy times.
        "inside-5": 100.0 * float(np.mean(misfit < REGION_5)),
    }


def canyon_fixes_rms_m(scenario: Scenario) -> float:
    """The error of the raw fixes where the `canyon` metric judges the engine."""
    truth, time_s = scenario.truth, scenario.fixes.time_s
    judged = during((s for s in stretches(scenario.episodes) if s.metric == "canyon"), time_s)
    judged &= time_s >= truth.time_s[np.argmax(settled(scenario))]
    return rms(np.hypot(*truth.errors_en_m(scenario.fixes)[judged].T))


def error_ratio(figures: Mapping[str, float], yardstick: Mapping[str, float]) -> float:
    """An engine's errors on one drive over the yardstick's on the same."""
    return geometric_mean([figures[name] / yardstick[name] for name in COMPARED if yardstick[name]])


def geometric_mean(values: Sequence[float]) -> float:
    if np.inf in values:
        return np.inf
    return float(np.prod(np.power(values, 1.0 / max(len(values), 1))))


def rms(values: Floats) -> float:
    return float(np.sqrt(np.sum(values**2) / max(len(values), 1)))


def _longest_s(time_s: Floats, holds: Bools) -> float:
    edges = np.flatnonzero(np.diff(holds, prepend=False, append=False))
    return float((time_s[edges[1::2] - 1] - time_s[edges[::2]]).max(initial=0.0))
