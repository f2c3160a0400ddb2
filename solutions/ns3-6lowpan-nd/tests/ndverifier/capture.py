"""Frames as a pcap file of IEEE 802.15.4, for Wireshark."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

_WITHOUT_FCS = 230
# A data frame with one PAN ID and two short addresses.
_FRAME_CONTROL = 0x8841


class Frame(NamedTuple):
    time_s: float
    sender: int
    to: int
    payload: bytes


def as_pcap(frames: Iterable[Frame]) -> bytes:
    """Puts a MAC header before each payload."""
    return pcap_of(
        (
            it.time_s,
            struct.pack("<HBHHH", _FRAME_CONTROL, n % 256, 0, it.to, it.sender) + it.payload,
        )
        for n, it in enumerate(frames)
    )


def pcap_of(timed_frames: Iterable[tuple[float, bytes]]) -> bytes:
    """Of frames that have their MAC header, and no checksum."""
    parts = [struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, 0xFFFF, _WITHOUT_FCS)]
    for time_s, frame in timed_frames:
        seconds, microseconds = divmod(round(time_s * 1e6), 1_000_000)
        parts += [struct.pack("<IIII", seconds, microseconds, len(frame), len(frame)), frame]
    return b"".join(parts)
