"""What the drivers' benchmarks share: a command's time and memory, and a trivial task."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from solvable.engine.detect import find_engine
from solvable.engine.images import ImageBuilder
from solvable.errors import InfrastructureError
from solvable.support.progress import Progress
from solvable.task.sources import write_file

SOLVABLE = str(Path(sys.executable).with_name("solvable"))


@dataclass(frozen=True)
class Measured:
    wall_s: float
    resident_mb: list[float]  # Of the process and its children, twice a second.
    peak_mb: float


def measure(folder: Path, *argv: object, env: dict[str, str] | None = None) -> Measured:
    started, resident_mb = time.perf_counter(), list[float]()
    words, log = list(map(str, argv)), folder / "output.log"
    with (
        log.open("w") as file,
        subprocess.Popen(words, cwd=folder, stdout=file, stderr=file, env=env) as child,
    ):
        while (ended := os.wait4(child.pid, os.WNOHANG))[0] == 0:
            if time.perf_counter() - started > (len(resident_mb) + 1) / 2:
                resident_mb.append(_resident_mb(child.pid))
            time.sleep(0.002 if not resident_mb else 0.02)
    if ended[1] != 0:
        raise InfrastructureError(f"{argv[0]} failed:\n{log.read_text()[-2000:]}")
    return Measured(time.perf_counter() - started, resident_mb, ended[2].ru_maxrss / 1024)


def _resident_mb(pid: int) -> float:
    try:
        pids = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
        pages = sum(int(Path(f"/proc/{each}/statm").read_text().split()[1]) for each in pids)
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGESIZE") / 2**20


def tenth(samples: Sequence[float], index: int) -> float:
    """The median of one tenth of them, counting from 0."""
    size = len(samples) // 10
    return statistics.median(samples[index * size :][:size])


def base_image(folder: Path) -> str:
    builder = ImageBuilder(find_engine("docker"), folder / "base.log", Progress())
    return builder.obtain("python:3.12-slim-bookworm")


def trivial_task(folder: Path) -> Path:
    files = {
        "task.toml": "[environment]\ncpus = 1\nmemory_mb = 256\n",
        "instruction.md": "Make /done.\n",
        "environment/Dockerfile": f"FROM {base_image(folder)}\n",
        "solution/solve.sh": "#!/bin/sh\ntouch /done\n",
        "tests/test.sh": "#!/bin/sh\n[ -e /done ] && echo 1 >/logs/verifier/reward.txt\n",
    }
    for name, text in files.items():
        write_file(folder / "trivial", name, text.encode(), runs=name.endswith(".sh"))
    return folder / "trivial"
