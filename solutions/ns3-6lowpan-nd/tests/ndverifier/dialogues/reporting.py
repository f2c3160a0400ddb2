"""How routers take registrations, check them across hops, and deliver by them."""

from dataclasses import replace
from ipaddress import IPv6Address, IPv6Network

from ndverifier.addresses import (
    UNSPECIFIED,
    address_in,
    draw_address,
    eui64,
    link_address,
    link_local,
)
from ndverifier.dialogues.testbed import (
    Testbed,
    echo_request,
    ignore,
    require_between,
    require_waits,
    router_solicitation,
    spoil,
)
from ndverifier.messages import (
    Capability,
    Kind,
    Message,
    Packet,
    Registration,
    Status,
    option,
    require,
)
from ndverifier.simulation import Sent


def _statuses(answers: list[Sent]) -> list[tuple[int, int]]:
    """Each answer's short address and status."""
    return [(it.to, it.message.request.status) for it in answers]


def _next_hops(testbed: Testbed, sender: int, destination: IPv6Address) -> list[int]:
    forwarded = testbed.reactions(sender, echo_request(testbed.far_away, destination), Kind.PING)
    require(
        all(it.message.hop_limit == 59 for it in forwarded), "it forwards with a wrong hop limit"
    )
    return [it.to for it in forwarded]


def _report(testbed: Testbed, host: int, ns: Message) -> Message:
    """The one EDAR that a request for a new address must bring, with no NA."""
    sent = testbed.reactions(host, ns, Kind.DAR, Kind.NA)
    kinds = [it.message.kind.name for it in sent]
    require(kinds == ["DAR"], f"a request for a new global address brought {kinds}")
    return sent[0].message


def ignores_invalid_requests(testbed: Testbed) -> None:
    testbed.join()
    host = testbed.new_neighbour()
    ns = testbed.request(host, link_local(host), eui64(host), 240)
    request, old = ns.request, Registration(eui64(host), None, 10)
    invalid: dict[str, Message | Packet] = {
        **spoil(ns),
        "a status": replace(ns, registration=replace(request, status=1)),
        "no link-layer address": replace(ns, link_address=None),
        "no ROVR": replace(ns, registration=replace(request, rovr=b"")),
        "a ROVR of 320 bits": replace(ns, registration=replace(request, rovr=bytes(40))),
        "a multicast target": replace(ns, target=IPv6Address("ff02::1")),
        "no source": replace(ns, source=UNSPECIFIED),
        "an ARO and another's target": replace(ns, target=link_local(host) + 1, registration=old),
        "a long ARO": replace(
            ns, target=testbed.link_local, registration=replace(old, rovr=bytes(16))
        ),
    }
    for fault, packet in invalid.items():
        answers = [it for it in testbed.reactions(host, packet, Kind.NA) if it.message.registration]
        require(not answers and not testbed.state().bindings, f"it took a request with {fault}")
    unknown = option(testbed.rng.randrange(100, 250), testbed.rng.randbytes(22))
    found = _statuses(testbed.reactions(host, replace(ns, raw=unknown), Kind.NA))
    require(found == [(host, 0)], f"a request with an unknown option got {found}")


def delivers_by_route_then_binding_then_router(testbed: Testbed) -> None:
    parent = testbed.join()
    (host, rovr), other = testbed.add_host(), testbed.new_neighbour()
    address = draw_address(testbed.rng, testbed.prefix)
    unbound = [] if testbed.role == "border-router" else [parent.node]

    def require_hops(expected: list[int], when: str) -> None:
        found = _next_hops(testbed, other, address)
        require(found == expected, f"{when} it forwards to {found}, not {expected}")

    require_hops(unbound, "with no binding")
    testbed.reactions(host, testbed.request(host, address, rovr, 240, minutes=20))
    end_s = testbed.now_s + 1200
    require_hops([host], "with a binding")
    ping = testbed.ping(address)
    require(
        ping and (ping.to, ping.message.source) == (host, testbed.address), "it cannot ping a host"
    )
    testbed.do("route", address, link_local(other))
    require_hops([other], "with a route and a binding")
    testbed.reactions(host, testbed.request(host, address, rovr, 240, minutes=20))
    require_hops([other], "with a route and a renewed binding")
    testbed.do("route", address, "::")
    require_hops([host], "when the route is gone")

    impostor = replace(router_solicitation(other), source=link_local(host))
    plain = replace(
        impostor, kind=Kind.NS, destination=testbed.link_local, target=testbed.link_local
    )
    start_s = testbed.now_s
    for message in (impostor, plain, replace(plain, source=address)):
        testbed.send(other, message)
    testbed.run(2.1)
    require(
        other in {it.to for it in testbed.sent(Kind.RA, start_s)}, "an RA missed the RS's sender"
    )
    ping = testbed.ping(link_local(host))
    require(ping and ping.to == host, "an RS or an NS changed a link-local binding")
    testbed.run(end_s - 2 - testbed.now_s)
    require_hops([host], "to a host that has been silent")
    testbed.do("route", address, link_local(other))
    testbed.run(5)
    require_hops([other], "with a route, after the binding expired,")
    testbed.do("route", address, "::")
    require_hops(unbound, "after the binding expired")


