"""Builds the driver, and runs it as a user of its own."""

import os
import stat
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from racegame.program import DriverError, Program, run_program
from solvable.kit import ArtifactError, Check, Sandbox, Verifier, measure_slowdown, run_metered
from solvable.kit.sandbox import plain_entries

_SHOWN_BYTES = 2000


def build_driver(verifier: Verifier, sources: Path) -> tuple[Path, Check]:
    folder = verifier.sandbox.copy_in(sources, "driver")
    limit_s = verifier.parameters["build_s"] * measure_slowdown().wall
    with tempfile.TemporaryFile() as log:
        usage = run_metered(
            verifier.sandbox,
            ["make", "-C", folder, f"-j{verifier.cpus}"],
            cpu_limit_s=limit_s * verifier.cpus,
            wall_limit_s=limit_s,
            stdout=log,
            stderr=log,
        )
        if usage.status != 0:
            ending = "took too long" if usage.status is None else "failed"
            return folder, Check("build", False, detail=f"make {ending}\n{_tail(log)}")
    try:
        modes = dict(plain_entries(folder, verifier.sandbox.limits))
    except ArtifactError as refusal:
        return folder, Check("build", False, detail=f"after make, {refusal}")
    mode = modes.get(folder / "driver", 0)
    made = bool(stat.S_ISREG(mode) and mode & stat.S_IXUSR)
    return folder, Check("build", made, detail="" if made else "make left no executable `driver`")


@contextmanager
def run_driver(verifier: Verifier, built: Path, patience_s: float) -> Iterator[Program]:
    """From a fresh copy. A DriverError gains what the driver last printed."""
    sandbox = Sandbox(verifier.sandbox.limits)
    folder = sandbox.copy_in(built, "driver")
    memory = f"--as={verifier.parameters['memory_mb'] << 20}"
    # If memory runs out, the kernel kills a driver and not the game.
    limits = ["choom", "-n", "1000", "--", "prlimit", memory]
    command = sandbox.command(["env", "OMP_NUM_THREADS=1", *limits, "./driver"])
    user = str(folder.stat().st_uid)
    with tempfile.TemporaryFile() as log:
        try:
            with run_program(command, folder, patience_s, log) as program:
                yield program
        except DriverError as error:
            raise DriverError(f"{error}\n{_tail(log)}".strip()) from None
        finally:
            sandbox.end_processes()
            shared = [tempfile.gettempdir(), "/var/tmp", "/dev/shm"]
            subprocess.run(["find", *shared, "-uid", user, "-delete"], capture_output=True)


def _tail(log: IO[bytes]) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - _SHOWN_BYTES))
    return log.read(_SHOWN_BYTES).decode(errors="replace")
