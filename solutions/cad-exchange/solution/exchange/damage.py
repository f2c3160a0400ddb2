"""Refuse a damaged file before it can crash this process."""

import faulthandler
import os
import signal
import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .errors import ExchangeError

# Reading takes under a second and 50 MB for each MB of a file. Damage can make it endless.
_LEAST_CPU_S, _CPU_S_PER_MB = 3, 10
_WALL_S_PER_CPU_S = 20
_LEAST_MEMORY_MB, _MEMORY_PER_MB = 1024, 200

CAN_REHEARSE = hasattr(os, "fork")


def rehearse(transfer: Callable[[], object], faults: list[str], size_bytes: int) -> bytes:
    """OpenCascade can crash, hang or take all memory on damaged data, so let a child go first.

    Returns what the child printed.
    """
    if not CAN_REHEARSE:
        raise damaged(faults)
    with tempfile.TemporaryFile() as output, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # The child takes no lock of Python's.
        child = os.fork()
        if child == 0:
            status = 0
            try:
                _confine(size_bytes / 1e6, output.fileno())
                transfer()
            except ExchangeError:
                pass  # The parent meets it too, and reports it.
            except BaseException:
                status = 1
            finally:
                os._exit(status)
        if os.waitpid(child, 0)[1] != 0:
            raise damaged(faults)
        output.seek(0)
        return output.read()


def _confine(size_mb: float, output: int) -> None:
    """Limit this process, and send all that it prints to `output`."""
    import resource  # There is none where there is no fork.

    faulthandler.disable()
    for stream in (1, 2):
        os.dup2(output, stream)
    cpu_s = _LEAST_CPU_S + _CPU_S_PER_MB * size_mb
    signal.signal(signal.SIGALRM, signal.SIG_DFL)  # A deadlock uses no CPU time.
    signal.alarm(int(_WALL_S_PER_CPU_S * cpu_s))
    limits = {resource.RLIMIT_CPU: cpu_s, resource.RLIMIT_CORE: 0}
    with suppress(OSError):
        used_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        limits[resource.RLIMIT_AS] = used_bytes + 1e6 * (
            _LEAST_MEMORY_MB + _MEMORY_PER_MB * size_mb
        )
    for kind, limit in limits.items():
        with suppress(ValueError):  # It is lower already.
            resource.setrlimit(kind, (int(limit), int(limit)))


def damaged(faults: list[str]) -> ExchangeError:
    return ExchangeError(f"the file is damaged: {summary(faults)}; copy or export it again")


def summary(messages: list[str]) -> str:
    return messages[0] + (f", and {len(messages) - 1} more" if len(messages) > 1 else "")
