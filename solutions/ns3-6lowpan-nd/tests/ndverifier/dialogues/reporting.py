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
from ndverifier.dialogues.stage import (
    Stage,
    echo_request,
    ignore,
    require_between,
    require_waits,
    router_solicitation,
    spoil,
)
from ndverifier.messages import Kind, Message, Packet, Registration, Status, option, require
from ndverifier.simulation import Sent


def _statuses(answers: list[Sent]) -> list[tuple[int, int]]:
    """Each answer's short address and status."""
    return [(it.to, it.message.request.status) for it in answers]


def _next_hops(stage: Stage, sender: int, destination: IPv6Address) -> list[int]:
    forwarded = stage.reactions(sender, echo_request(stage.far_away, destination), Kind.PING)
    require(
        all(it.message.hop_limit == 59 for it in forwarded), "it forwards with a wrong hop limit"
    )
    return [it.to for it in forwarded]


def _report(stage: Stage, host: int, ns: Message) -> Message:
    """The one EDAR that a request for a new address must bring, with no NA."""
    sent = stage.reactions(host, ns, Kind.DAR, Kind.NA)
    kinds = [it.message.kind.name for it in sent]
    require(kinds == ["DAR"], f"a request for a new global address brought {kinds}")
    return sent[0].message


def ignores_invalid_requests(stage: Stage) -> None:
    stage.join()
    host = stage.new_neighbour()
    ns = stage.request(host, link_local(host), eui64(host), 240)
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
            ns, target=stage.link_local, registration=replace(old, rovr=bytes(16))
        ),
    }
    for fault, packet in invalid.items():
        answers = [it for it in stage.reactions(host, packet, Kind.NA) if it.message.registration]
        require(not answers and not stage.state().bindings, f"it took a request with {fault}")
    unknown = option(stage.rng.randrange(100, 250), stage.rng.randbytes(22))
    found = _statuses(stage.reactions(host, replace(ns, raw=unknown), Kind.NA))
    require(found == [(host, 0)], f"a request with an unknown option got {found}")


def delivers_by_route_then_binding_then_router(stage: Stage) -> None:
    parent = stage.join()
    (host, rovr), other = stage.add_host(), stage.new_neighbour()
    address = draw_address(stage.rng, stage.prefix)
    unbound = [] if stage.role == "border-router" else [parent.node]

    def require_hops(expected: list[int], when: str) -> None:
        found = _next_hops(stage, other, address)
        require(found == expected, f"{when} it forwards to {found}, not {expected}")

    require_hops(unbound, "with no binding")
    stage.reactions(host, stage.request(host, address, rovr, 240, minutes=20))
    end_s = stage.now_s + 1200
    require_hops([host], "with a binding")
    ping = stage.ping(address)
    require(
        ping and (ping.to, ping.message.source) == (host, stage.address), "it cannot ping a host"
    )
    stage.do("route", address, link_local(other))
    require_hops([other], "with a route and a binding")
    stage.reactions(host, stage.request(host, address, rovr, 240, minutes=20))
    require_hops([other], "with a route and a renewed binding")
    stage.do("route", address, "::")
    require_hops([host], "when the route is gone")

    impostor = replace(router_solicitation(other), source=link_local(host))
    plain = replace(impostor, kind=Kind.NS, destination=stage.link_local, target=stage.link_local)
    start_s = stage.now_s
    for message in (impostor, plain, replace(plain, source=address)):
        stage.send(other, message)
    stage.run(2.1)
    require(other in {it.to for it in stage.sent(Kind.RA, start_s)}, "an RA missed the RS's sender")
    ping = stage.ping(link_local(host))
    require(ping and ping.to == host, "an RS or an NS changed a link-local binding")
    stage.run(end_s - 2 - stage.now_s)
    require_hops([host], "to a host that has been silent")
    stage.do("route", address, link_local(other))
    stage.run(5)
    require_hops([other], "with a route, after the binding expired,")
    stage.do("route", address, "::")
    require_hops(unbound, "after the binding expired")


