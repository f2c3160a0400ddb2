"""Tell what is wrong with an XML or XBF file, where OpenCascade would give a bare status."""

from .errors import ExchangeError

_SEARCHED_BYTES = 4096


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
    # From version 12 on, the file ends as the root label does. Before, the shapes followed.
    has_inline_shapes = b"SHAPE_SECTION" not in content[:_SEARCHED_BYTES]
    if has_inline_shapes and not content.endswith(b"\xfe\xff\xff\xff"):
        raise ExchangeError(f"truncated at byte {len(content)}; copy or export it again")
