"""How slow this machine is, so that a time limit means the same on every machine."""

import math
import random
import statistics
import time
import zlib
from dataclasses import dataclass

# One round on an idle core of an AMD EPYC (Zen 3) under CPython 3.12. Changing this or the
# workload rescales every task's limits.
_REFERENCE_ROUND_S = 0.0162
_ROUNDS = 7


@dataclass(frozen=True)
class Slowdown:
    """Seconds here per second on the reference machine. `wall` also counts waiting for a core."""

    cpu: float
    wall: float


def measure_slowdown() -> Slowdown:
    """Time a fixed workload, in about 0.15 s. Call it while the submission is not running."""
    draw = random.Random(0)
    text = bytes(draw.choices(b"abcdefgh", k=60_000))
    integer = draw.getrandbits(200_000)
    reals = [draw.random() for _ in range(1000)] * 400
    cpu_s, wall_s = [], []
    for _ in range(_ROUNDS):
        cpu_start, wall_start = time.thread_time(), time.perf_counter()
        # Each call stays in compiled code: branches and cache, integers, floating point.
        zlib.compress(text)
        pow(integer, 2)
        math.fsum(reals)
        cpu_s.append(time.thread_time() - cpu_start)
        wall_s.append(time.perf_counter() - wall_start)
    return Slowdown(
        cpu=statistics.median(cpu_s) / _REFERENCE_ROUND_S,
        wall=statistics.median(wall_s) / _REFERENCE_ROUND_S,
    )
