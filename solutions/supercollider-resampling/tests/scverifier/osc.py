"""The part of Open Sound Control that the servers speak."""

import struct
from collections.abc import Iterable

Argument = int | float | str | bytes
Message = tuple[Argument, ...]
AT_ONCE = 1
UNITS_PER_S = 1 << 32


def _string(text: str) -> bytes:
    return text.encode() + bytes(4 - len(text.encode()) % 4)


def with_size(data: bytes) -> bytes:
    return struct.pack(">i", len(data)) + data


def encode(message: Message) -> bytes:
    tags, parts = ",", []
    for argument in message[1:]:
        match argument:
            case str():
                tag, part = "s", _string(argument)
            case bytes():
                tag, part = "b", with_size(argument) + bytes(-len(argument) % 4)
            case int():
                tag, part = "i", struct.pack(">i", argument)
            case float():
                tag, part = "f", struct.pack(">f", argument)
        tags += tag
        parts.append(part)
    return _string(str(message[0])) + _string(tags) + b"".join(parts)


def bundle(time_tag: int, messages: Iterable[Message]) -> bytes:
    elements = b"".join(with_size(encode(it)) for it in messages)
    return _string("#bundle") + struct.pack(">Q", time_tag) + elements


def numbers_of(reply: bytes, address: str, tags: str) -> tuple[float, ...] | None:
    """The arguments of a reply, if it has this address and these tags, each `i` or `f`."""
    start = _string(address) + _string(f",{tags}")
    if not reply.startswith(start) or len(reply) != len(start) + 4 * len(tags):
        return None
    return struct.unpack(f">{tags}", reply[len(start) :])
