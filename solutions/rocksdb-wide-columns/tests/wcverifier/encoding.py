"""The entries of a table file, decoded as the instruction lays them out."""

from collections.abc import Mapping
from dataclasses import dataclass

INLINE, BLOB_INDEX, ENTITY = 0x01, 0x11, 0x16
RECORD_HEADER_BYTES = 32


class Violation(Exception):
    """The files break a rule of the instruction."""


@dataclass(frozen=True)
class Blob:
    file: int
    offset: int
    size: int
    compression: int


@dataclass(frozen=True)
class Entry:
    """A column is a blob, or the size of an inline value. A plain value is a default column."""

    key: bytes
    kind: int
    columns: Mapping[bytes, Blob | int]

    def blobs(self) -> list[Blob]:
        return [it for it in self.columns.values() if isinstance(it, Blob)]

    def __str__(self) -> str:
        return self.key.decode(errors="replace")


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._position = data, 0

    def take(self, count: int) -> bytes:
        if self._position + count > len(self._data):
            raise Violation("is cut short")
        self._position += count
        return self._data[self._position - count : self._position]

    def varint(self) -> int:
        number = 0
        for shift in range(0, 70, 7):
            (byte,) = self.take(1)
            number |= (byte & 0x7F) << shift
            if byte < 0x80:
                return number
        raise Violation("has a varint with no end")

    def finish(self) -> None:
        if self._position < len(self._data):
            raise Violation("has bytes left over")


def decode_table(dump: str) -> list[Entry]:
    entries = []
    for word in dump.split():
        internal_key, value = map(bytes.fromhex, word.split(":"))
        key, kind = internal_key[:-8], internal_key[-8]
        try:
            entries.append(Entry(key, kind, _columns(kind, value)))
        except Violation as violation:
            raise Violation(f"the entry of {key!r} {violation}: {value[:60].hex()}") from None
    return entries


def _columns(kind: int, value: bytes) -> dict[bytes, Blob | int]:
    if kind != ENTITY:
        return {b"": _column(kind, value)} if kind in (INLINE, BLOB_INDEX) else {}
    reader = _Reader(value)
    version, count = reader.varint(), reader.varint()
    if version == 1:
        kinds = bytes([INLINE]) * min(count, len(value))
        index = [(reader.take(reader.varint()), reader.varint()) for _ in range(count)]
    elif version == 2:
        section_bytes = [reader.varint() for _ in range(3)]
        kinds = reader.take(count)
        name_sizes, value_sizes, names = sections = [_Reader(reader.take(n)) for n in section_bytes]
        index = [(names.take(name_sizes.varint()), value_sizes.varint()) for _ in range(count)]
        for section in sections:
            section.finish()
        if BLOB_INDEX not in kinds:
            raise Violation("has version 2 and no blob")
    else:
        raise Violation(f"has version {version}")
    columns = {
        name: _column(column_kind, reader.take(size))
        for (name, size), column_kind in zip(index, kinds, strict=True)
    }
    reader.finish()
    if [name for name, _ in index] != sorted(columns):
        raise Violation("has its columns out of order")
    return columns


def _column(kind: int, value: bytes) -> Blob | int:
    if kind == INLINE:
        return len(value)
    reader = _Reader(value)
    if kind != BLOB_INDEX or reader.take(1) != b"\1":
        raise Violation("has a column that is neither inline nor a blob index")
    blob = Blob(reader.varint(), reader.varint(), reader.varint(), reader.take(1)[0])
    reader.finish()
    return blob


def varint(number: int) -> bytes:
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varint(number >> 7)


def encode_entity(columns: list[tuple[bytes, int, bytes]]) -> bytes:
    """Version 2, from the name, type and value of each column."""
    sections = [
        b"".join(varint(len(name)) for name, _, _ in columns),
        b"".join(varint(len(value)) for _, _, value in columns),
        b"".join(name for name, _, _ in columns),
    ]
    header = b"".join(map(varint, [2, len(columns), *map(len, sections)]))
    kinds = bytes(kind for _, kind, _ in columns)
    return header + kinds + b"".join(sections) + b"".join(value for _, _, value in columns)
