"""How many cores this process can keep busy."""

import math
import os
from pathlib import Path

# Each holds "QUOTA PERIOD" between its files: cgroup v2, then v1.
_QUOTA_FILES = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def usable_cpus(cgroup_dir: Path = Path("/sys/fs/cgroup")) -> int:
    cores = len(os.sched_getaffinity(0))
    for names in _QUOTA_FILES:
        try:
            quota_us, period_us = " ".join((cgroup_dir / n).read_text() for n in names).split()
        except OSError:
            continue
        if quota_us not in ("max", "-1"):
            return min(cores, math.ceil(int(quota_us) / int(period_us)))
    return cores
