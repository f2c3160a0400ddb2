"""Frames on the wire, as in src/frame.h: COBS(type, sequence, payload, CRC-32), then a zero."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

OVERHEAD_BYTES = 8
"""What a frame adds to its payload."""

_CRC_BYTES = 4
_ALL_ONES = 0xFFFFFFFF
_CRC_TABLE = np.array(
    [zlib.crc32(bytes([byte]), _ALL_ONES) ^ _ALL_ONES for byte in range(256)], np.uint32
)


@dataclass(frozen=True)
class Frame:
    type: int
    sequence: int
    payload: bytes


def encode(
    types: NDArray[np.uint8], sequences: NDArray[np.uint8], payloads: NDArray[np.uint8]
) -> NDArray[np.uint8]:
    """One frame per row of `payloads`. The loops run over byte positions, across all frames."""
    count, payload_bytes = payloads.shape
    wire = np.zeros((payload_bytes + OVERHEAD_BYTES, count), np.uint8)
    crc_start = 3 + payload_bytes
    wire[1], wire[2], wire[3:crc_start] = types, sequences, payloads.T

    crc = np.full(count, _ALL_ONES, np.uint32)
    for row in wire[1:crc_start]:
        crc = _CRC_TABLE.take(crc.astype(np.uint8) ^ row) ^ (crc >> 8)
    wire[crc_start:-1] = (~crc).astype("<u4").view(np.uint8).reshape(count, _CRC_BYTES).T

    # The first byte and every zero become the distance to the next zero.
    distance = np.zeros(count, np.uint8)
    for row in wire[-2::-1]:
        distance += 1
        is_zero = row == 0
        row += distance * is_zero
        distance *= ~is_zero
    return wire.T


def decode(wire: bytes) -> Frame | None:
    """The frame in the bytes between two zeros, or None if it is damaged."""
    if len(wire) < OVERHEAD_BYTES - 1 or 0 in wire:
        return None
    plain, link = bytearray(wire), 0
    while link < len(wire):
        plain[link] = 0
        link += wire[link]
    body, crc = bytes(plain[1:-_CRC_BYTES]), plain[-_CRC_BYTES:]
    if link != len(wire) or zlib.crc32(body) != int.from_bytes(crc, "little"):
        return None
    return Frame(body[0], body[1], body[2:])
