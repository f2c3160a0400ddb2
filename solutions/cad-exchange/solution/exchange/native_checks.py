"""Tell what is wrong with an XML or XBF file, where OpenCascade would give a bare status."""

import re
import struct

from .errors import ExchangeError

_SEARCHED_BYTES = 4096
_HEADER_END = slice(23, 27)
# The entry that ends the table of sections, and the label's tag.
_ROOT_LABEL = re.compile(rb"\x04\0\0\0:\0\0\0.{28}(.{8})", re.DOTALL)
_SHAPE_SECTION = re.compile(rb"SHAPE_SECTION_POS:\0\0(.{16})", re.DOTALL)


def check_xml(content: bytes) -> None:
    if b"<document" not in content[:_SEARCHED_BYTES]:
        raise ExchangeError("not an OpenCascade XML document; check the format")
    if b"</document>" not in content[-_SEARCHED_BYTES:]:
        last_line = content.count(b"\n") + 1
        raise ExchangeError(
            f"truncated at line {last_line}, before </document>; copy or export it again"
        )


def check_xbf(content: bytes) -> None:
    if not content.startswith(b"BINFILE"):
        raise ExchangeError("not an XBF document, which starts with BINFILE; check the format")
    # From version 12 on, the root label holds everything and starts with its size. The driver
    # trusts what it finds, and can corrupt memory if that is wrong.
    header = content[: 16 * _SEARCHED_BYTES]
    header_end = int.from_bytes(header[_HEADER_END], "little")
    if root := _ROOT_LABEL.search(header, header_end):
        size_bytes = root.start(1) + int.from_bytes(root[1], "little")
    elif shapes := _SHAPE_SECTION.search(header, header_end):
        size_bytes = _end_of_section(shapes[1], len(content))
    else:
        raise ExchangeError("truncated or damaged in its header; copy it again")
    if size_bytes != len(content):
        raise ExchangeError(
            f"truncated or damaged: it has {len(content)} of {size_bytes} bytes; copy it again"
        )


def _end_of_section(entry: bytes, size_bytes: int) -> int:
    """In older files the shapes come last. Their offset and length are of 64 bits, or of 32."""
    ends = [sum(struct.unpack_from(layout, entry)) for layout in ("<QQ", "<II")]
    return int(min(ends, key=lambda end: abs(end - size_bytes)))
