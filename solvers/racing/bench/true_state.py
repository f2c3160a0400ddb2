"""Races true_state.cpp, which gets the truth in place of what perception measures."""

from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation
from training.labels import AT_EACH_RANGE, AT_THE_CAR, RANGES_M, SPREAD, Labeller

from racegame.program import run_program
from racegame.race import Race, race_driver
from racegame.records import Array, Controls, Frame, Road
from racegame.torcs import Track

# The map trusts the nearest readings most, as it does the network's.
_ERRORS = (
    SPREAD * 0.02 * np.r_[[1] * len(AT_THE_CAR), np.tile(1 + RANGES_M / 50, len(AT_EACH_RANGE))]
)


def race_with_true_state(program: Path, track: Track, limit_s: float) -> Race:
    labeller: Labeller | None = None
    last: np.void | None = None

    def drive(_: Frame, state: np.void, road: Road) -> Controls:
        nonlocal labeller, last
        labeller = labeller or Labeller(road)
        view = labeller(state["station_m"], state["offset_m"], state["angle_rad"])
        motion = _motion(state if last is None else last, state)
        last = state
        return pilot.ask(motion.tobytes() + np.c_[view, _ERRORS].tobytes())

    with run_program([program], program.parent, patience_s=600) as pilot:
        return race_driver(track, drive, limit_s, camera=False)


def _motion(before: np.void, now: np.void) -> Array:
    """In the layout of game.h's Motion."""
    step = complex(now["x_m"] - before["x_m"], now["y_m"] - before["y_m"])
    step *= np.exp(-1j * before["yaw_rad"])
    poses = [
        Rotation.from_euler("ZYX", [it["yaw_rad"], it["pitch_rad"], it["roll_rad"]])
        for it in (before, now)
    ]
    roll_rad, dip_rad, turn_rad = (poses[0].inv() * poses[1]).as_rotvec()
    return np.array([step.real, 0.005, step.imag, 0.003, turn_rad, 0.0002, dip_rad, roll_rad])
