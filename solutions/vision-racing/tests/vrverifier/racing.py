"""Races the driver on each circuit, several at a time, and meters its CPU time."""

import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from racegame.program import DriverError
from racegame.race import CUT_OFF, Race, race_driver
from racegame.records import FRAME_S, Controls, Frame, Road
from solvable.kit import Verifier, measure_slowdown
from solvable.kit.metered import container_cpu_s
from vrverifier.circuits import Circuit
from vrverifier.submission import run_driver

_FRAMES_BETWEEN_PICTURES = 150
_PICTURES = 4
# Ten times what TORCS takes to draw a generated circuit.
_MOST_GAME_FRAME_S = 0.05


@dataclass(frozen=True)
class Outcome:
    """`fault` says how the driver broke the protocol, and then there is no race."""

    circuit: Circuit
    race: Race | None
    pictures: dict[int, Frame]
    fault: str = ""

    @property
    def percent(self) -> float:
        """Of the oracle's time."""
        return 100 * self.race.time_s / self.circuit.oracle.time_s if self.race else math.inf

    @property
    def lost(self) -> bool:
        return self.race is None or self.race.time_s > self.circuit.oracle.time_s


class OverBudgetError(Exception):
    """The drivers have used more CPU time than the longest races could allow."""


class CpuMeter:
    """All that the container uses but for this process and TORCS, so no work can be hidden."""

    def __init__(self, slowdown: float, budget_s: float) -> None:
        self._slowdown, self._budget_s = slowdown, budget_s
        self._excused_s = [container_cpu_s() - time.process_time()]

    def excuse(self, race: Race) -> None:
        self._excused_s.append(race.game_cpu_s)

    def used_s(self) -> float:
        """On the reference machine. A game counts until its race is excused."""
        return (container_cpu_s() - time.process_time() - sum(self._excused_s)) / self._slowdown

    def check(self) -> None:
        if self.used_s() > self._budget_s:
            raise OverBudgetError


def race_all(
    verifier: Verifier, built: Path, circuits: list[Circuit]
) -> tuple[list[Outcome], float]:
    """Also gives the CPU time for a frame, in seconds of the reference machine.

    No race starts after a fault, or after a loss when failing fast. Raises OverBudgetError, so
    that a driver which takes every core cannot hold the verifier up until it times out.
    """
    settled = threading.Event()
    slowdown = measure_slowdown()
    most_frames = [CUT_OFF * circuit.oracle.time_s / FRAME_S for circuit in circuits]
    running_games_s = verifier.cpus * max(most_frames) * _MOST_GAME_FRAME_S
    meter = CpuMeter(
        slowdown.cpu, verifier.gates["frame-cpu"].limit * sum(most_frames) + running_games_s
    )

    def race_if_needed(circuit: Circuit) -> Outcome | None:
        if settled.is_set():
            return None
        outcome = race_one(
            verifier, built, circuit, verifier.parameters["wait_s"] * slowdown.wall, meter
        )
        verifier.progress(f"{circuit.name}: {outcome.percent:.1f}% of the oracle's time")
        if outcome.fault or (verifier.fail_fast and outcome.lost):
            settled.set()
        return outcome

    with ThreadPoolExecutor(verifier.cpus) as pool:
        outcomes = [it for it in pool.map(race_if_needed, circuits) if it]
    frames = sum(len(outcome.race.states) for outcome in outcomes if outcome.race)
    return outcomes, meter.used_s() / max(frames, 1)


def race_one(
    verifier: Verifier, built: Path, circuit: Circuit, patience_s: float, meter: CpuMeter
) -> Outcome:
    pictures: dict[int, Frame] = {}
    frames = 0

    def take_turn(frame: Frame, _state: np.void, _road: Road) -> Controls:
        nonlocal frames
        if frames and frames % _FRAMES_BETWEEN_PICTURES == 0 and len(pictures) < _PICTURES:
            pictures[frames] = frame
        if frames % 20 == 0:
            meter.check()
        frames += 1
        return program.ask(frame.tobytes())

    # The wait is stated for generated circuits. A user's may be many times as long.
    patience_s *= max(1, circuit.oracle.time_s / 200)
    try:
        with run_driver(verifier, built, patience_s) as program:
            race = race_driver(circuit.track, take_turn, CUT_OFF * circuit.oracle.time_s)
    except DriverError as error:
        return Outcome(circuit, None, pictures, f"at frame {frames}, {error}")
    meter.excuse(race)
    return Outcome(circuit, race, pictures)
