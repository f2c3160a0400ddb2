"""Run a submission under time limits, and count the CPU time of all that it starts."""

import contextlib
import os
import resource
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .sandbox import Sandbox

_POLL_S = 0.05
_CGROUP_DIR = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Usage:
    """`status` is the exit code, minus the signal, or None if a limit ended the run.

    `peak_mb` is the largest process's resident memory. The kernel starts it from the verifier's.
    """

    status: int | None
    cpu_s: float
    wall_s: float
    peak_mb: float | None = None


def run_metered(
    sandbox: Sandbox,
    argv: Sequence[str | os.PathLike[str]],
    *,
    cpu_limit_s: float,
    wall_limit_s: float,
    stdin: IO[bytes] | None = None,
    stdout: IO[bytes] | None = None,
    stderr: IO[bytes] | None = None,
    pass_fds: Sequence[int] = (),
    helper_pids: Sequence[int] = (),
    excused_s: Callable[[], float] = lambda: 0.0,
) -> Usage:
    """Run `argv` in `sandbox` until it exits or passes a limit, then end all its processes.

    A child that nobody waits for appears in no parent's account, so the CPU time is the whole
    container's, less that of this process and of `helper_pids`: children of the caller that it
    has not waited for yet. Run nothing else meanwhile. `excused_s` is taken off the wall time.
    """

    def cpu_s() -> float:
        helpers = sum(time.clock_gettime(_cpu_clock(pid)) for pid in helper_pids)
        return container_cpu_s() - time.process_time() - helpers

    def wall_s() -> float:
        return time.perf_counter() - excused_s()

    cpu_start, wall_start = cpu_s(), wall_s()
    process = subprocess.Popen(
        sandbox.command(argv),
        stdin=stdin or subprocess.DEVNULL,
        stdout=stdout or subprocess.DEVNULL,
        stderr=stderr or subprocess.DEVNULL,
        pass_fds=pass_fds,
        start_new_session=True,
    )
    peak_mb = None

    def wait() -> None:
        nonlocal peak_mb
        _, wait_status, resources = os.wait4(process.pid, 0)
        peak_mb = resources.ru_maxrss / 1024
        process.returncode = os.waitstatus_to_exitcode(wait_status)

    # A thread sees the exit at once; Popen.wait with a timeout sleeps between looks.
    waiter = threading.Thread(target=wait)
    waiter.start()
    try:
        while waiter.is_alive():
            if cpu_s() - cpu_start > cpu_limit_s or wall_s() - wall_start > wall_limit_s:
                break
            waiter.join(_POLL_S)
        status, wall_used_s = process.returncode, wall_s() - wall_start
    finally:
        if waiter.is_alive():  # Not Popen.kill, which would reap it under the waiter.
            with contextlib.suppress(ProcessLookupError):
                os.kill(process.pid, signal.SIGKILL)
        waiter.join()
        before_s = _children_cpu_s()
        sandbox.end_processes()
    killing_s = _children_cpu_s() - before_s
    return Usage(status, max(0.0, cpu_s() - cpu_start - killing_s), max(0.0, wall_used_s), peak_mb)


def container_cpu_s(cgroup_dir: Path = _CGROUP_DIR) -> float:
    """The CPU time of every process that this container has held: cgroup v1, then v2."""
    if (usage := cgroup_dir / "cpuacct/cpuacct.usage").is_file():
        return int(usage.read_text()) / 1e9
    if (stat := cgroup_dir / "cpu.stat").is_file():
        return int(dict(map(str.split, stat.read_text().splitlines()))["usage_usec"]) / 1e6
    raise RuntimeError(f"{cgroup_dir} has no CPU counter; run the verifier in a Linux container")


def _cpu_clock(pid: int) -> int:
    """What clock_getcpuclockid(3) returns on Linux; Python has no binding for it."""
    return ~pid << 3 | 2


def _children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
