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
from racegame.records import Controls, Frame, Road
from solvable.kit import Verifier, measure_slowdown
from solvable.kit.metered import container_cpu_s
from vrverifier.circuits import Circuit
from vrverifier.submission import run_driver

_FRAMES_BETWEEN_PICTURES = 150
_PICTURES = 4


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


def race_all(
    verifier: Verifier, built: Path, circuits: list[Circuit]
) -> tuple[list[Outcome], float]:
    """Also gives the CPU time for a frame, in seconds of the reference machine.

    That is all that the container used but for this process and TORCS, so a driver cannot hide
    work in another process. No race starts after a fault, or after a loss when failing fast.
    """
    settled = threading.Event()
    slowdown = measure_slowdown()

    def race_if_needed(circuit: Circuit) -> Outcome | None:
        if settled.is_set():
            return None
        outcome = race_one(verifier, built, circuit, verifier.parameters["wait_s"] * slowdown.wall)
        verifier.progress(f"{circuit.name}: {outcome.percent:.1f}% of the oracle's time")
        if outcome.fault or (verifier.fail_fast and outcome.percent > 100):
            settled.set()
        return outcome

    before_s = container_cpu_s() - time.process_time()
    with ThreadPoolExecutor(verifier.cpus) as pool:
        outcomes = [it for it in pool.map(race_if_needed, circuits) if it]
    races = [outcome.race for outcome in outcomes if outcome.race]
    used_s = container_cpu_s() - time.process_time() - before_s - sum(it.game_cpu_s for it in races)
    frames = sum(len(race.states) for race in races)
    return outcomes, used_s / slowdown.cpu / max(frames, 1)


def race_one(verifier: Verifier, built: Path, circuit: Circuit, patience_s: float) -> Outcome:
    pictures: dict[int, Frame] = {}
    frames = 0

    def take_turn(frame: Frame, _state: np.void, _road: Road) -> Controls:
        nonlocal frames
        if frames and frames % _FRAMES_BETWEEN_PICTURES == 0 and len(pictures) < _PICTURES:
            pictures[frames] = frame
        frames += 1
        return program.ask(frame.tobytes())

    # The wait is stated for generated circuits. A user's may be many times as long.
    patience_s *= max(1, circuit.oracle.time_s / 200)
    try:
        with run_driver(verifier, built, patience_s) as program:
            race = race_driver(circuit.track, take_turn, CUT_OFF * circuit.oracle.time_s)
    except DriverError as error:
        return Outcome(circuit, None, pictures, f"at frame {frames}, {error}")
    return Outcome(circuit, race, pictures)
