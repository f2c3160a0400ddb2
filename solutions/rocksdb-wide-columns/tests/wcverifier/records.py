"""What a key holds, and the edits that the driver's merge operator and filters make to it.

NAME=VALUE sets a column, and NAME- drops it. NAME~ flips its last bit, NAME<OTHER copies another
into it, and NAME+ sets it to a digest of them all. `plain` turns the record into a plain value,
and `same` leaves it as it is.
"""

import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from random import Random

POOL_BYTES = 1 << 20
_EDIT = re.compile(r"(\w*)([-=+~<?])(.*)")


@cache
def pool() -> bytes:
    """The bytes that SIZE@OFFSET refers to. Half of them compress well."""
    rng = Random("pool")
    runs = (rng.randbytes(128) + rng.randbytes(4) * 32 for _ in range(POOL_BYTES // 256))
    return b"".join(runs)


def value_of(word: str) -> bytes:
    size, offset = map(int, word.split("@"))
    return pool()[offset : offset + size]


def show(value: bytes) -> str:
    return f"{len(value)}:{zlib.crc32(value)}"


@dataclass(frozen=True)
class Record:
    """A plain value is its default column, whose name is empty."""

    columns: Mapping[str, bytes] = field(default_factory=dict)
    is_plain: bool = False

    def value(self, name: str = "") -> bytes:
        return self.columns.get(name, b"")

    def _listing(self) -> str:
        return ",".join(f"{name}={show(value)}" for name, value in sorted(self.columns.items()))

    def shown(self) -> str:
        return f"{{{self._listing()}}}"

    def edited(self, edits: str) -> "Record":
        record = self
        for edit in edits.split(","):
            record = record._with(edit)
        return record

    def _with(self, edit: str) -> "Record":
        if edit == "same":
            return self
        if edit == "plain":
            return Record({"": self._digest() + self.value()}, is_plain=True)
        name, sign, rest = _EDIT.findall(edit)[0]
        columns, old = dict(self.columns), self.value(name)
        match sign:
            case "=":
                columns[name] = value_of(rest)
            case "-":
                columns.pop(name, None)
            case "~":
                columns[name] = old and old[:-1] + bytes([old[-1] ^ 1])
            case "<":
                columns[name] = self.value(rest)
            case "+":
                columns[name] = self._digest()
        return Record(columns)

    def _digest(self) -> bytes:
        return show(self._listing().encode()).encode()
