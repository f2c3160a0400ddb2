"""Build the reference as the verifier does, and time it."""

import subprocess
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from chharness.build import build_command
from chharness.local import LocalRun, run_locally
from chharness.oracle import HARNESS, build_oracle
from chharness.question import Question
from solvable.kit.cpus import usable_cpus

SOURCES = Path(__file__).resolve().parents[4] / "solvers/cahn_hilliard/src"
REPEATS = 3


@dataclass(frozen=True)
class Reference:
    folder: Path
    caps: Mapping[str, int]

    def build(self) -> None:
        jobs = usable_cpus()
        subprocess.run(build_command(HARNESS, SOURCES, self.folder, jobs), check=True)
        build_oracle(self.folder)

    @property
    def oracle(self) -> Path:
        return self.folder / "oracle"

    def run(self, question: Question, tolerance: float, threads: int = 1) -> LocalRun:
        """The quickest of a few runs of the whole process, its search for a grid included."""
        arguments = ["--tolerance", str(tolerance), "--threads", str(threads)]
        runs = [
            run_locally([self.folder / "solver"], self.oracle, question, self.caps, arguments)
            for _ in range(REPEATS)
        ]
        return min(runs, key=lambda run: run.cpu_s if threads == 1 else run.wall_s)
