"""Tell what is wrong with an XML or XBF file, where OpenCascade would give a bare status."""

import re
import struct
import zlib

from .errors import ExchangeError

_SEARCHED_BYTES = 4096
_HEADER_END = slice(23, 27)
# The entry that ends the table of sections, and the label's tag.
_ROOT_LABEL = re.compile(rb"\x04\0\0\0:\0\0\0.{28}(.{8})", re.DOTALL)
_SHAPE_SECTION = re.compile(rb"SHAPE_SECTION_POS:\0\0(.{16})", re.DOTALL)
_TRAILER = b"CadQuery crc32 "
_CHECKSUMS = re.compile(rb'<shapes crc32="([^"]*)" labels-crc32="([^"]*)">')


def with_checksums(xml: bytes) -> bytes:
    """OpenCascade hangs or crashes on damage that is still XML. It ignores these attributes, and
    drops them when it saves the document again."""
    labels, tag, shapes = xml.partition(b"<shapes>")
    marked = b'<shapes crc32="%b" labels-crc32="%b">' % (_checksum(shapes), _checksum(labels))
    return labels + marked + shapes if tag else xml


def with_trailer(xbf: bytes) -> bytes:
    """The same for XBF, after the last section, where OpenCascade never looks."""
    return b"%b%b%08x" % (xbf, _TRAILER, zlib.crc32(xbf))


def is_as_exported(content: bytes) -> bool:
    """Whether a file that passed its check has checksums, and they cover all of it."""
    if content.startswith(b"BINFILE"):
        return content[:-8].endswith(_TRAILER)
    tag = _CHECKSUMS.search(content)
    return tag is not None and tag[2] == _checksum(content[: tag.start()])


def _checksum(text: bytes) -> bytes:
    return b"%08x" % zlib.crc32(text.partition(b"</shapes>")[0].replace(b"\r", b""))


def check_xml(content: bytes) -> None:
    if b"<document" not in content[:_SEARCHED_BYTES]:
        raise ExchangeError("not an OpenCascade XML document; check the format")
    if b"</document>" not in content[-_SEARCHED_BYTES:]:
        last_line = content.count(b"\n") + 1
        raise ExchangeError(
            f"truncated at line {last_line}, before </document>; copy or export it again"
        )
    if (tag := _CHECKSUMS.search(content)) and tag[1] != _checksum(content[tag.end() :]):
        raise ExchangeError(
            "the text in <shapes> is damaged; copy it again, or remove crc32 if you edited it"
        )


def check_xbf(content: bytes) -> None:
    if not content.startswith(b"BINFILE"):
        raise ExchangeError("not an XBF document, which starts with BINFILE; check the format")
    if is_as_exported(content):
        if with_trailer(content[: -len(_TRAILER) - 8]) != content:
            raise ExchangeError("damaged: its checksum is wrong; copy or export it again")
        return
    # From version 12 on, the root label holds everything and starts with its size. The driver
    # trusts what it finds, and can corrupt memory if that is wrong.
    header = content[: 16 * _SEARCHED_BYTES]
    header_end = int.from_bytes(header[_HEADER_END], "little")
    root, shapes = (each.search(header, header_end) for each in (_ROOT_LABEL, _SHAPE_SECTION))
    # The table of sections comes first. A later match is a chance one, among the attributes.
    if root and not (shapes and shapes.start() < root.start()):
        size_bytes = root.start(1) + int.from_bytes(root[1], "little")
    elif shapes:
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
