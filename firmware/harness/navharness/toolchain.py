"""Runs compilers within limits of time, memory and output."""

import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from . import process

CROSS_GCC = "arm-none-eabi-gcc"
CROSS_NM = "arm-none-eabi-nm"
HOST_GCC = "gcc"

MESSAGE_BYTES = 4000
MAX_FILE_BYTES = 32 << 20
_MAX_MEMORY_BYTES = 1 << 30


@dataclass(frozen=True)
class Toolchain:
    """Commands in one folder that share a time limit and fail with one type of error."""

    folder: Path
    wrap: process.Wrap
    error: type[Exception]
    deadline: float
    """On the clock of time.monotonic()."""

    def run(self, argv: Sequence[str], max_output_bytes: int = MESSAGE_BYTES) -> str:
        process.require("prlimit", argv[0])
        limits = ["prlimit", f"--as={_MAX_MEMORY_BYTES}", f"--fsize={MAX_FILE_BYTES}", "--core=0"]
        with tempfile.TemporaryFile() as output:
            timeout_s = self.deadline - time.monotonic()
            ended = process.run([*limits, *argv], self.folder, self.wrap, output, timeout_s)
            if ended.timed_out:
                raise self.error(f"the build took too long, and {argv[0]} was stopped")
            if ended.status != 0:
                message = process.read_text(output, MESSAGE_BYTES)
                raise self.error(message or f"{argv[0]} ended with status {ended.status}")
            return process.read_text(output, max_output_bytes)
