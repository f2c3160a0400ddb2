"""How a host, or a router in its part as one, registers its addresses."""

from dataclasses import replace
from ipaddress import IPv6Address
from itertools import pairwise

from ndverifier.addresses import ALL_ROUTERS, address_in, draw_address, draw_prefix, link_local
from ndverifier.conduct import registered_address
from ndverifier.dialogues.stage import (
    DAY_S,
    JOIN_S,
    Policy,
    ScriptedRouter,
    Stage,
    accept,
    echo_request,
    ignore,
    require_between,
    require_waits,
    spoil,
)
from ndverifier.messages import FROM_ROUTER, Kind, Prefix, Status, require
from ndverifier.tids import FIRST_TID, next_tid


def _for(address: IPv6Address, status: int | None) -> Policy:
    """Deregistrations and the other addresses succeed."""
    return lambda ns: status if registered_address(ns) == address and ns.request.minutes else 0


def _refuse(stage: Stage, router: ScriptedRouter, address: IPv6Address, status: int) -> float:
    """Start, and give one error: to the first request, to a renewal, or unasked. Returns when."""
    occasion = stage.rng.choice(("first", "renewal", "unasked"))
    if occasion == "first":
        router.on_request = _for(address, status)
        stage.start({"RegistrationLifetime": 600})
        stage.expect_request(address, JOIN_S)
    else:
        stage.join({"RegistrationLifetime": 600})
        stage.run(20)
    if occasion == "renewal":
        router.on_request = _for(address, status)
        stage.expect_request(address, 450)
    elif occasion == "unasked":
        na = router.answer(stage.requests(address)[-1].message, status)
        stage.send(router.node, replace(na, flags=FROM_ROUTER))
    router.on_request, time_s = accept, stage.now_s
    stage.simulation.run_to(time_s + 1e-4, at_frames=True)
    return time_s


def _require_unused(stage: Stage, router: ScriptedRouter, address: IPv6Address, why: str) -> None:
    start_s = stage.now_s
    stage.send(router.node, echo_request(stage.far_away, address))
    stage.send(router.node, echo_request(link_local(router.node), address))
    asked = replace(stage.request(router.node, address, b"", 0), registration=None)
    require(
        not stage.reactions(router.node, asked, Kind.NA), f"it answered an NS for {address} {why}"
    )
    stage.ping(stage.far_away)
    stage.ping(address + 1)
    for it in stage.simulation.record.sent:
        if it.time_s >= start_s and it.message.kind != Kind.NS:
            require(it.message.source != address, f"it sent from {address} {why}")
            is_stray = it.message.kind == Kind.PING and it.message.source.is_link_local
            require(not is_stray, "it sent to a global address from a link-local one")


def registers_its_link_local_address_first(stage: Stage) -> None:
    router, minutes = stage.add_router(), stage.rng.choice((1, 255, 256, 700, 65535))
    router.on_request = ignore
    stage.start({"RegistrationLifetime": 60 * minutes})
    for address in (stage.link_local, stage.address):
        ns = stage.expect_request(address, 6).message
        require(ns.request.minutes == minutes, f"it asked for {ns.request.minutes} minutes")
        _require_unused(stage, router, stage.address, "before it was accepted")
        if address.is_link_local:
            stage.run(5)
            require(not stage.requests(stage.address), "it did not wait for its link-local address")
        stage.send(router.node, router.answer(ns, Status.SUCCESS))
    stage.run(1)
    results = stage.traced("result")
    require(results == [(stage.link_local, 0), (stage.address, 0)], f"it traced {results}")
    ping = stage.ping(stage.far_away)
    require(ping and ping.message.source == stage.address, "it cannot ping from its new address")
    require(stage.is_answering(router.node, stage.address, stage.far_away), "it answers no ping")


