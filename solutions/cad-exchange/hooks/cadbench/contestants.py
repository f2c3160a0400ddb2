"""The programs that are compared, each in a process that is started again if it crashes."""

import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cadharness
import cadverifier
from cadharness.worker import WorkerLostError
from cadverifier.isolated import Clock, IsolatedWorker, start_probe
from cadverifier.performance import others_cpu_s

_HERE = Path(__file__).parent
_SOURCES = {
    "cadharness": Path(cadharness.__file__).parent,
    "cadverifier": Path(cadverifier.__file__).parent,
    "cadbench": _HERE,
}


@dataclass(frozen=True, order=True)
class Time:
    cpu_s: float
    wall_s: float

    def __add__(self, other: "Time") -> "Time":
        return Time(self.cpu_s + other.cpu_s, self.wall_s + other.wall_s)

    def __str__(self) -> str:
        return f"{self.cpu_s:.2f} ({self.wall_s:.2f})"


class Contestant:
    def __init__(self, name: str, start: Callable[[], IsolatedWorker]) -> None:
        self.name, self._start = name, start
        self.worker = self._started()

    def timed(self, operation: str, **arguments: Any) -> Time:
        if operation == "load":  # Freeing the last assembly is no part of loading this one.
            self.call("forget")
        start_s, started = others_cpu_s(), time.perf_counter()
        self.call(operation, **arguments)
        return Time(others_cpu_s() - start_s, time.perf_counter() - started)

    def call(self, operation: str, **arguments: Any) -> Any:
        try:
            return self.worker.call(operation, **arguments)
        except WorkerLostError:
            self.worker = self._started()
            raise

    def _started(self) -> IsolatedWorker:
        worker = self._start()
        worker.call("")
        return worker


def patient() -> Clock:
    return Clock(call_limit_s=900, total_limit_s=float("inf"))


def reference() -> Contestant:
    folder = Path(tempfile.mkdtemp())
    shutil.copytree("/opt/cadquery/cadquery", folder / "cadquery")
    solve = ["sh", str(_HERE.parents[1] / "solution/solve.sh")]
    subprocess.run(solve, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return Contestant("reference", lambda: start_probe(folder / "cadquery", patient()))


def peer() -> Contestant:
    python = "/opt/peer/bin/python"
    return Contestant("2.8.0", lambda: IsolatedWorker("cadbench.peer", _SOURCES, patient(), python))


def bare() -> Contestant:
    return Contestant("bare", lambda: IsolatedWorker("cadbench.bare", _SOURCES, patient()))
