"""The arguments and the report of the cycle meter, a QEMU plugin."""

import json
from collections import Counter
from dataclasses import dataclass
from enum import Enum

from . import qemu
from .build import Firmware
from .layout import ENGINE_FLASH, ENGINE_STACK, GATE, STACK_PAINT
from .symbols import SymbolTable

CLOCK_HZ = 64_000_000
HANG_CYCLES = CLOCK_HZ // 4
"""A call that passes this is a hang."""

_NO_CAP = 2**64 - 1


class Stop(Enum):
    """Why the meter ended the drive."""

    NONE = "none"
    CALL_CAP = "call-cap"
    TOTAL_CAP = "total-cap"
    SLEEP = "sleep"
    STACK_OVERFLOW = "stack-overflow"
    STACK_MOVED = "stack-moved"


@dataclass(frozen=True)
class Reading:
    stop: Stop
    calls: int
    pc: int
    """The start of the engine's last block."""
    stack_bytes: int
    total_cycles: int
    longest_cycles: list[int]
    """In the order of image.ENTRY_POINTS."""
    blocks: list[tuple[int, int]]
    """The address of each block of code, and the cycles spent in it."""

    @classmethod
    def parse(cls, report: bytes) -> "Reading | None":
        """None if the report is missing or cut short."""
        try:
            fields = json.loads(report)
        except ValueError:
            return None
        return cls(stop=Stop(fields.pop("stop")), **fields)

    def profile(self, symbols: SymbolTable) -> dict[str, int]:
        """Cycles by function, without its callees; the dearest comes first."""
        cycles: Counter[str] = Counter()
        for address, spent_cycles in self.blocks:
            if spent_cycles:
                cycles[symbols.function_at(address) or "?"] += spent_cycles
        return dict(cycles.most_common())


def plugin_arguments(firmware: Firmware, cycle_cap: int | None, report_fd: int) -> list[str]:
    options = {
        "enter": firmware.harness_symbols.address_of("sandbox_enter"),
        "trap": firmware.harness_symbols.address_of("sandbox_trap"),
        "gate_start": GATE.start,
        "gate_end": GATE.end,
        "code_start": ENGINE_FLASH.start,
        "code_end": ENGINE_FLASH.end,
        "stack_start": ENGINE_STACK.start,
        "stack_end": ENGINE_STACK.start + firmware.stack_limit_bytes,
        "stack_paint": STACK_PAINT,
        "call_cap": HANG_CYCLES,
        "total_cap": _NO_CAP if cycle_cap is None else int(cycle_cap),
        "report_fd": report_fd,
    }
    settings = ",".join(f"{name}={value}" for name, value in options.items())
    return ["-plugin", f"file={qemu.escape(firmware.meter_plugin)},{settings}"]