def asks_three_times_and_then_leaves(stage: Stage) -> None:
    router = stage.add_router()
    stage.start()
    for address in stage.rng.sample((stage.link_local, stage.address) * 2, 4):
        router.on_request = _for(address, None)
        first = stage.expect_request(address, 20 + JOIN_S)
        rs = stage.expect_solicitation(10.5 + 1)
        copies = stage.requests(address, first.time_s)
        require(len(copies) == 3, f"it sent an unanswered request {len(copies)} times")
        require_waits(copies, (1, 2), "its request")
        require(all(it.message == first.message for it in copies), "a retransmission differs")
        earliest_s = stage.sent(Kind.RS)[-2].time_s + 10 - copies[-1].time_s
        require_between(rs.time_s - copies[-1].time_s, 4, max(6, earliest_s) + 1, "its RS")
        require(rs.message.destination == ALL_ROUTERS, "it did not leave a silent router")


def renews_in_time_while_its_tid_wraps(stage: Stage) -> None:
    router = stage.add_router()
    router.granted_minutes = minutes = stage.rng.choice((1, 2))
    stage.join({"RegistrationLifetime": 60 * stage.rng.choice((minutes, 30))})
    stage.run(150 * 45 * minutes)
    for address in (stage.link_local, stage.address):
        requests = stage.requests(address)
        require(len(requests) >= 150, f"it renewed {address} only {len(requests)} times")
        for before, after in pairwise(requests):
            tid, previous = after.message.request.tid, before.message.request.tid or 0
            require(tid == next_tid(previous), f"its TID went from {previous} to {tid}")
            require_between(after.time_s - before.time_s, 30 * minutes, 45 * minutes, "a renewal")


def takes_only_its_own_answers(stage: Stage) -> None:
    router = stage.join({"RegistrationLifetime": 600})
    router.on_request = _for(stage.address, None)
    ns = stage.expect_request(stage.address, 450).message
    start_s, stranger = stage.now_s, stage.new_neighbour()
    for status in (Status.DUPLICATE, Status.SUCCESS):
        na = router.answer(ns, status)
        answer, rovr = na.request, ns.request.rovr
        changes = [
            replace(answer, rovr=rovr[:-1] + bytes([rovr[-1] ^ 1])),
            replace(answer, rovr=rovr[:8] if len(rovr) > 8 else rovr + bytes(8)),
            replace(answer, tid=FIRST_TID),
            replace(answer, tid=next_tid(FIRST_TID, 2)),
            replace(answer, tid=None),
            None,
        ]
        for registration in changes:
            stage.send(router.node, replace(na, registration=registration))
        for packet in spoil(na).values():
            stage.send(router.node, packet)
        stage.send(router.node, replace(na, target=stage.address + 1))
        stage.send(stranger, replace(na, source=link_local(stranger)))
    stage.expect_request(stage.address, 1.5)
    taken = [it for it in stage.traced("result", start_s) if it[0] != stage.link_local]
    require(not taken, f"it took a foreign or invalid NA as an answer: {taken}")
    stage.send(router.node, router.answer(ns, Status.SUCCESS))
    stage.run(0.5)
    start_s = stage.now_s
    stage.run(200)
    require(not stage.requests(stage.address, start_s), "it did not take the right answer")


def drops_a_duplicate_address_for_good(stage: Stage) -> None:
    router, other = stage.add_router(), draw_prefix(stage.rng)
    router.prefixes += (Prefix(other, DAY_S, DAY_S),)
    time_s = _refuse(stage, router, stage.address, Status.DUPLICATE)
    stage.run(JOIN_S)
    require((stage.address, 1) in stage.traced("result"), "it did not trace the duplicate")
    router.publish()
    stage.run(500)
    require(stage.address not in stage.state().addresses, "a duplicate is still on the interface")
    require(not stage.requests(stage.address, time_s + 0.01), "it registered a duplicate again")
    _require_unused(stage, router, stage.address, "though it is a duplicate")
    kept = address_in(other, stage.node)
    require(stage.is_answering(router.node, kept, stage.far_away), "it lost its other address")


