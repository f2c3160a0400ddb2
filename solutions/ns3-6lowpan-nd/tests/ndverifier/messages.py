"""ICMPv6 messages, written and read from the RFCs' diagrams. Reading is strict."""

import struct
from dataclasses import dataclass, replace
from enum import IntEnum, IntFlag
from ipaddress import IPv6Address, IPv6Network
from typing import Any

from ndverifier.addresses import UNSPECIFIED

ICMPV6 = 58
_ERROR_TYPES = range(1, 5)
# A link-layer address of the other kind, and the MTU.
_UNUSED_OPTIONS = (1, 2, 5)
FOREVER_S = 0xFFFF_FFFF
WANTS_ROUTING = 0x02
FROM_ROUTER, SOLICITED = 0x80, 0x40


class Violation(Exception):
    """The submission broke a rule."""


def require(holds: object, rule: str) -> None:
    if not holds:
        raise Violation(rule)


class Kind(IntEnum):
    ERROR = 0
    PING = 128
    PONG = 129
    RS = 133
    RA = 134
    NS = 135
    NA = 136
    REDIRECT = 137
    DAR = 157
    DAC = 158


class Status(IntEnum):
    SUCCESS = 0
    DUPLICATE = 1
    FULL = 2
    MOVED = 3
    REMOVED = 4
    DUPLICATE_SOURCE = 6
    INVALID_SOURCE = 7
    WRONG_PREFIX = 8
    SATURATED = 9


class Capability(IntFlag):
    E = 0x02
    B = 0x08
    L = 0x10
    D = 0x20


@dataclass(frozen=True)
class Packet:
    source: IPv6Address
    destination: IPv6Address
    hop_limit: int
    payload: bytes
    next_header: int = ICMPV6

    def checksum(self) -> int:
        """Zero if the payload holds the right one."""
        summed = self.source.packed + self.destination.packed
        summed += struct.pack("!II", len(self.payload), ICMPV6) + self.payload
        # Words that are added with end-around carry sum to their remainder by 0xFFFF.
        return -int.from_bytes(summed + bytes(len(summed) % 2)) % 0xFFFF

    def with_payload(self, payload: bytes) -> "Packet":
        """With the checksum filled in, if there is room for one."""
        blank = replace(self, payload=(payload[:2] + b"\0\0" + payload[4:])[: len(payload)])
        filled = payload[:2] + blank.checksum().to_bytes(2) + payload[4:]
        return replace(self, payload=filled[: len(payload)])


@dataclass(frozen=True)
class Registration:
    """An ARO if `tid` is None, or an EARO. DARs and DACs hold the same but for the last two."""

    rovr: bytes
    tid: int | None
    minutes: int
    status: int = Status.SUCCESS
    flags: int = 0
    opaque: int = 0


@dataclass(frozen=True)
class Prefix:
    network: IPv6Network
    valid_s: int
    preferred_s: int
    autonomous: bool = True
    on_link: bool = False


@dataclass(frozen=True)
class Context:
    cid: int
    network: IPv6Network
    compress: bool
    minutes: int


@dataclass(frozen=True)
class Abro:
    address: IPv6Address
    version: int
    minutes: int = 0


@dataclass(frozen=True)
class Message:
    """`link_address` is the target's in an NA. `raw` goes before the options, or is an echo's."""

    kind: Kind
    source: IPv6Address
    destination: IPv6Address
    hop_limit: int = 255
    target: IPv6Address = UNSPECIFIED
    flags: int = 0
    router_lifetime_s: int = 0
    link_address: bytes | None = None
    registration: Registration | None = None
    capabilities: int | None = None
    abro: Abro | None = None
    prefixes: tuple[Prefix, ...] = ()
    contexts: tuple[Context, ...] = ()
    raw: bytes = b""

    @property
    def request(self) -> Registration:
        if self.registration is None:
            raise Violation(f"an {self.kind.name} about {self.target} has no registration option")
        return self.registration

    def packet(self) -> Packet:
        code, body = 0, b""
        if self.kind in (Kind.DAR, Kind.DAC):
            it = self.request
            code = 0 if it.tid is None else len(it.rovr) // 8
            body = struct.pack("!BBH", it.status, it.tid or 0, it.minutes) + it.rovr
            body += self.target.packed
        elif self.kind == Kind.RA:
            body = struct.pack("!2xH8x", self.router_lifetime_s)
        elif self.kind in (Kind.NS, Kind.NA):
            body = struct.pack("!B3x", self.flags) + self.target.packed
        elif self.kind == Kind.RS:
            body = bytes(4)
        options = b"" if self.kind in (Kind.DAR, Kind.DAC) else self._options()
        payload = bytes([self.kind, code, 0, 0]) + body + self.raw + options
        return Packet(self.source, self.destination, self.hop_limit, b"").with_payload(payload)

    def _options(self) -> bytes:
        out = b""
        if it := self.registration:
            flags = it.flags | (it.tid is not None)
            fixed = struct.pack("!BBBBH", it.status, it.opaque, flags, it.tid or 0, it.minutes)
            out += option(33, fixed + it.rovr)
        for context in self.contexts:
            length, flags = context.network.prefixlen, context.compress << 4 | context.cid
            bits = context.network.network_address.packed[: 8 if length <= 64 else 16]
            out += option(34, struct.pack("!BB2xH", length, flags, context.minutes) + bits)
        for prefix in self.prefixes:
            flags = prefix.on_link << 7 | prefix.autonomous << 6
            fields = (prefix.network.prefixlen, flags, prefix.valid_s, prefix.preferred_s)
            out += option(3, struct.pack("!BBII4x", *fields) + prefix.network[0].packed)
        if abro := self.abro:
            fixed = struct.pack("!HHH", abro.version & 0xFFFF, abro.version >> 16, abro.minutes)
            out += option(35, fixed + abro.address.packed)
        if self.capabilities is not None:
            out += option(36, struct.pack("!H4x", self.capabilities))
        if self.link_address is not None:
            out += option(2 if self.kind == Kind.NA else 1, self.link_address)
        return out


