"""Random histories of requests, in which every answer must be the model's."""

import contextlib
from collections import Counter
from dataclasses import dataclass, replace
from ipaddress import IPv6Address

from ndverifier.addresses import address_in, draw_address, eui64, link_address, link_local
from ndverifier.dialogues.tables import Effect, Request, Tables, Unsettled
from ndverifier.dialogues.testbed import Testbed
from ndverifier.message_rules import AT_ONCE_S
from ndverifier.messages import FROM_ROUTER, Kind, Message, Registration, Status, require
from ndverifier.simulation import Sent
from ndverifier.tids import next_tid

_STEPS = 400
# Where the lollipop turns, and so where a comparison can go wrong.
_EDGES = (0, 1, 15, 16, 17, 111, 112, 126, 127, 128, 129, 144, 239, 240, 241, 254, 255)


@dataclass
class _History:
    testbed: Testbed
    tables: Tables
    hosts: list[int]
    routers: list[int]
    addresses: list[IPv6Address]
    rovrs: list[bytes]

    def step(self) -> str:
        """Sends one message, tells the model, and describes it."""
        rng, is_border = self.testbed.rng, self.testbed.role == "border-router"
        if rng.random() < (0.6 if is_border else 0.9):
            return self._request()
        address = rng.choice(self.addresses)
        return self._report(address) if is_border else self._unasked_confirmation(address)

    def _draw_registration(self, address: IPv6Address) -> Registration:
        rng, tables = self.testbed.rng, self.tables
        held = tables.registry[address].registration if address in tables.registry else None
        if address in tables.bindings:
            held = tables.bindings[address][0].registration
        rovr = held.rovr if held and rng.random() < 0.8 else rng.choice(self.rovrs)
        last = rng.choice(_EDGES) if not held or held.tid is None else held.tid
        behind = (last - rng.choice((1, 2, 16, 17))) % rng.choice((128, 256))
        ahead = next_tid(last, rng.choice((0, 1, 1, 1, 2, 16, 17)))
        tid = rng.choice((ahead, ahead, ahead, behind, rng.choice(_EDGES)))
        is_old = len(rovr) == 8 and rng.random() < 0.2
        return Registration(rovr, None if is_old else tid, rng.choice((0, 1, 2, 3, 5, 5, 258)))

    def _request(self) -> str:
        testbed, rng = self.testbed, self.testbed.rng
        host = rng.choice(self.hosts)
        source = link_local(host if rng.random() < 0.9 else rng.choice(self.hosts))
        is_known = source in self.tables.bindings
        address = (
            rng.choice(self.addresses) if rng.random() < (0.8 if is_known else 0.15) else source
        )
        asked = self._draw_registration(address)
        if asked.tid is None:
            if address in self.tables.own:
                raise Unsettled
            source, target = address, testbed.link_local
        else:
            asked = replace(asked, flags=rng.choice((0, 2, 2)), opaque=rng.choice((0, 0, 77)))
            source, target = self.addresses[0] if rng.random() < 0.03 else source, address
        confirmed = rng.choice((0, 0, 0, 0, 0, Status.DUPLICATE, Status.MOVED, Status.SATURATED))
        self.tables.take_request(Request(host, source, address, asked), confirmed)
        testbed.routers[0].on_report = lambda _: confirmed
        ns = replace(testbed.request(host, target, b"", 0), source=source, registration=asked)
        testbed.send(host, ns)
        return (
            f"an NS from {source} at {host:#x} for {address} with {asked} (any EDAC: {confirmed})"
        )

    def _report(self, address: IPv6Address) -> str:
        testbed, router = self.testbed, self.testbed.rng.choice(self.routers)
        source, asked = address_in(testbed.prefix, router), self._draw_registration(address)
        self.tables.take_report(source, address, asked)
        testbed.send(
            router, Message(Kind.DAR, source, testbed.address, 62, address, registration=asked)
        )
        return f"a DAR from {source} for {address} with {asked}"

    def _unasked_confirmation(self, address: IPv6Address) -> str:
        testbed = self.testbed
        status = testbed.rng.choice(
            (0, Status.DUPLICATE, Status.MOVED, Status.MOVED, Status.REMOVED)
        )
        told = replace(self._draw_registration(address), status=status)
        if address.is_link_local or told.tid is None:
            raise Unsettled
        self.tables.take_confirmation(address, told)
        dac = Message(Kind.DAC, testbed.prefix[1], testbed.address, 62, address, registration=told)
        testbed.send(testbed.routers[0].node, dac)
        return f"an EDAC for {address} with {told}"


