"""The yardstick: a textbook Kalman filter in float64, from which every accuracy gate is set.

It shares no code with the reference. It is told what an engine has to find out: its first heading,
the added mounting, the direction of travel, the wheels' delay, how noisy the IMU and a canyon are,
and when each fault begins and ends. Biases, scales and its position it has to estimate.
"""

import numpy as np

from navscore.metrics import Errors, accuracy
from navscore.scenario import Scenario
from verifier.yardstick.briefing import brief
from verifier.yardstick.filter import navigate


def yardstick_errors(scenario: Scenario) -> Errors:
    briefing, truth = brief(scenario), scenario.truth
    track = navigate(briefing)
    track[:, 2] = np.unwrap(track[:, 2])
    at_epochs = np.column_stack([np.interp(truth.time_s, briefing.time_s, c) for c in track.T])
    heading_deg = np.degrees(at_epochs[:, 2]) - truth.heading_deg
    return Errors(
        at_epochs[:, :2] - briefing.true_path_m,
        (heading_deg + 180.0) % 360.0 - 180.0,
        at_epochs[:, 3:],
    )


def yardstick_figures(scenario: Scenario) -> dict[str, float]:
    return accuracy(scenario, yardstick_errors(scenario))
