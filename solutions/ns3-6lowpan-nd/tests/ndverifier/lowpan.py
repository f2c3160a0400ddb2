"""Packets to frames and back: the mesh header and fragments of RFC 4944, and RFC 6282's IPHC."""

import struct
from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import IPv6Address, IPv6Network

from ndverifier.addresses import LINK_LOCAL, UNSPECIFIED, interface_id
from ndverifier.messages import Packet, Violation, require

MTU = 114
_HEADER_SIZE = 40
_MESH, _FIRST_FRAGMENT, _LATER_FRAGMENT = 0xB0, 0xC0, 0xE0


@dataclass(frozen=True)
class Received:
    """`to` is a short address. A CID is None where its address was sent without a context."""

    to: int
    packet: Packet
    source_cid: int | None
    destination_cid: int | None


def make_frames(packet: Packet, tag: int, source_cid: int | None = None) -> list[bytes]:
    """With a CID, only the source's last 64 bits are sent. Nothing else is compressed."""
    source_mode = 0x00 if source_cid is None else 0xD0
    header = bytes([0x78, source_mode | packet.destination.is_multicast << 3])
    header += b"" if source_cid is None else bytes([source_cid << 4])
    header += bytes([packet.next_header, packet.hop_limit])
    header += packet.source.packed[0 if source_cid is None else 8 :] + packet.destination.packed
    if len(header) + len(packet.payload) <= MTU:
        return [header + packet.payload]
    size, step = _HEADER_SIZE + len(packet.payload), 64
    frames = [struct.pack("!HH", _FIRST_FRAGMENT << 8 | size, tag) + header + packet.payload[:step]]
    for start in range(step, len(packet.payload), step):
        fields = (_LATER_FRAGMENT << 8 | size, tag, (_HEADER_SIZE + start) // 8)
        frames.append(struct.pack("!HHB", *fields) + packet.payload[start : start + step])
    return frames


def is_passed_on(sender: int, frame: bytes) -> bool:
    """Whether it has a mesh header that names another originator."""
    return frame[0] & 0xF0 == _MESH and int.from_bytes(frame[1:3]) != sender


def make_shortest_frame(packet: Packet, cid: int) -> bytes:
    """Both addresses are left to one context and the short addresses of the frame."""
    return (
        bytes([0x78, 0xF7, cid << 4 | cid, packet.next_header, packet.hop_limit]) + packet.payload
    )


@dataclass
class Reassembler:
    """Reads frames as they leave their senders, so that none is lost or out of order."""

    contexts: Mapping[int, IPv6Network]
    is_mesh_under: bool = False
    _partial: dict[tuple[int, int], tuple[int, bytes]] = field(default_factory=dict)

    def read(self, sender: int, to: int, frame: bytes) -> Received | None:
        """None for a fragment that is not the last, and for a frame that mesh-under passes on."""
        try:
            return self._read(sender, to, frame)
        except (struct.error, IndexError, KeyError, ValueError) as error:
            raise Violation(f"a frame cannot be read ({error!r}): {frame.hex()}") from None

    def _read(self, sender: int, to: int, frame: bytes) -> Received | None:
        if self.is_mesh_under and frame[0] & 0xF0 == _MESH:
            if is_passed_on(sender, frame):
                return None
            to = int.from_bytes(frame[3:5])
            # The mesh header, and the broadcast header with its sequence number.
            frame = frame[7:]
        dispatch = frame[0] & 0xF8
        if dispatch not in (_FIRST_FRAGMENT, _LATER_FRAGMENT):
            return self._decompress(sender, to, frame)
        size, tag = struct.unpack_from("!HH", frame)
        if dispatch == _FIRST_FRAGMENT:
            first = self._decompress(sender, to, frame[4:])
            self._partial[sender, tag] = (_HEADER_SIZE + len(first.packet.payload), frame[4:])
            return None
        offset, start = self._partial.pop((sender, tag))
        require(offset == 8 * frame[4], "a fragment does not follow the one before it")
        offset, start = offset + len(frame) - 5, start + frame[5:]
        if offset < size & 0x7FF:
            self._partial[sender, tag] = (offset, start)
            return None
        return self._decompress(sender, to, start)

    def _decompress(self, sender: int, to: int, data: bytes) -> Received:
        require(data[0] & 0xE4 == 0x60, f"a frame is not IPHC, or not ICMPv6: {data.hex()}")
        first, second = data[0], data[1]
        cids = data[2] if second & 0x80 else 0
        at = 2 + (second >> 7) + (4, 3, 1, 0)[first >> 3 & 3]
        next_header = data[at]
        hop_limit = (data[at + 1], 1, 64, 255)[first & 3]
        at += 1 if first & 3 else 2
        source_cid = cids >> 4 if second & 0x40 and second & 0x30 else None
        destination_cid = cids & 15 if second & 0x04 else None
        if second & 0x70 == 0x40:
            source = UNSPECIFIED
        else:
            source, at = self._unicast(data, at, second >> 4 & 3, source_cid, sender)
        if second & 0x08:
            require(destination_cid is None, "a group address is compressed with a context")
            destination, at = _multicast(data, at, second & 3)
        else:
            destination, at = self._unicast(data, at, second & 3, destination_cid, to)
        packet = Packet(source, destination, hop_limit, data[at:], next_header)
        return Received(to, packet, source_cid, destination_cid)

    def _unicast(
        self, data: bytes, at: int, mode: int, cid: int | None, node: int
    ) -> tuple[IPv6Address, int]:
        end = at + (16, 8, 2, 0)[mode]
        inline = int.from_bytes(data[at:end])
        if mode == 0:
            return IPv6Address(inline), end
        require(cid is None or cid in self.contexts, f"context {cid} is used, and there is none")
        context = LINK_LOCAL if cid is None else self.contexts[cid]
        last_bits = (inline, interface_id(inline), interface_id(node))[mode - 1]
        return context.network_address + (last_bits & int(context.hostmask)), end


def _multicast(data: bytes, at: int, mode: int) -> tuple[IPv6Address, int]:
    end = at + (16, 6, 4, 1)[mode]
    inline = data[at:end]
    if mode:
        scope, group = (b"\2", inline) if mode == 3 else (inline[:1], inline[1:])
        inline = b"\xff" + scope + group.rjust(14, b"\0")
    return IPv6Address(inline), end