def _as_effect(sent: Sent) -> Effect:
    message = sent.message
    if message.kind == Kind.NA:
        require(message.flags & FROM_ROUTER, "its NA lacks the Router flag")
        return Effect(Kind.NA, sent.to, message.destination, message.target, message.request)
    require(
        message.hop_limit == 64, f"its {message.kind.name} has the hop limit {message.hop_limit}"
    )
    destination = message.destination if message.kind == Kind.DAC else None
    return Effect(message.kind, None, destination, message.target, message.request)


def _is_like(found: Effect, expected: Effect) -> bool:
    """Where the RFCs and the instruction leave a field open, any value will do."""
    registration = found.registration
    if expected.kind == Kind.NA and expected.registration.tid is None:
        to = expected.to if found.to in expected.or_to else found.to
        found = found._replace(address=expected.address, to=to)
        registration = replace(registration, tid=None, flags=0)
    if expected.is_unasked:
        needed = {name: getattr(registration, name) for name in ("rovr", "tid", "status")}
        registration = replace(expected.registration, **needed)
    sent = (found.kind, found.to, found.destination, found.address, registration)
    return sent == expected[: len(sent)]


def _require_effects(found: list[Effect], expected: list[Effect], cause: str) -> None:
    unmatched = list(found)
    for effect in expected:
        match = next((it for it in unmatched if _is_like(it, effect)), None)
        require(match, f"after {cause} it must send {effect}, and sent {found}")
        unmatched.remove(match or effect)
    require(not unmatched, f"after {cause} it must not send {unmatched}")


def _require_table(testbed: Testbed, tables: Tables, cause: str) -> None:
    printed = testbed.state().bindings
    require(
        printed.keys() == tables.bindings.keys(),
        f"after {cause} it has bindings for {list(printed)}",
    )
    for address, (request, expires_s) in tables.bindings.items():
        found = printed[address]
        require(
            found[:2] == (link_address(request.sender), request.registration.rovr)
            and abs(found.expires_s + 0.5 - (expires_s - testbed.now_s)) <= 0.5 + AT_ONCE_S,
            f"after {cause} its binding for {address} is {found}",
        )


def answers_as_the_tables_say(testbed: Testbed) -> None:
    rng, is_border = testbed.rng, testbed.role == "border-router"
    max_bindings, max_registrations = rng.randint(4, 8), rng.randint(2, 4)
    testbed.join({"MaxBindings": max_bindings, "MaxRegistrations": max_registrations})
    own = {testbed.link_local, testbed.address}
    tables = Tables(own, testbed.prefix, max_bindings, max_registrations if is_border else None)
    hosts, routers = ([testbed.new_neighbour() for _ in range(count)] for count in (3, 2))
    for router in routers:
        testbed.do("route", address_in(testbed.prefix, router), link_local(router))
    addresses = [draw_address(rng, testbed.prefix) for _ in range(5)] * 4
    addresses += [*sorted(own), testbed.far_away, link_local(hosts[0])]
    # Owners that differ only in their last byte, or only in their length.
    start = eui64(hosts[0])
    rovrs = [start, eui64(hosts[1]), start + bytes(8), start + bytes(24), start + bytes(23) + b"\1"]
    history = _History(testbed, tables, hosts, routers, addresses, [*rovrs, rng.randbytes(24)])
    record = testbed.simulation.record
    for _ in range(_STEPS):
        sent_count, trace_count = len(record.sent), len(record.traces)
        time_s = testbed.now_s + rng.choice((0.5, 0.5, 2, 2, 6, 17, 22, 50))
        while any(abs(it - time_s) < 1 for it in tables.expiries()):
            time_s += 1
        testbed.run(time_s - testbed.now_s)
        tables.advance(testbed.now_s)
        cause = "a pause"
        with contextlib.suppress(Unsettled):
            cause = history.step()
        testbed.run(3 * AT_ONCE_S)
        kinds = (Kind.NA, Kind.DAR, Kind.DAC)
        found = [_as_effect(it) for it in record.sent[sent_count:] if it.message.kind in kinds]
        _require_effects(found, tables.effects, cause)
        traced = [
            (it.kind, it.address) for it in record.traces[trace_count:] if it.kind != "result"
        ]
        require(Counter(traced) == Counter(tables.traces), f"after {cause} it traced {traced}")
        tables.effects.clear()
        tables.traces.clear()
        _require_table(testbed, tables, cause)