def reaches_a_link_local_address_by_its_binding(stage: Stage) -> None:
    stage.join()
    host, odd = stage.new_neighbour(), draw_address(stage.rng, IPv6Network("fe80::/64"))
    ns = replace(stage.request(host, odd, eui64(host), 240), source=odd)
    require(_statuses(stage.reactions(host, ns, Kind.NA)) == [(host, 0)], f"{odd} was refused")
    ping = stage.ping(odd)
    require(ping and ping.to == host, "a link-local binding's link-layer address is not used")
    stage.do("route", stage.prefix[9], odd)
    require(_next_hops(stage, host, stage.prefix[9]) == [host], "a gateway's binding is not used")


def holds_a_new_address_until_it_is_confirmed(stage: Stage) -> None:
    parent = stage.join({"MaxBindings": 3})
    parent.on_report = ignore
    (host, rovr), (rival, rival_rovr) = stage.add_host(), stage.add_host()
    address = draw_address(stage.rng, stage.prefix)
    ns = stage.request(host, address, rovr, 5)
    dar = _report(stage, host, ns)
    require(not stage.reactions(host, ns, Kind.NA, Kind.DAR), "a retransmitted NS had an effect")
    claim = stage.request(rival, address, rival_rovr, 5)
    require(not stage.reactions(rival, claim, Kind.NA, Kind.DAR), "a second claim had an effect")
    found = _statuses(stage.reactions(rival, replace(claim, target=address + 1), Kind.NA))
    require(
        found == [(rival, Status.FULL)], f"with the table full but for that, it answered {found}"
    )
    require(
        _next_hops(stage, rival, address) == [parent.node], "it delivers by a tentative binding"
    )
    require(address not in stage.state().bindings, "it prints a tentative binding")
    require((address, 0) not in stage.traced("BindingUpdated"), "it traces a tentative binding")
    for status in (Status.SUCCESS, Status.DUPLICATE):
        dac = parent.confirmation(dar, status)
        wrong: list[Message | Packet] = [
            replace(dac, target=address + 2),
            replace(dac, source=UNSPECIFIED),
            replace(dac, registration=replace(dac.request, tid=4)),
            replace(dac, registration=replace(dac.request, rovr=rovr[:-1] + bytes([rovr[-1] ^ 1]))),
        ]
        for packet in (*wrong, *spoil(dac).values()):
            stage.send(parent.node, packet)
    start_s = stage.now_s
    stage.expect(1.5, "the second EDAR", lambda it: it.message.kind == Kind.DAR)
    require(not stage.sent(Kind.NA, start_s), "it took a foreign or invalid EDAC")
    found = _statuses(stage.reactions(parent.node, parent.confirmation(dar, 0), Kind.NA))
    require(found == [(host, 0)], f"the right EDAC brought {found}")
    start_s = stage.now_s
    stage.send(parent.node, parent.confirmation(dar, 0))
    stage.run(10)
    require(not stage.sent(Kind.DAR, start_s), "it repeats an EDAR that was answered")
    require(_next_hops(stage, rival, address) == [host], "it does not deliver by the new binding")


def reports_three_times_and_then_accepts(stage: Stage) -> None:
    parent = stage.join()
    parent.on_report = ignore
    host, rovr = stage.add_host()
    address = draw_address(stage.rng, stage.prefix)
    for tid, minutes, what in (
        (126, 7, "a new address"),
        (127, 9, "a renewal"),
        (0, 0, "a removal"),
    ):
        start_s, ns = stage.now_s, stage.request(host, address, rovr, tid, minutes)
        stage.send(host, ns)
        stage.run(0.7)
        if tid == 126:
            stage.send(host, ns)
        stage.run(15)
        reports, answers = stage.sent(Kind.DAR, start_s), stage.sent(Kind.NA, start_s)
        require(len(reports) == 3, f"{what} was reported {len(reports)} times with no answer")
        require_waits(reports, (1, 1), "its EDAR")
        expected = Message(
            Kind.DAR, stage.address, stage.prefix[1], 64, address,
            registration=Registration(rovr, tid, minutes),
        )  # fmt: skip
        require(all(it.message == expected for it in reports), f"its EDAR is {reports[0].message}")
        require(_statuses(answers) == [(host, 0)], f"{what} got {_statuses(answers)}")
        if tid == 126:
            require_between(answers[0].time_s - reports[-1].time_s, 1, 1.5, "its NA")
        else:
            require_between(answers[0].time_s - start_s, 0, 0, f"its NA to {what}")
        require((address in stage.state().bindings) == (minutes > 0), f"{what} was not applied")


