"""How far an engine's solutions were from the truth on one drive."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from navscore.drive import Bools, Floats, Span, during
from navscore.episodes import SETTLING_S
from navscore.geodesy import offset_en_m, wrap_deg
from navscore.scenario import Scenario

METRICS = ("open-sky", "outage", "outage-drift", "heading", "multipath")


@dataclass(frozen=True)
class Errors:
    """At each of the truth's epochs."""

    position_en_m: Floats
    heading_deg: Floats

    @property
    def distance_m(self) -> Floats:
        return np.hypot(self.position_en_m[:, 0], self.position_en_m[:, 1])


def solution_errors(scenario: Scenario, solutions: NDArray[np.void]) -> Errors:
    return track_errors(
        scenario,
        scenario.drive.imu.time_s[scenario.stream.report],
        solutions["lat_e7"] * 1e-7,
        solutions["lon_e7"] * 1e-7,
        np.degrees(solutions["heading_rad"].astype(np.float64)),
    )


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
    truth, episodes, error_m = scenario.truth, scenario.episodes, errors.distance_m

    def worst_m(span: Span) -> float:
        return float(error_m[span.holds(truth.time_s)].max(initial=0.0))

    faults = (*episodes.outages, *episodes.multipath)
    disturbed = during((Span(f.start_s, f.end_s + SETTLING_S) for f in faults), truth.time_s)
    return {
        "open-sky": _rms(error_m[settled(scenario) & ~disturbed]),
        "outage": max(map(worst_m, episodes.outages)),
        "outage-drift": max(
            100.0 * worst_m(span) / float(truth.distance_m(span.start_s, span.end_s))
            for span in episodes.outages
        ),
        "heading": _rms(errors.heading_deg[settled(scenario) & truth.moving]),
        "multipath": max(map(worst_m, episodes.multipath)),
    }


def _rms(values: Floats) -> float:
    return float(np.sqrt(np.sum(values**2) / max(len(values), 1)))