def tries_the_next_tid_when_moved_or_removed(stage: Stage) -> None:
    router, address = stage.add_router(), stage.rng.choice((stage.link_local, stage.address))
    time_s = _refuse(stage, router, address, stage.rng.choice((Status.MOVED, Status.REMOVED)))
    for status in (Status.MOVED, Status.REMOVED, Status.MOVED, Status.SUCCESS):
        tid = stage.requests(address)[-1].message.request.tid or 0
        router.on_request = _for(address, status)
        request = stage.expect_request(address, 5)
        require_between(request.time_s - time_s, 1, 5, "its new request")
        require(request.message.request.tid == next_tid(tid), "its new request lacks the next TID")
        time_s = request.time_s
    stage.run(JOIN_S)
    require(len(stage.sent(Kind.RS)) == 1, "it left its router")
    require(stage.is_answering(router.node, stage.address, stage.far_away), "it answers no ping")


def registers_its_source_again_when_that_is_unknown(stage: Stage) -> None:
    router = stage.add_router()
    time_s = _refuse(stage, router, stage.address, Status.INVALID_SOURCE)
    refused = stage.requests(stage.address)[-1]
    stage.run(JOIN_S)
    later = [it for it in stage.sent(Kind.NS, time_s) if it is not refused]
    order = [it.message.target for it in later if it.message.request.minutes]
    require(
        order[-2:] == [stage.link_local, stage.address], f"after status 7 it registered {order}"
    )


def waits_a_minute_with_an_address_that_is_refused(stage: Stage) -> None:
    router, statuses = stage.add_router(), [Status.WRONG_PREFIX, Status.SATURATED]
    stage.rng.shuffle(statuses)
    time_s = _refuse(stage, router, stage.address, statuses[0])
    for status in (statuses[1], Status.SUCCESS):
        stage.run(1)
        _require_unused(stage, router, stage.address, "after status 8 or 9")
        router.on_request = _for(stage.address, status)
        router.advertise()
        request = stage.expect_request(stage.address, 90)
        require_between(request.time_s - time_s, 60, 90, "its new request")
        time_s = request.time_s
    stage.run(1)
    require(len(stage.sent(Kind.RS)) == 1, "it left its router")
    require(stage.is_answering(router.node, stage.address, stage.far_away), "it answers no ping")


def avoids_a_router_that_refuses_it(stage: Stage) -> None:
    router = stage.add_router()
    address, status = stage.rng.choice(
        [
            *[
                (stage.address, it)
                for it in (Status.FULL, Status.FULL, Status.DUPLICATE_SOURCE, 77)
            ],
            *[(stage.link_local, it) for it in (Status.DUPLICATE, Status.FULL, 7, 8)],
        ]
    )
    time_s = _refuse(stage, router, address, status)
    stage.run(55)
    router.advertise()
    stage.run(time_s + 59.5 - stage.now_s)
    again = [it for it in stage.sent(Kind.NS, time_s + 0.01) if it.message.request.minutes]
    require(not again, f"it went back within 60 s to a router that gave {address} status {status}")
    require(len(stage.sent(Kind.RS, time_s)) >= 3, "it did not look for another router")
    if address == stage.address:
        left = [it.message.target for it in stage.deregistrations()]
        require(left[-1:] == [stage.link_local], f"on leaving it deregistered {left}")
    stage.run(31)
    router.advertise()
    stage.run(JOIN_S)
    require(stage.is_answering(router.node, stage.address, stage.far_away), "it never came back")


def registers_what_the_program_adds_and_removes(stage: Stage) -> None:
    router, (early, late) = (
        stage.add_router(),
        (draw_address(stage.rng, stage.prefix) for _ in "12"),
    )
    stage.start({"RegistrationLifetime": 300})
    stage.do("add-address", early)
    stage.run(JOIN_S)
    require(stage.is_answering(router.node, early, stage.far_away), f"{early} is not in use")
    router.on_request = _for(late, None)
    stage.do("add-address", late)
    stage.simulation.run_to(stage.now_s, at_frames=True)
    ns = stage.expect_request(late, 5).message
    _require_unused(stage, router, late, "before it was accepted")
    router.on_request = accept
    stage.send(router.node, router.answer(ns, Status.SUCCESS))
    stage.run(3)
    require(stage.is_answering(router.node, late, stage.far_away), f"{late} is not in use")
    stage.do("remove-address", early)
    start_s = stage.now_s
    stage.run(300)
    left = {(it.message.target, it.message.request.tid) for it in stage.deregistrations()}
    require(left == {(early, next_tid(FIRST_TID))}, f"it deregistered {left}, as address and TID")
    require(not stage.requests(early, start_s), "it renewed an address that was removed")
    require(stage.requests(late, start_s), "it did not renew an address that was added")