def reaches_a_link_local_address_by_its_binding(testbed: Testbed) -> None:
    testbed.join()
    host, odd = testbed.new_neighbour(), draw_address(testbed.rng, IPv6Network("fe80::/64"))
    ns = replace(testbed.request(host, odd, eui64(host), 240), source=odd)
    require(_statuses(testbed.reactions(host, ns, Kind.NA)) == [(host, 0)], f"{odd} was refused")
    ping = testbed.ping(odd)
    require(ping and ping.to == host, "a link-local binding's link-layer address is not used")
    testbed.do("route", testbed.prefix[9], odd)
    require(
        _next_hops(testbed, host, testbed.prefix[9]) == [host], "a gateway's binding is not used"
    )


def holds_a_new_address_until_it_is_confirmed(testbed: Testbed) -> None:
    parent = testbed.join({"MaxBindings": 3})
    parent.on_report = ignore
    (host, rovr), (rival, rival_rovr) = testbed.add_host(), testbed.add_host()
    address = draw_address(testbed.rng, testbed.prefix)
    ns = testbed.request(host, address, rovr, 5)
    dar = _report(testbed, host, ns)
    require(not testbed.reactions(host, ns, Kind.NA, Kind.DAR), "a retransmitted NS had an effect")
    claim = testbed.request(rival, address, rival_rovr, 5)
    require(not testbed.reactions(rival, claim, Kind.NA, Kind.DAR), "a second claim had an effect")
    found = _statuses(testbed.reactions(rival, replace(claim, target=address + 1), Kind.NA))
    require(
        found == [(rival, Status.FULL)], f"with the table full but for that, it answered {found}"
    )
    require(
        _next_hops(testbed, rival, address) == [parent.node], "it delivers by a tentative binding"
    )
    require(address not in testbed.state().bindings, "it prints a tentative binding")
    require((address, 0) not in testbed.traced("BindingUpdated"), "it traces a tentative binding")
    for status in (Status.SUCCESS, Status.DUPLICATE):
        dac = parent.confirmation(dar, status)
        wrong: list[Message | Packet] = [
            replace(dac, target=address + 2),
            replace(dac, source=UNSPECIFIED),
            replace(dac, registration=replace(dac.request, tid=4)),
            replace(dac, registration=replace(dac.request, rovr=rovr[:-1] + bytes([rovr[-1] ^ 1]))),
        ]
        for packet in (*wrong, *spoil(dac).values()):
            testbed.send(parent.node, packet)
    start_s = testbed.now_s
    testbed.expect(1.5, "the second EDAR", lambda it: it.message.kind == Kind.DAR)
    require(not testbed.sent(Kind.NA, start_s), "it took a foreign or invalid EDAC")
    found = _statuses(testbed.reactions(parent.node, parent.confirmation(dar, 0), Kind.NA))
    require(found == [(host, 0)], f"the right EDAC brought {found}")
    start_s = testbed.now_s
    testbed.send(parent.node, parent.confirmation(dar, 0))
    testbed.run(10)
    require(not testbed.sent(Kind.DAR, start_s), "it repeats an EDAR that was answered")
    require(_next_hops(testbed, rival, address) == [host], "it does not deliver by the new binding")


def reports_three_times_and_then_accepts(testbed: Testbed) -> None:
    parent = testbed.join()
    parent.on_report = ignore
    host, rovr = testbed.add_host()
    address = draw_address(testbed.rng, testbed.prefix)
    for tid, minutes, what in (
        (126, 7, "a new address"),
        (127, 9, "a renewal"),
        (0, 0, "a removal"),
    ):
        start_s, ns = testbed.now_s, testbed.request(host, address, rovr, tid, minutes)
        testbed.send(host, ns)
        testbed.run(0.7)
        if tid == 126:
            testbed.send(host, ns)
        testbed.run(15)
        reports, answers = testbed.sent(Kind.DAR, start_s), testbed.sent(Kind.NA, start_s)
        require(len(reports) == 3, f"{what} was reported {len(reports)} times with no answer")
        require_waits(reports, (1, 1), "its EDAR")
        expected = Message(
            Kind.DAR, testbed.address, testbed.prefix[1], 64, address,
            registration=Registration(rovr, tid, minutes),
        )  # fmt: skip
        require(all(it.message == expected for it in reports), f"its EDAR is {reports[0].message}")
        require(_statuses(answers) == [(host, 0)], f"{what} got {_statuses(answers)}")
        if tid == 126:
            require_between(answers[0].time_s - reports[-1].time_s, 1, 1.5, "its NA")
        else:
            require_between(answers[0].time_s - start_s, 0, 0, f"its NA to {what}")
        require((address in testbed.state().bindings) == (minutes > 0), f"{what} was not applied")


