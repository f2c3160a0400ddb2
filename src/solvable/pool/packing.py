"""Fit jobs into one machine's cores and memory."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from solvable.pool.jobs import Demand

_WHOLE = 1000  # Shares of a core are counted in thousandths, so that they add up exactly.


@dataclass(frozen=True)
class Slot:
    cores: tuple[int, ...]
    share: int
    memory_mb: int


class Packer:
    """A job that asks for more than the machine has gets all of it."""

    def __init__(self, cores: Sequence[int], memory_mb: int) -> None:
        self._free = dict.fromkeys(cores, _WHOLE)
        self._memory_mb = self._free_mb = memory_mb

    def claim(self, demand: Demand) -> Slot | None:
        count = min(math.ceil(demand.cpus), len(self._free))
        share = _WHOLE if demand.exclusive else min(_WHOLE, int(_WHOLE * demand.cpus / count))
        memory_mb = min(demand.memory_mb, self._memory_mb)
        # The fullest that fit, so that whole cores stay free for those who need them.
        fitting = sorted((free, core) for core, free in self._free.items() if free >= share)
        if len(fitting) < count or memory_mb > self._free_mb:
            return None
        slot = Slot(tuple(sorted(core for _, core in fitting[:count])), share, memory_mb)
        self._book(slot, -1)
        return slot

    def release(self, slot: Slot) -> None:
        self._book(slot, +1)

    def _book(self, slot: Slot, sign: int) -> None:
        self._free_mb += sign * slot.memory_mb
        for core in slot.cores:
            self._free[core] += sign * slot.share