def option(kind: int, body: bytes) -> bytes:
    return bytes([kind, (len(body) + 2) // 8]) + body


def read_message(packet: Packet) -> Message:
    """Raises Violation for what a sender must not write."""
    data, ends = packet.payload, (packet.source, packet.destination, packet.hop_limit)
    require(packet.next_header == ICMPV6 and data, "it sent a packet that is not ICMPv6")
    if data[0] in _ERROR_TYPES:
        return Message(Kind.ERROR, *ends)
    require(data[0] and data[0] in Kind, f"it sent an ICMPv6 message of type {data[0]}")
    kind = Kind(data[0])
    require(
        packet.checksum() == 0,
        f"the {kind.name} from {packet.source} to {packet.destination} has a wrong checksum, "
        "or its addresses do not decompress to those that were sent",
    )
    if kind in (Kind.PING, Kind.PONG, Kind.REDIRECT):
        return Message(kind, *ends, raw=data[4:])
    try:
        size, fields = _read_fixed_part(kind, data)
        while size < len(data):
            end = size + 8 * data[size + 1]
            require(size < end <= len(data), f"an {kind.name} has an option of a wrong length")
            _read_option(kind, data[size], data[size + 2 : end], fields)
            size = end
    except (struct.error, IndexError, ValueError) as error:
        raise Violation(f"an {kind.name} is malformed ({error}): {data.hex()}") from None
    return Message(kind, *ends, **fields)


def _read_fixed_part(kind: Kind, data: bytes) -> tuple[int, dict[str, Any]]:
    code = data[1]
    if kind in (Kind.DAR, Kind.DAC):
        require(code <= 4, f"a {kind.name} has the code {code}")
        size = 8 + 8 * max(code, 1)
        status, tid, minutes = struct.unpack_from("!BBH", data, 4)
        require(code or not tid, f"a {kind.name} of code 0 has a TID")
        registration = Registration(data[8:size], tid if code else None, minutes, status)
        target = IPv6Address(data[size : size + 16])
        return size + 16, {"registration": registration, "target": target}
    require(code == 0, f"an {kind.name} has the code {code}")
    if kind == Kind.RA:
        return 16, {"router_lifetime_s": struct.unpack_from("!6xH8x", data)[0]}
    (word,) = struct.unpack_from("!I", data, 4)
    _require_zero(word & 0x1FFF_FFFF if kind == Kind.NA else word, kind.name)
    if kind == Kind.RS:
        return 8, {}
    return 24, {"flags": data[4], "target": IPv6Address(data[8:24])}


def _read_option(kind: Kind, number: int, body: bytes, fields: dict[str, Any]) -> None:
    if number == (2 if kind == Kind.NA else 1):
        fields["link_address"] = body
    elif number == 3:
        length, flags, valid_s, preferred_s, reserved, bits = struct.unpack("!BBIII16s", body)
        _require_zero(reserved | flags & 0x1F, "PIO")
        network = IPv6Network((bits, length))
        prefix = Prefix(network, valid_s, preferred_s, bool(flags & 0x40), bool(flags & 0x80))
        fields["prefixes"] = (*fields.get("prefixes", ()), prefix)
    elif number == 33:
        status, opaque, flags, tid, minutes = struct.unpack_from("!BBBBH", body)
        _require_zero(flags & 0xF0, "EARO")
        require(len(body) - 6 in (8, 16, 24, 32), f"a ROVR has {len(body) - 6} bytes")
        fields["registration"] = Registration(
            body[6:], tid if flags & 1 else None, minutes, status, flags & 0x0E, opaque
        )
    elif number == 34:
        length, flags, reserved, minutes = struct.unpack_from("!BBHH", body)
        _require_zero(reserved | flags & 0xE0, "6CO")
        require(len(body) - 6 in (8, 16) and length <= 8 * (len(body) - 6), "a 6CO is cut short")
        network = IPv6Network((body[6:].ljust(16, b"\0"), length))
        context = Context(flags & 0x0F, network, bool(flags & 0x10), minutes)
        fields["contexts"] = (*fields.get("contexts", ()), context)
    elif number == 35:
        low, high, minutes, address = struct.unpack("!HHH16s", body)
        require("abro" not in fields, "an RA has two ABROs")
        fields["abro"] = Abro(IPv6Address(address), high << 16 | low, minutes)
    elif number == 36:
        flags, reserved = struct.unpack("!HI", body)
        _require_zero(reserved | flags & 0xFFC0, "6CIO")
        fields["capabilities"] = flags
    else:
        require(number in _UNUSED_OPTIONS, f"an {kind.name} has an option of type {number}")


def _require_zero(reserved: int, where: str) -> None:
    require(reserved == 0, f"reserved bits are set in an {where}")
