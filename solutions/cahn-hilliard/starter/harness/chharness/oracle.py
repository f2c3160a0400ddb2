"""Build and run the oracles' process."""

import os
import socket
import struct
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from chharness.instance import Instance

HARNESS = Path(__file__).resolve().parent.parent
_OPTIONS = ("-std=c++20", "-O3", "-march=native", "-fno-math-errno", "-fopenmp-simd", "-Wno-psabi")
_REFUSED = 2


def compile_with_oracle(sources: Sequence[Path], output: Path, *flags: str) -> Path:
    """Link `sources` with the code that evaluates instances."""
    library = (HARNESS / "oracle/formula.cpp", HARNESS / "oracle/instance.cpp")
    options = [*_OPTIONS, *flags]
    includes = [f"-I{HARNESS / 'include'}", f"-I{HARNESS / 'oracle'}"]
    subprocess.run(["g++", *options, *includes, *sources, *library, "-o", output], check=True)
    return output


def build_oracle(folder: Path, *flags: str) -> Path:
    return compile_with_oracle([HARNESS / "oracle/serve.cpp"], folder / "oracle", *flags)


@dataclass(frozen=True)
class Oracle:
    process: "subprocess.Popen[bytes]"
    solver_end: socket.socket
    _report: IO[bytes]
    _complaints: IO[bytes]

    def busy_s(self) -> float:
        """The wall time spent on answers so far."""
        report = os.pread(self._report.fileno(), 8, 0)
        return float(struct.unpack("d", report)[0]) if report else 0.0

    def finish(self) -> str | None:
        """End the service. Returns the rule that the solver broke, if any."""
        self.solver_end.close()
        try:
            status = self.process.wait(timeout=10)
        except subprocess.TimeoutExpired:
            return "the connection was kept open after the solver ended"
        self._complaints.seek(0)
        complaint = self._complaints.read().decode().strip()
        if status == -9:
            return "the oracle was killed, as happens when the solver takes all the memory"
        if status not in (0, _REFUSED):
            raise RuntimeError(f"the oracle broke, with status {status}: {complaint}")
        return complaint if status else None


@contextmanager
def start_oracle(
    program: Path,
    instance: Instance,
    caps: Mapping[str, int],
    wrap: Callable[[list[str]], list[str]] = list,
) -> Iterator[Oracle]:
    """The formula goes by a nameless file, so that no command line or path shows it."""
    own_end, solver_end = socket.socketpair()
    with (
        solver_end,
        tempfile.TemporaryFile() as text,
        tempfile.TemporaryFile() as report,
        tempfile.TemporaryFile() as complaints,
    ):
        text.write(instance.oracle_text())
        text.seek(0)
        with own_end:
            argv = (program, own_end.fileno(), caps["oracle_points"], caps["oracle_requests"])
            process = subprocess.Popen(
                wrap([str(word) for word in argv]),
                stdin=text,
                stdout=report,
                stderr=complaints,
                pass_fds=[own_end.fileno()],
                start_new_session=True,
            )
        try:
            yield Oracle(process, solver_end, report, complaints)
        finally:
            process.kill()
            process.wait()
