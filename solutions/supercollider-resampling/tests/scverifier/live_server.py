"""A server that plays on a JACK without a sound card, with its audio threads guarded."""

import socket
import struct
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from scverifier import osc
from scverifier.native import GUARD
from scverifier.servers import Failure, Server, scratch_folder, tidy_shared_memory

RATE_HZ = 48000
MEMORY_KB = 4096
_COUNTS = struct.Struct("4x5i")  # as in guard.c
_ANSWER_S = 30
_NTP_TO_UNIX_S = 2_208_988_800
_SYNC_IDS = count(1)


@dataclass(frozen=True)
class Blocking:
    """Calls from the audio threads, from places that the guard has learnt and from others."""

    callbacks: int
    known_allocations: int
    known_locks: int
    allocations: int
    locks: int


@dataclass(frozen=True)
class LiveServer:
    process: subprocess.Popen[bytes]
    connection: socket.socket
    folder: Path
    heard: list[bytes] = field(default_factory=list)

    def send(self, *messages: osc.Message, at_s: float | None = None) -> None:
        """`at_s` is on the system's clock."""
        time_tag = osc.AT_ONCE if at_s is None else int((at_s + _NTP_TO_UNIX_S) * osc.UNITS_PER_S)
        self.connection.send(osc.bundle(time_tag, messages))

    def sync(self, at_s: float | None = None) -> None:
        number = next(_SYNC_IDS)
        self.send(("/sync", number), at_s=at_s)
        while self._answer("/synced", "i") != (number,):
            pass

    def control_bus(self, bus: int) -> float:
        self.send(("/c_get", bus))
        return self._answer("/c_set", "if")[1]

    def replies(self, address: str, tags: str) -> list[tuple[float, ...]]:
        return list(filter(None, (osc.numbers_of(it, address, tags) for it in self.heard)))

    def blocking(self) -> Blocking:
        with (self.folder / "counts").open("rb") as file:
            return Blocking(*_COUNTS.unpack(file.read(_COUNTS.size).ljust(_COUNTS.size)))

    def end_learning(self) -> None:
        with (self.folder / "counts").open("r+b") as file:
            file.write(b"\1")

    def wait_for_boot(self) -> None:
        deadline = time.monotonic() + _ANSWER_S
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                self.connection.send(osc.encode(("/status",)))
                self.connection.recv(1024)
                return
            except OSError:
                time.sleep(0.1)
        raise self._silence()

    def _answer(self, address: str, tags: str) -> tuple[float, ...]:
        deadline = time.monotonic() + _ANSWER_S
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                self.heard.append(self.connection.recv(65536))
                if numbers := osc.numbers_of(self.heard[-1], address, tags):
                    return numbers
            except TimeoutError:
                continue
        raise self._silence()

    def _silence(self) -> Failure:
        status = self.process.poll()
        with (self.folder / "server.log").open(encoding="utf-8", errors="replace") as log:
            ending = log.read(1 << 20)[-1000:]
        return Failure(
            f"{'gave no answer' if status is None else f'exited with {status}'}\n{ending}"
        )


@contextmanager
def _running(server: Server, argv: Sequence[str], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    folder = log.parent
    environment = ["env", f"HOME={folder}", f"JACK_DEFAULT_SERVER={folder.name}"]
    environment += ["JACK_NO_START_SERVER=1", "PATH=/usr/bin:/bin"]
    with log.open("wb") as output:
        command = server.runner.wrap([*environment, *argv])
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def live(server: Server) -> Iterator[LiveServer]:
    """Raises Failure."""
    with ExitStack() as stack:
        folder = stack.enter_context(scratch_folder())
        stack.enter_context(tidy_shared_memory("jack*"))
        (folder / "counts").write_bytes(bytes(_COUNTS.size))
        (folder / "counts").chmod(0o666)
        # In step with its client, and patient, so that a busy machine only slows it down.
        jack = [
            "jackd",
            "-r",
            "-S",
            "-t",
            "10000",
            "-p",
            "32",
            "-d",
            "dummy",
            "-r",
            str(RATE_HZ),
            "-p",
            "256",
        ]
        stack.enter_context(_running(server, jack, folder / "jack.log"))
        with _running(server, ["jack_wait", "-w", "-t", "20"], folder / "wait.log") as waiting:
            if waiting.wait() != 0:
                raise RuntimeError(f"JACK did not start: {(folder / 'jack.log').read_text()}")

        connection = stack.enter_context(socket.socket(type=socket.SOCK_DGRAM))
        with socket.socket(type=socket.SOCK_DGRAM) as free:
            free.bind(("127.0.0.1", 0))
            address = free.getsockname()
        stack.enter_context(tidy_shared_memory(f"SuperColliderServer_{address[1]}"))
        guard = [f"LD_PRELOAD={server.native / GUARD}", f"GUARD_COUNTS={folder / 'counts'}"]
        options = [
            "-u",
            str(address[1]),
            "-i",
            "0",
            "-o",
            "2",
            "-D",
            "0",
            "-R",
            "0",
            "-m",
            str(MEMORY_KB),
        ]
        options += ["-T", "2"] if server.kind == "supernova" else []
        argv = [*guard, *server.command, *options]
        process = stack.enter_context(_running(server, argv, folder / "server.log"))
        connection.connect(address)
        connection.settimeout(0.5)
        try:
            live_server = LiveServer(process, connection, folder)
            live_server.wait_for_boot()
            yield live_server
        except ConnectionError:
            raise Failure("closed its port") from None
