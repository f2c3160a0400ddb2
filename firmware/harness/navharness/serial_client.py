"""Replays a drive over a serial port, in lock step: one request, one reply."""

import contextlib
import socket
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import serial
from numpy.typing import NDArray

from . import framing, process, qemu
from .build import Firmware
from .errors import LinkError
from .failure import Failure, Narrator
from .protocol import Reply, Result, encode_requests, solutions_in
from .records import Stream

__all__ = ["LinkError", "SerialReplay", "emulated_board", "replay_serial"]

BAUD = 115_200
TIMEOUT_S = 10.0
"""For one request with its retries. It must outlast the harness's watchdog of 2 s."""

_RETRY_S = 0.2
_LONGEST_EXCHANGE_BITS = 1000


@dataclass(frozen=True)
class SerialReplay:
    solutions: NDArray[np.void]
    """A SOLUTION per reported sample, up to a failure."""
    stack_bytes: int
    failure: Failure | None
    retries: int
    """Requests that had to be sent again."""


class _Link:
    def __init__(self, port: serial.Serial, timeout_s: float) -> None:
        self._port = port
        self._timeout_s = timeout_s
        self._partial = b""
        self.retries = 0

    def exchange(self, request: bytes, sequence: int) -> framing.Frame | None:
        """Send until the reply comes. Safe, because the harness knows a retry by its number."""
        deadline = time.monotonic() + self._timeout_s
        while time.monotonic() < deadline:
            # The leading zero ends whatever noise the harness has collected.
            self._port.write(b"\0" + request + b"\0")
            if reply := self._await_reply(sequence):
                return reply
            self.retries += 1
        return None

    def _await_reply(self, sequence: int) -> framing.Frame | None:
        deadline = time.monotonic() + (self._port.timeout or 0)
        while time.monotonic() < deadline:
            self._partial += self._port.read_until(b"\0")
            if self._partial.endswith(b"\0"):
                frame, self._partial = framing.decode(self._partial[:-1]), b""
                # Not a late reply to an earlier request, nor an echo of this one.
                if frame and frame.sequence == sequence and frame.type in tuple(Reply):
                    return frame
        return None


def replay_serial(
    port: str,
    stream: Stream,
    *,
    baud: int = BAUD,
    firmware: Firmware | None = None,
    timeout_s: float = TIMEOUT_S,
) -> SerialReplay:
    """`port` is a device or a pyserial URL. With `firmware`, failures name the function."""
    retry_s = _RETRY_S + _LONGEST_EXCHANGE_BITS / baud
    try:
        opened = serial.serial_for_url(port, baud, timeout=retry_s, write_timeout=timeout_s)
    except (OSError, ValueError) as error:
        raise LinkError(f"cannot open {port}: {error}") from error

    link = _Link(opened, timeout_s)
    with opened:
        try:
            opened.reset_input_buffer()
            replies = list(_converse(link, stream, f"{port} at {baud} baud"))
        except OSError as error:
            raise LinkError(f"lost {port}: {error}") from error

    result = Result.unpack(replies[-1].payload)
    failure = Narrator(stream, firmware.engine_symbols if firmware else None).explain(result)
    return SerialReplay(solutions_in(replies), result.stack_bytes, failure, link.retries)


def _converse(link: _Link, stream: Stream, port_name: str) -> Iterator[framing.Frame]:
    """Yields the replies that carry something; the last is the result."""
    requests = encode_requests(stream).split(b"\0")[:-1]
    for index, request in enumerate(requests):
        reply = link.exchange(request, index % 256)
        if reply is None and index == 0:
            raise LinkError(
                f"no answer from {port_name}: check the cable, the baud rate, "
                "and that the harness is flashed and running"
            )
        if reply is None:
            raise LinkError(f"{port_name} fell silent after {index} of {len(requests)} requests")
        if reply.type != Reply.ACK:
            yield reply
        if reply.type == Reply.RESULT:
            return
    raise LinkError(f"{port_name} ended the drive without a result")


@contextlib.contextmanager
def emulated_board(firmware: Firmware, *, wrap: process.Wrap = list) -> Iterator[str]:
    """Run the firmware on QEMU, unmetered, and yield its UART as a port for `replay_serial`."""
    with contextlib.ExitStack() as stack:
        log = stack.enter_context(tempfile.TemporaryFile())
        # QEMU inherits a socket that already listens, so there is no race for the port.
        with socket.create_server(("127.0.0.1", 0)) as listener:
            uart = f"socket,id=uart,fd={listener.fileno()},server=on,wait=off,nodelay=on"
            argv = [*qemu.command(firmware), "-chardev", uart, "-serial", "chardev:uart"]
            folder = firmware.harness_elf.parent
            child = stack.enter_context(process.spawn(argv, folder, wrap, log, [listener.fileno()]))
            url = f"socket://127.0.0.1:{listener.getsockname()[1]}"
        try:
            yield url
        except LinkError as error:
            if child.poll() is not None:
                error.add_note(f"QEMU has ended: {process.read_text(log, 2000)}")
            raise
