"""Where the C sources are, and the memory map and compiler flags that they define."""

import ast
import configparser
import re
from dataclasses import dataclass
from pathlib import Path

HARNESS_DIR = Path(__file__).resolve().parent.parent
METER_DIR = HARNESS_DIR.parent / "meter"

STACK_PAINT = 0xC5A3E19B  # PAINT in sandbox.c


@dataclass(frozen=True)
class Region:
    start: int
    size_bytes: int

    @property
    def end(self) -> int:
        return self.start + self.size_bytes

    def holds(self, address: int, size_bytes: int = 1) -> bool:
        return self.start <= address and address + size_bytes <= self.end


def _region(name: str) -> Region:
    script = (HARNESS_DIR / "link" / "memory.ld").read_text()
    ((origin, length),) = re.findall(rf"\b{name} *: ORIGIN = (\w+), LENGTH = (\w+)", script)
    return Region(int(origin, 0), int(length, 0))


def _flags(name: str) -> tuple[str, ...]:
    cross_file = configparser.ConfigParser()
    cross_file.read(HARNESS_DIR / "cortex-m4.ini")
    return tuple(ast.literal_eval(cross_file["constants"][name]))


GATE = _region("GATE")
ENGINE_HEADER = _region("ENGINE_HEADER")
ENGINE_FLASH = _region("ENGINE_FLASH")
ENGINE_STACK = _region("ENGINE_STACK")
ENGINE_RAM = _region("ENGINE_RAM")
TAPE = _region("TAPE")

COMPILE_FLAGS = _flags("cpu_flags") + _flags("compile_flags")
LINK_FLAGS = _flags("cpu_flags") + _flags("link_flags")
