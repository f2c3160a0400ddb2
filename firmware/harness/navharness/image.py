"""Checks a linked engine by its program headers, and packs it for the harness to load."""

import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from .errors import BuildError
from .layout import ENGINE_FLASH, ENGINE_HEADER, ENGINE_RAM
from .symbols import SymbolTable

ENTRY_POINTS = ("nav_imu", "nav_wheel", "nav_gnss", "nav_init")
"""In the order of call_t in sandbox.h."""

_HEADER = struct.Struct("<4s4I4I")  # engine_header_t in sandbox.c
_PT_LOAD = 1
_THUMB_BIT = 1


@dataclass(frozen=True)
class EngineImage:
    code: bytes
    """Code and constants, from the start of the engine's flash."""
    data: bytes
    """Initial values, from the start of its RAM."""
    ram_bytes: int
    entries: Sequence[int]

    @property
    def flash_bytes(self) -> int:
        return len(self.code) + len(self.data)

    def pack(self, stack_bytes: int, heap_bytes: int) -> bytes:
        """The bytes to write at ENGINE_HEADER."""
        ram_bytes = min(self.ram_bytes + heap_bytes, ENGINE_RAM.size_bytes)
        sizes = len(self.code), len(self.data), ram_bytes, stack_bytes
        header = _HEADER.pack(b"NAV1", *self.entries, *sizes)
        return header.ljust(ENGINE_HEADER.size_bytes, b"\0") + self.code + self.data


def _segments(elf: bytes) -> Iterator[tuple[int, int, bytes]]:
    """The address, size in memory and stored bytes of each loadable segment."""
    table_offset, entry_bytes, count = struct.unpack_from("<I10xHH", elf, 28)
    for index in range(count):
        kind, offset, address, _, stored_bytes, size_bytes = struct.unpack_from(
            "<6I", elf, table_offset + index * entry_bytes
        )
        if kind == _PT_LOAD and size_bytes:
            yield address, size_bytes, elf[offset : offset + min(stored_bytes, size_bytes)]


def _place(memory: bytearray, offset: int, content: bytes) -> None:
    if content:
        memory.extend(bytes(max(0, offset - len(memory))))
        memory[offset : offset + len(content)] = content


def _entry(name: str, symbols: SymbolTable, code_bytes: int) -> int:
    try:
        address = symbols.address_of(name)
    except KeyError:
        raise BuildError(f"the engine does not define {name}") from None
    if not 0 <= address - ENGINE_FLASH.start < code_bytes:
        raise BuildError(f"{name} is at {address:#010x}, outside the engine's code")
    return address | _THUMB_BIT


def read_image(elf: bytes, symbols: SymbolTable) -> EngineImage:
    """Sizes run to the end of the last segment, so a gap before it is counted too."""
    code, data, ram_bytes = bytearray(), bytearray(), 0
    for address, size_bytes, content in _segments(elf):
        if ENGINE_FLASH.holds(address, size_bytes):
            _place(code, address - ENGINE_FLASH.start, content.ljust(size_bytes, b"\0"))
        elif ENGINE_RAM.holds(address, size_bytes):
            _place(data, address - ENGINE_RAM.start, content)
            ram_bytes = max(ram_bytes, address + size_bytes - ENGINE_RAM.start)
        else:
            raise BuildError(
                f"the engine places {size_bytes} bytes at {address:#010x}, "
                "outside its flash and RAM"
            )
    if len(code) + len(data) > ENGINE_FLASH.size_bytes:
        raise BuildError(f"the engine needs more than {ENGINE_FLASH.size_bytes} bytes of flash")
    entries = tuple(_entry(name, symbols, len(code)) for name in ENTRY_POINTS)
    return EngineImage(bytes(code), bytes(data), ram_bytes, entries)
