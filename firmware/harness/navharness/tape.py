"""The tape: a drive's requests, preloaded into RAM that only the harness can read."""

import struct

from .framing import OVERHEAD_BYTES
from .layout import TAPE
from .protocol import encode_requests
from .records import Kind, Stream

_HEADER = struct.Struct("<4sI")  # tape_t in board_mps2.c
_START_AND_FINISH_BYTES = 2 * OVERHEAD_BYTES + 4

TAPE_CAPACITY_BYTES = TAPE.size_bytes - _HEADER.size - _START_AND_FINISH_BYTES
"""For samples: 31 minutes of 200 Hz IMU, 100 Hz wheel and 1 Hz GNSS."""


def tape_bytes(stream: Stream) -> int:
    """How much of TAPE_CAPACITY_BYTES a drive takes."""
    return sum(
        len(records) * (records.itemsize + OVERHEAD_BYTES) for records in map(stream.records, Kind)
    )


def record_tape(stream: Stream) -> bytes:
    if tape_bytes(stream) > TAPE_CAPACITY_BYTES:
        raise ValueError(
            f"the drive takes {tape_bytes(stream)} bytes, and the tape holds {TAPE_CAPACITY_BYTES}"
        )
    requests = encode_requests(stream)
    return _HEADER.pack(b"TAPE", len(requests)) + requests
