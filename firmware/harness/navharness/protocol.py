"""What frames mean; the other end is src/protocol.h."""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from . import framing
from .records import SOLUTION, Kind, Stream


class Request(IntEnum):
    """Beyond the three that share their value with Kind."""

    IMU_REPORTED = 3
    START = 4
    FINISH = 5


class Reply(IntEnum):
    ACK = 0x80
    SOLUTION = 0x81
    RESULT = 0x82


class Status(IntEnum):
    OK = 0
    HANG = 1
    FAULT = 2
    NAN = 3
    STACK_OVERFLOW = 4
    SUPERVISOR_CALL = 5
    STRAY_WRITE = 6
    NO_ENGINE = 7
    BAD_REQUEST = 8
    OUT_OF_SEQUENCE = 9


@dataclass(frozen=True)
class Result:
    """result_t."""

    status: Status
    calls: int
    stack_bytes: int
    pc: int
    lr: int
    cfsr: int
    address: int

    @classmethod
    def unpack(cls, payload: bytes) -> "Result":
        status, *details = struct.unpack("<7I", payload)
        return cls(Status(status), *details)


def _one_request(request: Request, index: int, payload: bytes) -> bytes:
    types, sequences = np.array([[request], [index % 256]], np.uint8)
    return framing.encode(types, sequences, np.frombuffer(payload, np.uint8)[None]).tobytes()


def encode_requests(stream: Stream) -> bytes:
    """A whole drive: START, a frame per sample, FINISH. Sequence numbers count up from 0."""
    widths = [stream.records(kind).itemsize + framing.OVERHEAD_BYTES for kind in Kind]
    padded = np.zeros((len(stream.order), max(widths)), np.uint8)
    for kind in Kind:
        records = np.ascontiguousarray(stream.records(kind))
        arrivals = np.flatnonzero(stream.order == kind)
        types = np.full(len(records), kind, np.uint8)
        if kind is Kind.IMU:
            types[stream.report] = Request.IMU_REPORTED
        payloads = records.view(np.uint8).reshape(len(records), records.itemsize)
        sequences = (arrivals + 1).astype(np.uint8)
        padded[arrivals, : widths[kind]] = framing.encode(types, sequences, payloads)
    in_frame = np.arange(max(widths)) < np.array(widths)[:, None]
    return (
        _one_request(Request.START, 0, struct.pack("<f", stream.metres_per_tick))
        + padded[in_frame[stream.order]].tobytes()
        + _one_request(Request.FINISH, len(stream.order) + 1, b"")
    )


def solutions_in(replies: Iterable[framing.Frame]) -> NDArray[np.void]:
    payloads = (reply.payload for reply in replies if reply.type == Reply.SOLUTION)
    return np.frombuffer(bytearray().join(payloads), SOLUTION)
