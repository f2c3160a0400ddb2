"""One node of the submission among scripted neighbours."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from ipaddress import IPv6Address, IPv6Network
from random import Random

from ndverifier.addresses import (
    ALL_NODES,
    FIRST_GROUP,
    address_in,
    draw_address,
    draw_nodes,
    draw_prefix,
    link_address,
    link_local,
)
from ndverifier.message_rules import AT_ONCE_S, TICK_S, Role, registered_address
from ndverifier.messages import (
    FROM_ROUTER,
    SOLICITED,
    WANTS_ROUTING,
    Abro,
    Capability,
    Context,
    Kind,
    Message,
    Packet,
    Prefix,
    Registration,
    Status,
    Violation,
    require,
)
from ndverifier.simulation import Sent, Simulation, State

DAY_S = 86_400
LONGEST_WAIT = 1.5
# An RS, then the link-local address, then the others.
JOIN_S = 1 + 5 + 5 + 1
Policy = Callable[[Message], int | None]


def accept(_: Message) -> int | None:
    return Status.SUCCESS


def ignore(_: Message) -> int | None:
    return None


def require_between(value_s: float, least_s: float, most_s: float, what: str) -> None:
    require(
        least_s - TICK_S <= value_s <= most_s + AT_ONCE_S,
        f"{what} came after {value_s:.3f} s, not after {least_s:g} to {most_s:g} s",
    )


def require_waits(sent: Sequence[Sent], waits_s: Sequence[float], what: str) -> None:
    """The first of `sent` are so far apart."""
    require(len(sent) > len(waits_s), f"{what} was sent {len(sent)} times, not {len(waits_s) + 1}")
    for number, wait_s in enumerate(waits_s):
        gap_s = sent[number + 1].time_s - sent[number].time_s
        require_between(gap_s, wait_s, wait_s * LONGEST_WAIT, f"repeat {number + 1} of {what}")


@dataclass
class ScriptedRouter:
    """It stands for its border router too. A policy gives a status, or None to be mute."""

    testbed: "Testbed"
    node: int
    abro: Abro | None
    prefixes: tuple[Prefix, ...]
    contexts: tuple[Context, ...] = ()
    lifetime_s: int = 0xFFFF
    capabilities: int | None = Capability.E | Capability.L | Capability.D
    answers_solicitations: bool = True
    on_request: Policy = accept
    on_report: Policy = accept
    granted_minutes: int | None = None

    def advertisement(self, destination: IPv6Address = ALL_NODES) -> Message:
        return Message(
            Kind.RA,
            link_local(self.node),
            destination,
            router_lifetime_s=self.lifetime_s,
            link_address=link_address(self.node),
            capabilities=self.capabilities,
            abro=self.abro,
            prefixes=self.prefixes,
            contexts=self.contexts,
        )

    def advertise(self) -> None:
        self.testbed.send(self.node, self.advertisement())

    def publish(self, contexts: Sequence[Context] | None = None) -> None:
        """Advertise as a new version."""
        if contexts is not None:
            self.contexts = tuple(contexts)
            self.testbed.simulation.contexts.update({it.cid: it.network for it in contexts})
        self.abro = self.abro and replace(self.abro, version=self.abro.version + 1)
        self.advertise()
        self.testbed.run(AT_ONCE_S)

    def answer(self, ns: Message, status: int) -> Message:
        request = ns.request
        minutes = request.minutes and (self.granted_minutes or request.minutes)
        answer, destination = replace(request, status=status, minutes=minutes), ns.source
        if self.capabilities is None:
            answer = replace(answer, tid=None, flags=0)
            destination = link_local(self.testbed.node) if status else ns.source
        flags = FROM_ROUTER | SOLICITED
        source = link_local(self.node)
        return Message(Kind.NA, source, destination, 255, ns.target, flags, registration=answer)

    @staticmethod
    def confirmation(dar: Message, status: int) -> Message:
        answer = replace(dar.request, status=status)
        return Message(Kind.DAC, dar.destination, dar.source, 61, dar.target, registration=answer)

    def hear(self, message: Message) -> None:
        if message.kind == Kind.RS and self.answers_solicitations:
            self.testbed.send(self.node, self.advertisement(message.source))
        elif message.kind == Kind.NS and message.registration:
            if (status := self.on_request(message)) is not None:
                self.testbed.send(self.node, self.answer(message, status))
        elif message.kind == Kind.DAR and (status := self.on_report(message)) is not None:
            self.testbed.send(self.node, self.confirmation(message, status))


@dataclass
class Testbed:
    """`start` makes the node. Scripted routers answer in the instant that they are asked."""

    simulation: Simulation
    rng: Random
    role: Role
    routers: list[ScriptedRouter] = field(default_factory=list)
    _heard: int = 0

    def __post_init__(self) -> None:
        self._unused = draw_nodes(self.rng, 64)
        self.node = self.new_neighbour()
        self.prefix = draw_prefix(self.rng)
        self.link_local = link_local(self.node)
        self.address = address_in(self.prefix, self.node)
        self.far_away = draw_address(self.rng, draw_prefix(self.rng))

    @property
    def now_s(self) -> float:
        return self.simulation.now_s

    def new_neighbour(self) -> int:
        return self._unused.pop()

    def start(self, attributes: Mapping[str, int] | None = None) -> None:
        drawn = {"RovrLength": self.rng.choice((8, 16, 24, 32)), **(attributes or {})}
        self.simulation.add_node(self.node, self.role, drawn, self.prefix)

    def add_router(self, prefix: IPv6Network | None = None) -> ScriptedRouter:
        """With another prefix, it speaks for another border router."""
        prefix = prefix or self.prefix
        abro = Abro(prefix[1], self.rng.randrange(1 << 16, 1 << 31))
        if self.routers and prefix == self.prefix:
            abro = self.routers[0].abro or abro
        router = ScriptedRouter(self, self.new_neighbour(), abro, (Prefix(prefix, DAY_S, DAY_S),))
        self.routers.append(router)
        return router

    def join(self, attributes: Mapping[str, int] | None = None) -> ScriptedRouter:
        """Start, and get registered at the first router. A border router only starts."""
        router = self.routers[0] if self.routers else self.add_router()
        self.start(attributes)
        self.run(JOIN_S)
        if self.role != "border-router":
            require(self.sent(Kind.RS), "it sent no RS")
            for address in (self.link_local, self.address):
                self.last_request(address)
        return router

    def do(self, command: str, *words: object) -> None:
        self.simulation.command(command, self.node, *words)

    def send(self, sender: int, what: Message | Packet, source_cid: int | None = None) -> None:
        packet = what.packet() if isinstance(what, Message) else what
        self.simulation.inject(self.node, sender, packet, source_cid)

    def run(self, duration_s: float, until: Callable[[Sent], object] | None = None) -> Sent | None:
        """Gives the first new message for which `until` holds, and stops there."""
        end_s, sent, found = self.now_s + duration_s, self.simulation.record.sent, None
        while found is None:
            self.simulation.run_to(end_s, at_frames=True)
            for it in sent[self._heard :]:
                for router in self.routers:
                    if it.to == router.node or it.to >= FIRST_GROUP:
                        router.hear(it.message)
                found = found or (it if until and until(it) else None)
            self._heard = len(sent)
            if self.now_s >= end_s - 1e-6:
                break
        return found

    def expect(self, within_s: float, what: str, until: Callable[[Sent], object]) -> Sent:
        found = self.run(within_s + AT_ONCE_S, until)
        if found is None:
            raise Violation(f"{what} did not come within {within_s:g} s")
        return found

    def expect_request(self, address: IPv6Address, within_s: float) -> Sent:
        """The routers have heard it, and their answer is on its way."""
        return self.expect(within_s, f"a request for {address}", lambda it: is_request(it, address))

    def expect_solicitation(self, within_s: float) -> Sent:
        return self.expect(within_s, "an RS", lambda it: it.message.kind == Kind.RS)

    def sent(self, kind: Kind, since_s: float = 0) -> list[Sent]:
        return [
            it
            for it in self.simulation.record.sent
            if it.message.kind == kind and it.time_s >= since_s
        ]

    def requests(self, address: IPv6Address, since_s: float = 0) -> list[Sent]:
        return [it for it in self.sent(Kind.NS, since_s) if is_request(it, address)]

    def last_request(self, address: IPv6Address) -> Sent:
        requests = self.requests(address)
        require(requests, f"it did not register {address}")
        return requests[-1]

    def deregistrations(self, since_s: float = 0) -> list[Sent]:
        found = [it for it in self.sent(Kind.NS, since_s) if it.message.registration]
        return [it for it in found if it.message.request.minutes == 0]

    def traced(self, kind: str, since_s: float = 0) -> list[tuple[IPv6Address, int]]:
        traces = self.simulation.record.traces
        return [
            (it.address, it.number) for it in traces if it.kind == kind and it.time_s >= since_s
        ]

    def state(self) -> State:
        return self.simulation.state(self.node)

    def reactions(
        self, sender: int, what: Message | Packet, *kinds: Kind, source_cid: int | None = None
    ) -> list[Sent]:
        """What it sends at once, of these kinds."""
        start = len(self.simulation.record.sent)
        self.send(sender, what, source_cid)
        self.run(AT_ONCE_S + TICK_S)
        return [it for it in self.simulation.record.sent[start:] if it.message.kind in kinds]

    def ping(self, destination: IPv6Address) -> Sent | None:
        """Have the node send an echo request."""
        self.do("ping", destination, 1, self.rng.choice((8, 40, 200)))
        return self.run(AT_ONCE_S, lambda it: it.message.kind == Kind.PING)

    def is_answering(
        self, sender: int, address: IPv6Address, source: IPv6Address, source_cid: int | None = None
    ) -> bool:
        """Whether an echo request gets its reply."""
        ping = echo_request(source, address)
        pongs = self.reactions(sender, ping, Kind.PONG, source_cid=source_cid)
        return any((it.message.source, it.message.destination) == (address, source) for it in pongs)

    def request(
        self, sender: int, address: IPv6Address, rovr: bytes, tid: int, minutes: int = 10
    ) -> Message:
        """A scripted host's NS to the node."""
        return Message(
            Kind.NS,
            link_local(sender),
            self.link_local,
            target=address,
            link_address=link_address(sender),
            registration=Registration(rovr, tid, minutes, flags=WANTS_ROUTING),
        )

    def add_host(self) -> tuple[int, bytes]:
        """A neighbour whose link-local address the node has accepted, and its ROVR."""
        host, rovr = self.new_neighbour(), self.rng.randbytes(self.rng.choice((8, 16, 24, 32)))
        ns = self.request(host, link_local(host), rovr, 240, minutes=2000)
        statuses = [it.message.request.status for it in self.reactions(host, ns, Kind.NA)]
        require(statuses == [0], f"a new link-local address got the statuses {statuses}")
        return host, rovr

    def solicit(self) -> list[Message]:
        """The RAs that a new neighbour gets."""
        host, start_s = self.new_neighbour(), self.now_s
        self._unused.insert(0, host)
        self.send(host, router_solicitation(host))
        self.run(2 + AT_ONCE_S)
        answers = [it for it in self.sent(Kind.RA, start_s) if it.to == host]
        for it in answers:
            require(it.message.destination == link_local(host), "its RA is not for who asked")
        return [it.message for it in answers]


