"""Finds the heap and double-precision arithmetic in what was linked."""

import re

from .symbols import SymbolTable

_HEAP_NAME = re.compile(r"_?(malloc|calloc|realloc|free|memalign|aligned_alloc|sbrk)(_r)?")
_HEAP_MEMBER = re.compile(r"lib_a-(nano-)?(malloc|calloc|realloc|free|malign|sbrk)r?\.o|sbrk\.o")

# The FPU is single-precision, so every operation on a double is a call to one of these.
_DOUBLE_NAME = re.compile(
    r"__aeabi_(c?d(add|r?sub|mul|div|neg|r?cmp\w+|2\w+)|\w+2d)"
    r"|__(add|sub|mul|div|neg|cmp|unord|eq|ne|lt|le|gt|ge|powi)df[23]"
    r"|__(extendsfdf2|truncdfsf2|fix(uns)?df[sd]i|float(un)?[sd]idf|(mul|div)dc3)"
)
_DOUBLE_MEMBER = re.compile(r"_\w*(df|dc3)\w*\.o")

_KEPT_SECTION = re.compile(r" 0x[0-9a-f]+ +0x0*[1-9a-f][0-9a-f]* /\S*/lib\w+\.a\((\S+)\)$")


def linked_members(link_map: str) -> set[str]:
    """The library members with code left after unused sections were removed."""
    kept = link_map.partition("\nLinker script and memory map\n")[2]
    code = kept.partition("\n.text ")[2].partition("\n.constructors")[0]
    return {found[1] for line in code.splitlines() if (found := _KEPT_SECTION.search(line[-300:]))}


def heap_symbols(symbols: SymbolTable, members: set[str]) -> tuple[str, ...]:
    # A static function may be called `free` and mean something else.
    names = {s.name for s in symbols.symbols if s.is_global and s.is_code}
    return _matches(_HEAP_NAME, names) or _matches(_HEAP_MEMBER, members)


def double_symbols(symbols: SymbolTable, members: set[str]) -> tuple[str, ...]:
    names = {s.name for s in symbols.symbols}
    return _matches(_DOUBLE_NAME, names) or _matches(_DOUBLE_MEMBER, members)


def _matches(pattern: re.Pattern[str], names: set[str]) -> tuple[str, ...]:
    return tuple(sorted(filter(pattern.fullmatch, names)))