def lets_a_newer_request_overtake_a_tentative_one(stage: Stage) -> None:
    parent = stage.join()
    parent.on_report = ignore
    host, rovr = stage.add_host()
    address = draw_address(stage.rng, stage.prefix)
    first = _report(stage, host, stage.request(host, address, rovr, 255))
    second = _report(stage, host, stage.request(host, address, rovr, 0))
    stale = parent.confirmation(first, Status.MOVED)
    require(not stage.reactions(parent.node, stale, Kind.NA), "it took the EDAC of an older TID")
    answers = stage.reactions(parent.node, parent.confirmation(second, 0), Kind.NA)
    found = [(it.message.request.tid, it.message.request.status) for it in answers]
    require(found == [(0, 0)], f"the newer request got {found}, as TID and status")

    address += 1
    dar = _report(stage, host, stage.request(host, address, rovr, 9))
    stage.reactions(host, stage.request(host, address, rovr, 10, minutes=0))
    stage.send(parent.node, parent.confirmation(dar, 0))
    stage.run(10)
    require(address not in stage.state().bindings, "a deregistered tentative binding came back")


def serves_an_old_border_router(stage: Stage) -> None:
    parent = stage.add_router()
    parent.capabilities, parent.on_report = 0x12, ignore
    stage.join()
    host, rovr = stage.new_neighbour(), stage.rng.randbytes(stage.rng.choice((16, 24, 32)))
    stage.reactions(host, stage.request(host, link_local(host), rovr, 240))
    for number, status in enumerate((Status.SUCCESS, Status.DUPLICATE)):
        address = address_in(stage.prefix, host) + number
        dar = _report(stage, host, stage.request(host, address, rovr, 240))
        require(dar.request.rovr == rovr[:8], "an RFC 6775 border router got a long ROVR")
        dac = parent.confirmation(dar, status)
        old = replace(dac, registration=replace(dac.request, tid=None))
        answers = [it.message.request for it in stage.reactions(parent.node, old, Kind.NA)]
        found = [(it.status, it.rovr, it.tid) for it in answers]
        require(found == [(status, rovr, 240)], f"a DAC with status {status} brought {answers}")
    parent.capabilities = 0x32
    parent.advertise()
    dar = _report(stage, host, stage.request(host, address + 1, rovr, 240))
    require(dar.request.rovr == rovr, "it cuts ROVRs short after it has seen the D flag")


def ignores_invalid_reports(stage: Stage) -> None:
    stage.join()
    router = stage.new_neighbour()
    source, address = address_in(stage.prefix, router), draw_address(stage.rng, stage.prefix)
    stage.do("route", source, link_local(router))
    dar = Message(
        Kind.DAR, source, stage.address, 60, address, registration=Registration(bytes(16), 3, 9)
    )
    invalid: dict[str, Message | Packet] = {
        **spoil(dar),
        "a multicast address": replace(dar, target=IPv6Address("ff05::1")),
        "no source": replace(dar, source=UNSPECIFIED),
    }
    for fault, packet in invalid.items():
        require(not stage.reactions(router, packet, Kind.DAC), f"it answered an EDAR with {fault}")
    # Had it taken one of those, this other owner would be refused.
    other = replace(
        dar, registration=Registration(b"\1" * 24, 3, 9), raw=option(1, link_address(router))
    )
    packet = other.packet()
    packet = packet.with_payload(packet.payload[:1] + b"\x73" + packet.payload[2:])
    found = _statuses(stage.reactions(router, packet, Kind.DAC))
    require(found == [(router, 0)], f"an EDAR with a Code Prefix and an option got {found}")
    require(not stage.state().bindings, "an EDAR made a binding")
