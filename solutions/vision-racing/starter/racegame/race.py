"""One race: of a driver from outside, or of the oracle."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from racegame.records import FRAME_S, Controls, Frame, Records, Road
from racegame.torcs import ROBOTS, Game, Track, run_torcs

# A race that has taken this many times the oracle's is not worth finishing.
CUT_OFF = 1.25
# Gets the frame, the true state and the road. The frame is empty with the camera off.
Driver = Callable[[Frame, np.void, Road], Controls]
_NO_FRAME = np.zeros((0, 0, 3), np.uint8)


@dataclass(frozen=True)
class Race:
    """`states` has a row for each frame. A row's controls are those of the 50 ms before it."""

    road: Road
    states: Records
    game_cpu_s: float

    @property
    def time_s(self) -> float:
        """With TORCS's penalty for cutting corners. Infinite if the car did not finish."""
        last = self.states[-1]
        return float(last["time_s"] + last["penalty_s"]) if last["finished"] else math.inf

    @property
    def damage(self) -> float:
        return float(self.states[-1]["damage"])


def race_driver(track: Track, driver: Driver, limit_s: float, *, camera: bool = True) -> Race:
    """The race is cut short after `limit_s`, or once the car has gone no further for 20 s."""
    with run_torcs(track, "drive", camera=camera) as game:
        states = _follow(
            game,
            lambda state: game.control(
                driver(game.frame() if camera else _NO_FRAME, state, game.road)
            ),
            limit_s,
        )
    return Race(game.road, states, game.cpu_s)


def race_robot(track: Track, robot: str, watch: Callable[[Frame], None] | None = None) -> Race:
    with run_torcs(track, "watch", camera=watch is not None, robot=robot) as game:
        states = _follow(game, lambda _: watch(game.frame()) if watch else None, math.inf)
    return Race(game.road, states, game.cpu_s)


def race_oracle(track: Track) -> Race:
    """The faster race of TORCS's two drivers."""
    return min((race_robot(track, robot) for robot in ROBOTS), key=lambda race: race.time_s)


def _follow(game: Game, take_turn: Callable[[np.void], None], limit_s: float) -> Records:
    states = []
    furthest_m, stalled_frames = -math.inf, 0
    while True:
        states.append(state := game.state())
        stalled_frames += 1
        if state["raced_m"] > furthest_m + 1:
            furthest_m, stalled_frames = state["raced_m"], 0
        over = state["finished"] or state["retired"]
        if over or state["time_s"] > limit_s or stalled_frames * FRAME_S > 20:
            return np.array(states)
        take_turn(state)