def lets_a_newer_request_overtake_a_tentative_one(testbed: Testbed) -> None:
    parent = testbed.join()
    parent.on_report = ignore
    host, rovr = testbed.add_host()
    address = draw_address(testbed.rng, testbed.prefix)
    first = _report(testbed, host, testbed.request(host, address, rovr, 255))
    second = _report(testbed, host, testbed.request(host, address, rovr, 0))
    stale = parent.confirmation(first, Status.MOVED)
    require(not testbed.reactions(parent.node, stale, Kind.NA), "it took the EDAC of an older TID")
    answers = testbed.reactions(parent.node, parent.confirmation(second, 0), Kind.NA)
    found = [(it.message.request.tid, it.message.request.status) for it in answers]
    require(found == [(0, 0)], f"the newer request got {found}, as TID and status")

    address += 1
    dar = _report(testbed, host, testbed.request(host, address, rovr, 9))
    testbed.reactions(host, testbed.request(host, address, rovr, 10, minutes=0))
    testbed.send(parent.node, parent.confirmation(dar, 0))
    testbed.run(10)
    require(address not in testbed.state().bindings, "a deregistered tentative binding came back")


def serves_an_old_border_router(testbed: Testbed) -> None:
    parent = testbed.add_router()
    parent.capabilities, parent.on_report = Capability.E | Capability.L, ignore
    testbed.join()
    host, rovr = testbed.new_neighbour(), testbed.rng.randbytes(testbed.rng.choice((16, 24, 32)))
    testbed.reactions(host, testbed.request(host, link_local(host), rovr, 240))
    for number, status in enumerate((Status.SUCCESS, Status.DUPLICATE)):
        address = address_in(testbed.prefix, host) + number
        dar = _report(testbed, host, testbed.request(host, address, rovr, 240))
        require(dar.request.rovr == rovr[:8], "an RFC 6775 border router got a long ROVR")
        dac = parent.confirmation(dar, status)
        old = replace(dac, registration=replace(dac.request, tid=None))
        answers = [it.message.request for it in testbed.reactions(parent.node, old, Kind.NA)]
        found = [(it.status, it.rovr, it.tid) for it in answers]
        require(found == [(status, rovr, 240)], f"a DAC with status {status} brought {answers}")
    parent.capabilities = Capability.E | Capability.L | Capability.D
    parent.advertise()
    dar = _report(testbed, host, testbed.request(host, address + 1, rovr, 240))
    require(dar.request.rovr == rovr, "it cuts ROVRs short after it has seen the D flag")


def ignores_invalid_reports(testbed: Testbed) -> None:
    testbed.join()
    router = testbed.new_neighbour()
    source, address = address_in(testbed.prefix, router), draw_address(testbed.rng, testbed.prefix)
    testbed.do("route", source, link_local(router))
    dar = Message(
        Kind.DAR, source, testbed.address, 60, address, registration=Registration(bytes(16), 3, 9)
    )
    invalid: dict[str, Message | Packet] = {
        **spoil(dar),
        "a multicast address": replace(dar, target=IPv6Address("ff05::1")),
        "no source": replace(dar, source=UNSPECIFIED),
    }
    for fault, packet in invalid.items():
        require(
            not testbed.reactions(router, packet, Kind.DAC), f"it answered an EDAR with {fault}"
        )
    # Had it taken one of those, this other owner would be refused.
    other = replace(
        dar, registration=Registration(b"\1" * 24, 3, 9), raw=option(1, link_address(router))
    )
    packet = other.packet()
    packet = packet.with_payload(packet.payload[:1] + b"\x73" + packet.payload[2:])
    found = _statuses(testbed.reactions(router, packet, Kind.DAC))
    require(found == [(router, 0)], f"an EDAR with a Code Prefix and an option got {found}")
    require(not testbed.state().bindings, "an EDAR made a binding")
