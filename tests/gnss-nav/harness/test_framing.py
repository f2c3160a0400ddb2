import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from navharness import framing
from navharness.layout import HARNESS_DIR

quick = settings(derandomize=True, database=None, deadline=None, max_examples=25)
byte = st.sampled_from([0, 1, 255]) | st.integers(0, 255)
frames = st.builds(framing.Frame, byte, byte, st.lists(byte, max_size=36).map(bytes))


def by_definition(frame):
    """COBS: each run of non-zero bytes follows its length plus one."""
    body = bytes([frame.type, frame.sequence]) + frame.payload
    body += zlib.crc32(body).to_bytes(4, "little")
    return b"".join(bytes([len(run) + 1]) + run for run in body.split(b"\0")) + b"\0"


@pytest.fixture(scope="module")
def echo_in_c(host_program):
    return host_program("echo_frames", HARNESS_DIR / "src" / "frame.c")


@quick
@given(frames)
def test_python_encodes_and_decodes_by_the_definition(frame):
    header = np.array([[frame.type], [frame.sequence]], np.uint8)
    wire = framing.encode(*header, np.frombuffer(frame.payload, np.uint8)[None]).tobytes()
    assert wire == by_definition(frame)
    assert framing.decode(wire[:-1]) == frame


@quick
@given(st.lists(st.tuples(st.binary(max_size=120), frames), max_size=8), st.integers(1, 100))
def test_c_finds_every_frame_among_noise_however_the_bytes_arrive(echo_in_c, parts, chunk_bytes):
    noisy = b"".join(noise + b"\0" + by_definition(frame) for noise, frame in parts)
    assert echo_in_c(noisy, str(chunk_bytes)) == b"".join(by_definition(f) for _, f in parts)


def test_both_ends_drop_a_frame_with_any_bit_flipped_or_byte_lost(echo_in_c):
    wire = by_definition(framing.Frame(1, 0, bytes(range(8)) * 4))[:-1]
    damaged = [wire[:i] + wire[i + 1 :] for i in range(len(wire))]
    damaged += [
        wire[:i] + bytes([wire[i] ^ 1 << bit]) + wire[i + 1 :]
        for i in range(len(wire))
        for bit in range(8)
    ]
    assert not any(map(framing.decode, damaged))
    assert echo_in_c(b"\0".join(damaged) + b"\0") == b""


def test_c_drops_an_overlong_frame_even_if_it_starts_with_an_intact_one(echo_in_c):
    longest = by_definition(framing.Frame(1, 2, b"x" * 36))
    too_long = by_definition(framing.Frame(1, 2, b"x" * 37))
    assert echo_in_c(too_long + longest[:-1] + b"tail\0" + longest) == longest
