"""One run of the driver: commands go in, and every frame that comes out is read and judged."""

import contextlib
import re
import socket
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from ipaddress import IPv6Address, IPv6Network
from pathlib import Path
from typing import IO, Literal, NamedTuple

from ndverifier.capture import Frame
from ndverifier.lowpan import Reassembler, make_frames
from ndverifier.message_rules import MessageRules, Role
from ndverifier.messages import Kind, Message, Packet, Violation, read_message, require
from solvable.kit.upstream import Runner

Medium = Literal["ideal", "mesh-under", "lr-wpan"]
# Several times what the largest scenario needs. They stop a submission that floods.
_MAX_EVENTS = 1_000_000
_MAX_LINE = 1000
_MEMORY_BYTES = 2 << 30
_BINDING = re.compile(
    r"(\S+) lladdr ((?:[0-9a-f]{2}:){5}[0-9a-f]{2}) rovr ([0-9a-f]+) expires (\d+)"
)


class Sent(NamedTuple):
    time_s: float
    node: int
    to: int
    message: Message
    source_cid: int | None
    destination_cid: int | None


class Trace(NamedTuple):
    """`number` is a result's status, or the sequence number of an answered ping."""

    time_s: float
    node: int
    kind: str
    address: IPv6Address
    number: int


class Binding(NamedTuple):
    link_address: bytes
    rovr: bytes
    expires_s: int


@dataclass
class State:
    addresses: set[IPv6Address] = field(default_factory=set)
    bindings: dict[IPv6Address, Binding] = field(default_factory=dict)


@dataclass
class Record:
    """What is kept of a simulation, even one that breaks off."""

    commands: list[str] = field(default_factory=list)
    frames: list[Frame] = field(default_factory=list)
    sent: list[Sent] = field(default_factory=list)
    traces: list[Trace] = field(default_factory=list)
    now_s: float = 0.0