def registers_with_an_old_router(stage: Stage) -> None:
    router, prefixes = stage.add_router(), [stage.prefix, *(draw_prefix(stage.rng) for _ in "12")]
    router.prefixes = tuple(Prefix(it, DAY_S, DAY_S) for it in prefixes)
    router.capabilities, router.on_request = None, ignore
    stage.start({"RegistrationLifetime": 300})
    asked: list[IPv6Address] = []
    statuses = stage.rng.sample((Status.SUCCESS, Status.SUCCESS, Status.DUPLICATE), 3)
    for status in statuses:
        sent = stage.expect(6, "a request", lambda it: it.message.kind == Kind.NS)
        ns = sent.message
        require(
            ns.target == link_local(router.node), f"an RFC 6775 router got the target {ns.target}"
        )
        stage.run(0.9)
        require(len(stage.sent(Kind.NS)) == len(asked) + 1, "it has two requests out at once")
        asked.append(ns.source)
        stage.send(router.node, router.answer(ns, status))
    require(set(asked) == {address_in(it, stage.node) for it in prefixes}, f"it registered {asked}")
    router.on_request, start_s = accept, stage.now_s + 0.1
    stage.run(240)
    for address, status in zip(asked, statuses, strict=True):
        is_kept = status == Status.SUCCESS
        require(bool(stage.requests(address, start_s)) == is_kept, f"wrong renewals of {address}")
        is_answering = stage.is_answering(router.node, address, stage.far_away)
        require(is_answering == is_kept, f"{address} had status {status}, and pings disagree")


def sleeps_without_losing_its_registrations(stage: Stage) -> None:
    minutes = stage.rng.randint(2, 10)
    stage.join({"RegistrationLifetime": 60 * minutes})
    for sleep_s in (60 * minutes - stage.rng.uniform(20, 50), stage.rng.uniform(900, 9000), 15):
        stage.run(stage.rng.uniform(15, 25))
        start_s = stage.now_s
        stage.do("sleep", sleep_s)
        stage.run(5.001)
        wake_s = start_s + 5 + sleep_s
        for address in (stage.link_local, stage.address):
            last = stage.requests(address)[-1]
            left_s = last.time_s + 60 * last.message.request.minutes - wake_s
            require(left_s >= 60 - 0.01, f"{address} outlasts the sleep by {left_s:.0f} s, not 60")
        stage.simulation.set_radio(stage.node, False)
        stage.ping(stage.far_away)
        stage.ping(link_local(stage.routers[0].node))
        stage.run(wake_s - 0.001 - stage.now_s)
        stage.simulation.set_radio(stage.node, True)
        stage.expect_solicitation(1)
        stage.run(1)
        require(stage.ping(stage.far_away), "it cannot ping after waking")
    stage.run(200 * 60)
    asked = stage.requests(stage.address)[-1].message.request.minutes
    require(asked == minutes, f"long after waking it asks for {asked} minutes, not {minutes}")


def wakes_to_find_its_router_and_prefix_expired(stage: Stage) -> None:
    router = stage.add_router()
    router.lifetime_s = stage.rng.choice((200, 2000))
    router.prefixes = (Prefix(stage.prefix, 300, 300),)
    stage.join()
    start_s = stage.now_s
    stage.do("sleep", 400)
    stage.run(5.001)
    require(not stage.sent(Kind.NS, start_s), "it renewed what would have outlasted the sleep")
    stage.simulation.set_radio(stage.node, False)
    stage.run(399.998)
    stage.simulation.set_radio(stage.node, True)
    stage.expect_solicitation(1)
    stage.run(JOIN_S)
    require(stage.requests(stage.address, start_s), "it did not register the address that it lost")
    require(stage.is_answering(router.node, stage.address, stage.far_away), "it answers no ping")
