import contextlib
import dataclasses
import os
import select
import socket
import threading
import tty

import numpy as np
import pytest

from navharness.emulator import FailureKind, replay
from navharness.layout import TAPE
from navharness.serial_client import LinkError, emulated_board, replay_serial


@pytest.fixture(scope="module")
def port(probe):
    with emulated_board(probe) as url:
        yield url


@contextlib.contextmanager
def cable(url, to_board=lambda index, frame: frame, to_host=lambda index, frame: frame):
    """A pty joined to the board, through functions that may change each frame."""
    master, slave = os.openpty()
    tty.setraw(slave)
    board = socket.create_connection(("127.0.0.1", int(url.rpartition(":")[2])))
    board.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    routes = {master: (board.fileno(), to_board), board.fileno(): (master, to_host)}
    unplugged = threading.Event()

    def carry():
        partial, counts = dict.fromkeys(routes, b""), dict.fromkeys(routes, 0)
        while not unplugged.is_set():
            for source in select.select(list(routes), [], [], 0.05)[0]:
                *frames, partial[source] = (partial[source] + os.read(source, 999)).split(b"\0")
                sink, change = routes[source]
                for frame in filter(None, frames):
                    os.write(sink, change(counts[source], frame + b"\0"))
                    counts[source] += 1

    thread = threading.Thread(target=carry)
    thread.start()
    try:
        yield os.ttyname(slave)
    finally:
        unplugged.set()
        thread.join()
        board.close()
        os.close(master)
        os.close(slave)


def test_serial_and_tape_agree_on_drive_after_drive(probe, port, make_stream, tmp_path):
    for stream in (make_stream(3), make_stream(1)):  # Sequence numbers wrap in the first.
        taped, wired = replay(probe, stream, tmp_path), replay_serial(port, stream)
        assert wired.failure is None
        assert wired.solutions.tobytes() == taped.solutions.tobytes()
        assert wired.stack_bytes == taped.stack_bytes


def test_damage_in_either_direction_changes_no_solution(probe, port, make_stream, tmp_path):
    faults = {
        0: lambda frame: b"\xff" * 100 + frame,
        11: lambda frame: frame[:3] + bytes([frame[3] ^ 0x10]) + frame[4:],
        27: lambda frame: frame[:-1],
        40: lambda frame: frame + frame,
        55: lambda frame: b"",
    }

    def damage(index, frame):
        return faults.get(index, bytes)(frame)

    stream = make_stream(report_every=1)
    with cable(port, damage, damage) as device:
        wired = replay_serial(device, stream)
    assert wired.retries >= 8
    assert np.array_equal(wired.solutions, replay(probe, stream, tmp_path).solutions)


@pytest.mark.parametrize(
    ("order", "kind", "words"),
    [
        (("SET_SP_AND_TRAP", 0x20001000), FailureKind.FAULT, "an undefined instruction"),
        (("READ", TAPE.start), FailureKind.FAULT, "0x21000000"),
        (("SPOIL_FIELD", 3), FailureKind.NAN, "heading_rad"),
        (("RECURSE", 600), FailureKind.STACK_OVERFLOW, "at least 4104 bytes"),
    ],
)
def test_a_failure_is_explained_and_the_board_can_start_again(
    probe, port, command, order, kind, words
):
    failed = replay_serial(port, command(*order), firmware=probe)
    assert failed.failure.kind is kind
    assert words in failed.failure.message
    assert len(failed.solutions) == 6
    again = replay_serial(port, command("RECURSE", 100))
    assert (again.failure, again.stack_bytes) == (None, 800)


def test_the_watchdog_ends_a_hang_and_retries_do_not_repeat_it(probe, port, make_stream):
    stream = make_stream()
    hung = replay_serial(port, dataclasses.replace(stream, metres_per_tick=-1), firmware=probe)
    assert hung.failure.kind is FailureKind.HANG
    assert hung.failure.message.startswith("hang in nav_init: the watchdog")
    assert hung.failure.message.endswith("in nav_init)")
    assert replay_serial(port, stream).failure is None


def test_a_missing_port_is_named(make_stream, tmp_path):
    with pytest.raises(LinkError, match=r"cannot open .*ttyNone"):
        replay_serial(str(tmp_path / "ttyNone"), make_stream())


def test_a_port_that_only_echoes_is_reported_as_silent(make_stream):
    with pytest.raises(LinkError, match="no answer from loop:// at 115200 baud"):
        replay_serial("loop://", make_stream(), timeout_s=0.3)


def test_a_cable_cut_during_the_drive_is_reported(port, make_stream):
    with (
        cable(port, to_board=lambda index, frame: frame if index < 20 else b"") as device,
        pytest.raises(LinkError, match="fell silent after"),
    ):
        replay_serial(device, make_stream(), timeout_s=1)
