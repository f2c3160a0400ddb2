"""The encodings of foreign STEP files."""

import codecs
import re


def plain(content: bytes) -> bytes:
    """In UTF-8 with no byte order mark, as OpenCascade expects. A stray byte is Latin-1."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return content.decode("utf-16", errors="replace").encode()
    if content.isascii():
        return content
    text = content.decode("utf-8-sig", errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: chr(ord(byte[0]) & 0xFF), text).encode()
