"""Work around OpenCascade's XML parser, which cannot read all that its driver writes.

It drops a name's leading spaces, takes a name of digits for a 32-bit integer, and demands a point
in the unit of length. A name in hexadecimal, which the driver uses beyond ASCII, is always safe.
"""

import codecs
import html
import re

from OCP.TCollection import TCollection_ExtendedString

from .occt import extended

_HEX = b">##feff"
_MARK = "\ufdd0"  # A noncharacter.
_UNSAFE_NAME = re.compile(r" |##|[-+]?\d+ *$")
_UNSAFE_ELEMENT = re.compile(rb"(<TDataStd_Name [^>]*[^/>])>( [^<]*|[-+]?\d+ *)(?=<)")
_UNIT = re.compile(rb'(<xcaf:LengthUnit [^>]*?value=")([^"]*)')


def safe_name(name: str) -> TCollection_ExtendedString:
    """With a mark that forces the hexadecimal form if need be, and that `finished` removes."""
    is_safe = name.isprintable() and not _UNSAFE_NAME.match(name)
    return extended(name if is_safe else _MARK + name)


def finished(xml: bytes, unit_m: float) -> bytes:
    """The driver also gives the unit only six digits."""
    return _with_unit(xml, unit_m).replace(_HEX + _hexadecimal(_MARK), _HEX)


def readable(xml: bytes) -> bytes:
    """Another program's file, respelt where the parser would go wrong."""
    if xml.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        xml = xml.decode("utf-16", errors="replace").encode()
    if (unit := _UNIT.search(xml)) and unit[2].isdigit():
        xml = _with_unit(xml, float(unit[2]))

    def respelt(element: re.Match[bytes]) -> bytes:
        return element[1] + _HEX + _hexadecimal(html.unescape(element[2].decode(errors="replace")))

    return _UNSAFE_ELEMENT.sub(respelt, xml)


def _hexadecimal(text: str) -> bytes:
    return text.encode("utf-16-be").hex().encode()


def _with_unit(xml: bytes, unit_m: float) -> bytes:
    return _UNIT.sub(lambda found: found[1] + f"{unit_m:.15e}".encode(), xml, count=1)
