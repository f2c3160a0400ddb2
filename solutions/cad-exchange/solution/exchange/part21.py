"""The text of a STEP file (ISO 10303-21)."""

import codecs
import re
from collections.abc import Iterable

from .errors import ExchangeError

_BEYOND_PRINTABLE_ASCII = re.compile("([\U00010000-\U0010ffff]+)|[^ -~\U00010000-\U0010ffff]+")
# OpenCascade ends a string at any apostrophe before a comma or a bracket, even a doubled one.
_MISTAKEN_FOR_THE_END = re.compile(r"''(?= *[,)])")
_APOSTROPHE = "\\X\\27"
_STRING_OR_COMMENT = re.compile(rb"'((?:[^']|'')*)'|/\*.*?\*/", re.DOTALL)
_END = re.compile(rb"END-ISO-10303-21\s*;", re.IGNORECASE)
_SEARCHED_BYTES = 1 << 16


def string(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace("'", "''")
    escaped = _BEYOND_PRINTABLE_ASCII.sub(_directive, escaped)
    return f"'{_MISTAKEN_FOR_THE_END.sub(lambda _: _APOSTROPHE, escaped)}'"


def _directive(run: re.Match[str]) -> str:
    width, encoding = (4, "utf-32-be") if run[1] else (2, "utf-16-be")
    return f"\\X{width}\\{run[0].encode(encoding).hex().upper()}\\X0\\"


def real(value: float) -> str:
    """The shortest digits that read back exactly, with the point that the standard demands."""
    text = repr(value + 0.0)
    if "e" not in text:
        return text.removesuffix("0")
    digits, exponent = text.split("e")
    return f"{digits}{'' if '.' in digits else '.'}E{exponent}"


def references(numbers: Iterable[int]) -> str:
    """A list, broken into lines, since some readers limit their length."""
    listed = [f"#{number}" for number in numbers]
    lines = (",".join(listed[start : start + 10]) for start in range(0, len(listed), 10))
    return "(" + ",\n".join(lines) + ")"


class Records:
    """Numbered entities that follow those written so far."""

    def __init__(self, last_number: int) -> None:
        self._last_number = last_number
        self._shared: dict[str, int] = {}
        self.lines: list[str] = []

    def add(self, entity: str) -> int:
        self._last_number += 1
        self.lines.append(f"#{self._last_number}={entity};\n")
        return self._last_number

    def shared(self, entity: str) -> int:
        """For an entity that is a mere value, and so need be written only once."""
        if entity not in self._shared:
            self._shared[entity] = self.add(entity)
        return self._shared[entity]


def without_doubled_apostrophes(content: bytes) -> bytes:
    def respelt(found: re.Match[bytes]) -> bytes:
        return b"'%b'" % found[1].replace(b"''", _APOSTROPHE.encode()) if found[1] else found[0]

    return _STRING_OR_COMMENT.sub(respelt, content)


def without_strings_and_comments(content: bytes) -> bytes:
    return _STRING_OR_COMMENT.sub(b"", content)


def is_utf8(content: bytes) -> bool:
    try:
        return content.isascii() or bool(content.decode())
    except UnicodeDecodeError:
        return False


def as_utf8(content: bytes) -> bytes:
    """Each stray byte as Latin-1. OpenCascade would merge it with the letters that follow."""
    text = content.decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) & 0xFF), text).encode()


def exchange_structure(content: bytes, encoding: str | None) -> bytes:
    """The file from its first keyword to its last, in an encoding that OpenCascade parses."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    if encoding:
        try:
            content = content.decode(encoding).encode()
        except UnicodeDecodeError as error:
            raise ExchangeError(
                f"byte {error.start} is not {encoding}; name another encoding"
            ) from None
    content = content.removeprefix(codecs.BOM_UTF8)
    if content.startswith((b"PK\x03\x04", b"\x1f\x8b")):
        raise ExchangeError("the file is compressed; unpack it first")
    start = re.search(rb"(?i)(?<!END-)ISO-10303-21\s*;", content[:_SEARCHED_BYTES])
    if not start:
        raise ExchangeError("not a STEP file, which starts with ISO-10303-21; check the format")
    ends = list(_END.finditer(content, max(0, len(content) - _SEARCHED_BYTES)))
    if not ends or not re.search(rb"(?i)ENDSEC\s*;", content[: ends[-1].start()][-4096:]):
        last_line = content.count(b"\n") + 1
        raise ExchangeError(
            f"truncated at line {last_line}, before END-ISO-10303-21; copy or export it again"
        )
    return content[start.start() : ends[-1].end()] + b"\n"
