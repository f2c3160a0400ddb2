"""The symbol table of a linked image."""

import bisect
import re
from dataclasses import dataclass

from .toolchain import CROSS_NM, MAX_FILE_BYTES, Toolchain

_NM_LINE = re.compile(r"^([0-9a-f]{8}) (?:([0-9a-f]{8}) )?(\w) ([!-~]{1,200})$", re.MULTILINE)


@dataclass(frozen=True, order=True)
class Symbol:
    address: int
    size_bytes: int
    name: str
    is_global: bool
    is_code: bool


class SymbolTable:
    def __init__(self, symbols: list[Symbol]) -> None:
        self.symbols = tuple(sorted(symbols))
        self._code = [symbol for symbol in self.symbols if symbol.is_code]

    def address_of(self, name: str) -> int:
        """Raises KeyError unless `name` is global."""
        return {s.name: s.address for s in self.symbols if s.is_global}[name]

    def function_at(self, address: int) -> str | None:
        """The nearest function at or before `address`, unless its size says that it has ended."""
        index = bisect.bisect_right(self._code, address, key=lambda symbol: symbol.address)
        for symbol in reversed(self._code[:index]):
            # Hand-written library routines have entry points inside each other.
            if not symbol.size_bytes or address < symbol.address + symbol.size_bytes:
                return symbol.name
        return None


def read_symbols(tools: Toolchain, elf_name: str) -> SymbolTable:
    listing = tools.run([CROSS_NM, "--print-size", "--defined-only", elf_name], MAX_FILE_BYTES)
    return SymbolTable(
        [
            Symbol(int(address, 16), int(size or "0", 16), name, kind.isupper(), kind in "tTW")
            for address, size, kind, name in _NM_LINE.findall(listing)
        ]
    )