class Simulation:
    """`contexts` are those that frames are read with. It learns a border router's by itself."""

    def __init__(self, channel: socket.socket, runner: Runner, record: Record) -> None:
        self.record = record
        self.rules: dict[int, MessageRules] = {}
        self.contexts: dict[int, IPv6Network] = {}
        self.is_judging = True
        self._channel, self._lines, self._runner = channel, channel.makefile("rb"), runner
        self._reassembler = Reassembler(self.contexts)
        self._unsent = self._event_count = self._until_us = 0
        self._states: dict[int, State] = {}

    @property
    def now_s(self) -> float:
        return self.record.now_s

    def command(self, name: str, node: int, *words: object) -> None:
        """It happens at the present time, when the simulation next runs."""
        self.record.commands.append(" ".join(map(str, (name, node, *words))))

    def add_node(
        self,
        node: int,
        role: Role,
        attributes: Mapping[str, int],
        prefix: IPv6Network | None = None,
        medium: Medium = "ideal",
    ) -> None:
        """Lifetimes are in seconds."""
        self._reassembler.is_mesh_under = medium == "mesh-under"
        rovr_length = attributes.get("RovrLength", 8)
        self.rules[node] = MessageRules(node, role, rovr_length, "BuildRoutes" in attributes)
        pairs = (f"{k} {v}{'s' if k.endswith('Lifetime') else ''}" for k, v in attributes.items())
        self.command("node", node, medium, role, prefix[0] if prefix else "::", *pairs)

    def change(self, name: str, node: int, network: IPv6Network) -> None:
        self.command(name, node, network.network_address, network.prefixlen)

    def set_up(self, node: int, is_up: bool) -> None:
        self.command("up" if is_up else "down", node)
        # What is due in this same instant may go out before the command.
        if not is_up:
            self.run_to(self.now_s)
        self.rules[node].silent = not is_up
        self.rules[node].reboot()

    def set_radio(self, node: int, is_on: bool) -> None:
        self.command("radio", node, int(is_on))
        self.rules[node].silent = not is_on

    def inject(self, node: int, sender: int, packet: Packet, source_cid: int | None = None) -> None:
        to = 0xFFFF if packet.destination.is_multicast else node
        for frame in make_frames(packet, len(self.record.frames) % 0x10000, source_cid):
            self.inject_frame(node, Frame(self.now_s, sender, to, frame))

    def inject_frame(self, node: int, frame: Frame) -> None:
        self.record.frames.append(frame)
        self.command("inject", node, frame.sender, frame.payload.hex())

    def state(self, node: int) -> State:
        self._states[node] = State()
        self.command("state", node)
        self.run_to(self.now_s)
        return self._states.pop(node)

    def run_to(self, time_s: float, *, at_frames: bool = False, at_bindings: bool = False) -> None:
        """The flags make it pause early, after a frame or a change of a global binding."""
        self._until_us = round(max(time_s, self.now_s) * 1e6)
        self.command("run", 0, self._until_us, int(at_frames), int(at_bindings))
        self._flush()
        while True:
            line = self._lines.readline(_MAX_LINE).decode(errors="replace")
            if not line:
                raise ConnectionResetError
            try:
                if self._take(line):
                    return
            except (ValueError, KeyError, IndexError):
                raise Violation(f"the simulation reported {line.strip()!r}") from None

    def end(self) -> None:
        self.command("end", 0)
        self._flush()

    def _flush(self) -> None:
        left_s = self._runner.deadline - time.monotonic()
        self._channel.settimeout(max(1e-3, min(self._runner.command_limit_s, left_s)))
        lines = self.record.commands[self._unsent :]
        self._unsent += len(lines)
        self._channel.sendall("".join(f"{line}\n" for line in lines).encode())

    def _take(self, line: str) -> bool:
        """Whether the line ends a run."""
        self._event_count += 1
        require(self._event_count < _MAX_EVENTS, "it floods the network")
        if time.monotonic() > self._runner.deadline:
            raise TimeoutError
        kind, microseconds, name, *words = line.split()
        node = int(name)
        is_from_stranger = kind == "frame" and node not in self.rules
        if is_from_stranger or not 0 <= int(microseconds) <= self._until_us:
            raise ValueError
        self.record.now_s = int(microseconds) / 1e6
        if kind == "frame":
            self._take_frame(
                Frame(self.now_s, node, int(words[0]) & 0xFFFF, bytes.fromhex(words[1]))
            )
        elif kind == "address":
            self._states[node].addresses.add(IPv6Address(words[0]))
        elif kind == "binding":
            self._take_binding(self._states[node], " ".join(words))
        elif kind != "paused":
            number = int(words[1]) if words[1:] else 0
            self.record.traces.append(Trace(self.now_s, node, kind, IPv6Address(words[0]), number))
        return kind == "paused"

    def _take_frame(self, frame: Frame) -> None:
        self.record.frames.append(frame)
        if not self.is_judging:
            return
        try:
            received = self._reassembler.read(frame.sender, frame.to, frame.payload)
            if received is None:
                return
            message = read_message(received.packet)
            self.rules[frame.sender].judge(self.now_s, received.to, message)
        except Violation as violation:
            raise Violation(f"node {frame.sender:#x}: {violation}") from None
        if message.kind == Kind.RA and self.rules[frame.sender].role == "border-router":
            self.contexts.update({it.cid: it.network for it in message.contexts})
        cids = (received.source_cid, received.destination_cid)
        self.record.sent.append(Sent(self.now_s, frame.sender, received.to, message, *cids))

    @staticmethod
    def _take_binding(state: State, line: str) -> None:
        match = _BINDING.fullmatch(line)
        if not match or IPv6Address(match[1]) in state.bindings:
            raise Violation(f"the binding table has a repeated or wrong line: {line!r}")
        link_address, rovr = bytes.fromhex(match[2].replace(":", "")), bytes.fromhex(match[3])
        state.bindings[IPv6Address(match[1])] = Binding(link_address, rovr, int(match[4]))


@contextlib.contextmanager
def simulate(runner: Runner, driver: Path, seed: int, record: Record) -> Iterator[Simulation]:
    """A crash or a hang becomes a Violation."""
    ours, theirs = socket.socketpair()
    argv = ["prlimit", f"--data={_MEMORY_BYTES}", str(driver), str(theirs.fileno()), str(seed)]
    with ours, tempfile.TemporaryFile() as output:
        with theirs:
            process = subprocess.Popen(
                runner.wrap(argv),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                pass_fds=[theirs.fileno()],
                cwd="/",
            )
        watcher = threading.Thread(target=_hang_up_after, args=(process, ours))
        watcher.start()
        try:
            simulation = Simulation(ours, runner, record)
            yield simulation
            simulation.end()
            watcher.join(runner.command_limit_s)
            if process.returncode != 0:
                raise TimeoutError if watcher.is_alive() else ConnectionResetError
        except TimeoutError:
            raise Violation("the simulation hangs, or the time for tests has run out") from None
        except ConnectionError:
            raise Violation(f"the simulation crashed: {_tail(output)}") from None
        finally:
            process.kill()
            watcher.join()


def _hang_up_after(process: subprocess.Popen[bytes], channel: socket.socket) -> None:
    """A child of the driver could hold the channel open, and turn a crash into a long wait."""
    process.wait()
    channel.shutdown(socket.SHUT_RDWR)


def _tail(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, 2) - 600))
    return output.read(600).decode(errors="replace").strip()
