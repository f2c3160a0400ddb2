"""Read what a container has used from its control groups, version 1 or 2."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

MOUNT = Path("/sys/fs/cgroup")
_V1_FILES = (
    "cpuacct/cpuacct.usage",
    "memory/memory.max_usage_in_bytes",
    "memory/memory.oom_control",
    "memory/memory.stat",
)
_V2_FILES = ("cpu.stat", "memory.peak", "memory.events", "memory.stat")
FILES = (*_V1_FILES, *_V2_FILES)


@dataclass(frozen=True)
class Usage:
    """Totals since the container started. None where the kernel does not tell."""

    cpu_s: float | None = None
    peak_mb: float | None = None
    oom_kills: int = 0
    cache_mb: float = 0  # Files held in memory now, which the kernel would drop before a kill.


def read_from_host(pid: int, container_id: str) -> dict[str, str]:
    """The meter files by name; empty if the engine runs on another kernel, as in a VM."""
    try:
        memberships = Path(f"/proc/{pid}/cgroup").read_text().splitlines()
    except OSError:
        return {}
    groups = {
        controller: group.lstrip("/")
        for _, controllers, group in (line.split(":", 2) for line in memberships)
        for controller in controllers.split(",")
        if container_id in group
    }
    files = {}
    for name in FILES:
        controller, _, file = name.rpartition("/")
        with contextlib.suppress(KeyError, OSError):
            files[name] = (MOUNT / controller / groups[controller] / file).read_text()
    return files


def parse_usage(files: Mapping[str, str]) -> Usage:
    def number(name: str, key: str | None = None) -> int | None:
        for line in files.get(name, "").splitlines():
            label, _, value = line.rpartition(" ")
            if label == (key or "") and value.isdecimal():
                return int(value)
        return None

    if "cpuacct/cpuacct.usage" in files:
        cpu, ticks_per_s = number("cpuacct/cpuacct.usage"), 1e9
        peak_bytes = number("memory/memory.max_usage_in_bytes")
        oom_kills = number("memory/memory.oom_control", "oom_kill")
        cache = [number("memory/memory.stat", f"total_{k}_file") for k in ("active", "inactive")]
    else:
        cpu, ticks_per_s = number("cpu.stat", "usage_usec"), 1e6
        peak_bytes = number("memory.peak")
        oom_kills = number("memory.events", "oom_kill")
        cache = [number("memory.stat", f"{kind}_file") for kind in ("active", "inactive")]
    return Usage(
        cpu_s=None if cpu is None else cpu / ticks_per_s,
        peak_mb=None if peak_bytes is None else peak_bytes / 2**20,
        oom_kills=oom_kills or 0,
        cache_mb=sum(size_bytes or 0 for size_bytes in cache) / 2**20,
    )