def is_request(sent: Sent, address: IPv6Address) -> bool:
    """Whether it registers the address, for more than no time."""
    ns = sent.message
    if ns.kind != Kind.NS or not ns.registration:
        return False
    return ns.registration.minutes > 0 and registered_address(ns) == address


def echo_request(source: IPv6Address, destination: IPv6Address) -> Message:
    return Message(Kind.PING, source, destination, 60, raw=b"\0\0\0\1ping")


def router_solicitation(sender: int) -> Message:
    source, group = link_local(sender), IPv6Address("ff02::2")
    return Message(Kind.RS, source, group, link_address=link_address(sender), capabilities=0)


def spoil(message: Message) -> dict[str, Packet]:
    """Copies that fail the validity checks of RFC 4861 or RFC 6775, each in one way."""
    packet = message.packet()
    data = packet.payload
    is_routed = message.kind in (Kind.DAR, Kind.DAC)
    spoiled = {
        "a wrong checksum": replace(packet, payload=data[:3] + bytes([data[3] ^ 0x5A]) + data[4:]),
        "an unknown code": packet.with_payload(data[:1] + b"\5" + data[2:]),
        "an option of length zero": packet.with_payload(data + b"\x63\0" + bytes(6)),
        "an option that runs past the end": packet.with_payload(data + b"\x63\2" + bytes(6)),
        "too few bytes": packet.with_payload(data[: len(data) - 8 if is_routed else 7]),
    }
    if not is_routed:
        spoiled["a hop limit of 254"] = replace(packet, hop_limit=254)
    return spoiled
