"""Builds the reference and races it, outside the verifier."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from racegame.program import race_program
from racegame.race import CUT_OFF
from vrverifier.circuits import Circuit

SOLVER_DIR = Path(__file__).resolve().parents[3] / "solvers/racing"


@dataclass(frozen=True)
class Result:
    name: str
    percent: float
    damage: float
    frames: int
    driver_cpu_s: float

    def __str__(self) -> str:
        return f"{self.name}: {self.percent:.1f}% of the oracle's time, damage {self.damage:.0f}"


def build(folder: Path, *programs: str, flags: str = "") -> None:
    make = ["make", "--silent", f"-j{os.cpu_count()}", "-f", str(SOLVER_DIR / "Makefile")]
    subprocess.run([*make, *programs, f"EXTRA={flags}"], cwd=folder, check=True)
    shutil.copy(SOLVER_DIR / "weights.bin", folder)


def race_reference(built: Path, circuit: Circuit) -> Result:
    """Run one at a time in a process, which the CPU time is counted for."""
    oracle_s = circuit.oracle.time_s
    race, cpu_s = race_program(built, circuit.track, CUT_OFF * oracle_s)
    return Result(circuit.name, 100 * race.time_s / oracle_s, race.damage, len(race.states), cpu_s)
