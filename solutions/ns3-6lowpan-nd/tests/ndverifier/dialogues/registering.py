"""How a host, or a router in its part as one, registers its addresses."""

from dataclasses import replace
from ipaddress import IPv6Address
from itertools import pairwise

from ndverifier.addresses import ALL_ROUTERS, address_in, draw_address, draw_prefix, link_local
from ndverifier.dialogues.testbed import (
    DAY_S,
    JOIN_S,
    Policy,
    ScriptedRouter,
    Testbed,
    accept,
    echo_request,
    ignore,
    require_between,
    require_waits,
    spoil,
)
from ndverifier.message_rules import registered_address
from ndverifier.messages import FROM_ROUTER, Kind, Prefix, Status, require
from ndverifier.tids import FIRST_TID, next_tid


def _for(address: IPv6Address, status: int | None) -> Policy:
    """Deregistrations and the other addresses succeed."""
    return lambda ns: status if registered_address(ns) == address and ns.request.minutes else 0


def _refuse(testbed: Testbed, router: ScriptedRouter, address: IPv6Address, status: int) -> float:
    """Start, and give one error: to the first request, to a renewal, or unasked. Returns when."""
    occasion = testbed.rng.choice(("first", "renewal", "unasked"))
    if occasion == "first":
        router.on_request = _for(address, status)
        testbed.start({"RegistrationLifetime": 600})
        testbed.expect_request(address, JOIN_S)
    else:
        testbed.join({"RegistrationLifetime": 600})
        testbed.run(20)
    if occasion == "renewal":
        router.on_request = _for(address, status)
        testbed.expect_request(address, 450)
    elif occasion == "unasked":
        na = router.answer(testbed.last_request(address).message, status)
        testbed.send(router.node, replace(na, flags=FROM_ROUTER))
    router.on_request, time_s = accept, testbed.now_s
    testbed.simulation.run_to(time_s + 1e-4, at_frames=True)
    return time_s


def _require_unused(
    testbed: Testbed, router: ScriptedRouter, address: IPv6Address, why: str
) -> None:
    start_s = testbed.now_s
    testbed.send(router.node, echo_request(testbed.far_away, address))
    testbed.send(router.node, echo_request(link_local(router.node), address))
    asked = replace(testbed.request(router.node, address, b"", 0), registration=None)
    require(
        not testbed.reactions(router.node, asked, Kind.NA), f"it answered an NS for {address} {why}"
    )
    testbed.ping(testbed.far_away)
    testbed.ping(address + 1)
    for it in testbed.simulation.record.sent:
        if it.time_s >= start_s and it.message.kind != Kind.NS:
            require(it.message.source != address, f"it sent from {address} {why}")
            is_stray = it.message.kind == Kind.PING and it.message.source.is_link_local
            require(not is_stray, "it sent to a global address from a link-local one")


def registers_its_link_local_address_first(testbed: Testbed) -> None:
    router, minutes = testbed.add_router(), testbed.rng.choice((1, 60, 60, 255, 256, 65535))
    router.on_request = ignore
    testbed.start({} if minutes == 60 else {"RegistrationLifetime": 60 * minutes})
    for address in (testbed.link_local, testbed.address):
        ns = testbed.expect_request(address, 6).message
        require(ns.request.minutes == minutes, f"it asked for {ns.request.minutes} minutes")
        _require_unused(testbed, router, testbed.address, "before it was accepted")
        if address.is_link_local:
            testbed.run(5)
            require(
                not testbed.requests(testbed.address), "it did not wait for its link-local address"
            )
        testbed.send(router.node, router.answer(ns, Status.SUCCESS))
    testbed.run(1)
    results = testbed.traced("result")
    require(results == [(testbed.link_local, 0), (testbed.address, 0)], f"it traced {results}")
    ping = testbed.ping(testbed.far_away)
    require(ping and ping.message.source == testbed.address, "it cannot ping from its new address")
    require(
        testbed.is_answering(router.node, testbed.address, testbed.far_away), "it answers no ping"
    )


def asks_three_times_and_then_leaves(testbed: Testbed) -> None:
    router = testbed.add_router()
    testbed.start()
    for address in testbed.rng.sample((testbed.link_local, testbed.address) * 2, 4):
        router.on_request = _for(address, None)
        first = testbed.expect_request(address, 20 + JOIN_S)
        rs = testbed.expect_solicitation(10.5 + 1)
        copies = testbed.requests(address, first.time_s)
        require(len(copies) == 3, f"it sent an unanswered request {len(copies)} times")
        require_waits(copies, (1, 2), "its request")
        require(all(it.message == first.message for it in copies), "a retransmission differs")
        before_s = max((it.time_s for it in testbed.sent(Kind.RS) if it is not rs), default=0)
        earliest_s = before_s + 10 - copies[-1].time_s
        require_between(rs.time_s - copies[-1].time_s, 4, max(6, earliest_s) + 1, "its RS")
        require(rs.message.destination == ALL_ROUTERS, "it did not leave a silent router")


def renews_in_time_while_its_tid_wraps(testbed: Testbed) -> None:
    router = testbed.add_router()
    router.granted_minutes = minutes = testbed.rng.choice((1, 2))
    testbed.join({"RegistrationLifetime": 60 * testbed.rng.choice((minutes, 30))})
    testbed.run(150 * 45 * minutes)
    for address in (testbed.link_local, testbed.address):
        requests = testbed.requests(address)
        require(len(requests) >= 150, f"it renewed {address} only {len(requests)} times")
        for before, after in pairwise(requests):
            tid, previous = after.message.request.tid, before.message.request.tid or 0
            require(tid == next_tid(previous), f"its TID went from {previous} to {tid}")
            require_between(after.time_s - before.time_s, 30 * minutes, 45 * minutes, "a renewal")


def takes_only_its_own_answers(testbed: Testbed) -> None:
    router = testbed.join({"RegistrationLifetime": 600})
    router.on_request = _for(testbed.address, None)
    ns = testbed.expect_request(testbed.address, 450).message
    start_s, stranger = testbed.now_s, testbed.new_neighbour()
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
            testbed.send(router.node, replace(na, registration=registration))
        for packet in spoil(na).values():
            testbed.send(router.node, packet)
        testbed.send(router.node, replace(na, target=testbed.address + 1))
        testbed.send(stranger, replace(na, source=link_local(stranger)))
    testbed.expect_request(testbed.address, 1.5)
    taken = [it for it in testbed.traced("result", start_s) if it[0] != testbed.link_local]
    require(not taken, f"it took a foreign or invalid NA as an answer: {taken}")
    testbed.send(router.node, router.answer(ns, Status.SUCCESS))
    testbed.run(0.5)
    start_s = testbed.now_s
    testbed.run(200)
    require(not testbed.requests(testbed.address, start_s), "it did not take the right answer")


def drops_a_duplicate_address_for_good(testbed: Testbed) -> None:
    router, other = testbed.add_router(), draw_prefix(testbed.rng)
    router.prefixes += (Prefix(other, DAY_S, DAY_S),)
    time_s = _refuse(testbed, router, testbed.address, Status.DUPLICATE)
    testbed.run(JOIN_S)
    require((testbed.address, 1) in testbed.traced("result"), "it did not trace the duplicate")
    router.publish()
    testbed.run(500)
    require(
        testbed.address not in testbed.state().addresses, "a duplicate is still on the interface"
    )
    require(not testbed.requests(testbed.address, time_s + 0.01), "it registered a duplicate again")
    _require_unused(testbed, router, testbed.address, "though it is a duplicate")
    kept = address_in(other, testbed.node)
    require(testbed.is_answering(router.node, kept, testbed.far_away), "it lost its other address")


def tries_the_next_tid_when_moved_or_removed(testbed: Testbed) -> None:
    router, address = (
        testbed.add_router(),
        testbed.rng.choice((testbed.link_local, testbed.address)),
    )
    time_s = _refuse(testbed, router, address, testbed.rng.choice((Status.MOVED, Status.REMOVED)))
    for status in (Status.MOVED, Status.REMOVED, Status.MOVED, Status.SUCCESS):
        tid = testbed.last_request(address).message.request.tid or 0
        router.on_request = _for(address, status)
        request = testbed.expect_request(address, 5)
        require_between(request.time_s - time_s, 1, 5, "its new request")
        require(request.message.request.tid == next_tid(tid), "its new request lacks the next TID")
        time_s = request.time_s
    testbed.run(JOIN_S)
    require(len(testbed.sent(Kind.RS)) == 1, "it left its router")
    require(
        testbed.is_answering(router.node, testbed.address, testbed.far_away), "it answers no ping"
    )


def registers_its_source_again_when_that_is_unknown(testbed: Testbed) -> None:
    router = testbed.add_router()
    time_s = _refuse(testbed, router, testbed.address, Status.INVALID_SOURCE)
    refused = testbed.last_request(testbed.address)
    testbed.run(JOIN_S)
    later = [it for it in testbed.sent(Kind.NS, time_s) if it is not refused]
    order = [it.message.target for it in later if it.message.request.minutes]
    require(
        order[-2:] == [testbed.link_local, testbed.address], f"after status 7 it registered {order}"
    )


def waits_a_minute_with_an_address_that_is_refused(testbed: Testbed) -> None:
    router, statuses = testbed.add_router(), [Status.WRONG_PREFIX, Status.SATURATED]
    testbed.rng.shuffle(statuses)
    time_s = _refuse(testbed, router, testbed.address, statuses[0])
    for status in (statuses[1], Status.SUCCESS):
        testbed.run(1)
        _require_unused(testbed, router, testbed.address, "after status 8 or 9")
        router.on_request = _for(testbed.address, status)
        router.advertise()
        request = testbed.expect_request(testbed.address, 90)
        require_between(request.time_s - time_s, 60, 90, "its new request")
        time_s = request.time_s
    testbed.run(1)
    require(len(testbed.sent(Kind.RS)) == 1, "it left its router")
    require(
        testbed.is_answering(router.node, testbed.address, testbed.far_away), "it answers no ping"
    )


def avoids_a_router_that_refuses_it(testbed: Testbed) -> None:
    router = testbed.add_router()
    address, status = testbed.rng.choice(
        [
            *[
                (testbed.address, it)
                for it in (Status.FULL, Status.FULL, Status.DUPLICATE_SOURCE, 77)
            ],
            *[(testbed.link_local, it) for it in (Status.DUPLICATE, Status.FULL, 7, 8)],
        ]
    )
    time_s = _refuse(testbed, router, address, status)
    testbed.run(55)
    router.advertise()
    testbed.run(time_s + 59.5 - testbed.now_s)
    again = [it for it in testbed.sent(Kind.NS, time_s + 0.01) if it.message.request.minutes]
    require(not again, f"it went back within 60 s to a router that gave {address} status {status}")
    require(len(testbed.sent(Kind.RS, time_s)) >= 3, "it did not look for another router")
    if address == testbed.address:
        left = [it.message.target for it in testbed.deregistrations()]
        require(left[-1:] == [testbed.link_local], f"on leaving it deregistered {left}")
    testbed.run(31)
    router.advertise()
    testbed.run(JOIN_S)
    require(
        testbed.is_answering(router.node, testbed.address, testbed.far_away), "it never came back"
    )


def registers_what_the_program_adds_and_removes(testbed: Testbed) -> None:
    router, (early, late) = (
        testbed.add_router(),
        (draw_address(testbed.rng, testbed.prefix) for _ in "12"),
    )
    testbed.start({"RegistrationLifetime": 300})
    testbed.do("add-address", early)
    testbed.run(JOIN_S)
    require(testbed.is_answering(router.node, early, testbed.far_away), f"{early} is not in use")
    router.on_request = _for(late, None)
    testbed.do("add-address", late)
    testbed.simulation.run_to(testbed.now_s, at_frames=True)
    ns = testbed.expect_request(late, 5).message
    _require_unused(testbed, router, late, "before it was accepted")
    router.on_request = accept
    testbed.send(router.node, router.answer(ns, Status.SUCCESS))
    testbed.run(3)
    require(testbed.is_answering(router.node, late, testbed.far_away), f"{late} is not in use")
    testbed.do("remove-address", early)
    start_s = testbed.now_s
    testbed.run(300)
    left = {(it.message.target, it.message.request.tid) for it in testbed.deregistrations()}
    require(left == {(early, next_tid(FIRST_TID))}, f"it deregistered {left}, as address and TID")
    require(not testbed.requests(early, start_s), "it renewed an address that was removed")
    require(testbed.requests(late, start_s), "it did not renew an address that was added")


def registers_with_an_old_router(testbed: Testbed) -> None:
    router, prefixes = (
        testbed.add_router(),
        [testbed.prefix, *(draw_prefix(testbed.rng) for _ in "12")],
    )
    router.prefixes = tuple(Prefix(it, DAY_S, DAY_S) for it in prefixes)
    router.capabilities, router.on_request = None, ignore
    testbed.start({"RegistrationLifetime": 300})
    asked: list[IPv6Address] = []
    statuses = testbed.rng.sample((Status.SUCCESS, Status.SUCCESS, Status.DUPLICATE), 3)
    for status in statuses:
        sent = testbed.expect(6, "a request", lambda it: it.message.kind == Kind.NS)
        ns = sent.message
        require(
            ns.target == link_local(router.node), f"an RFC 6775 router got the target {ns.target}"
        )
        testbed.run(0.9)
        require(len(testbed.sent(Kind.NS)) == len(asked) + 1, "it has two requests out at once")
        asked.append(ns.source)
        testbed.send(router.node, router.answer(ns, status))
    require(
        set(asked) == {address_in(it, testbed.node) for it in prefixes}, f"it registered {asked}"
    )
    router.on_request, start_s = accept, testbed.now_s + 0.1
    testbed.run(240)
    for address, status in zip(asked, statuses, strict=True):
        is_kept = status == Status.SUCCESS
        require(bool(testbed.requests(address, start_s)) == is_kept, f"wrong renewals of {address}")
        is_answering = testbed.is_answering(router.node, address, testbed.far_away)
        require(is_answering == is_kept, f"{address} had status {status}, and pings disagree")


def sleeps_without_losing_its_registrations(testbed: Testbed) -> None:
    minutes = testbed.rng.randint(2, 10)
    testbed.join({"RegistrationLifetime": 60 * minutes})
    for sleep_s in (60 * minutes - testbed.rng.uniform(20, 50), testbed.rng.uniform(900, 9000), 15):
        testbed.run(testbed.rng.uniform(15, 25))
        start_s = testbed.now_s
        testbed.do("sleep", sleep_s)
        testbed.run(5.001)
        wake_s = start_s + 5 + sleep_s
        for address in (testbed.link_local, testbed.address):
            last = testbed.last_request(address)
            left_s = last.time_s + 60 * last.message.request.minutes - wake_s
            require(left_s >= 60 - 0.01, f"{address} outlasts the sleep by {left_s:.0f} s, not 60")
        testbed.simulation.set_radio(testbed.node, False)
        testbed.ping(testbed.far_away)
        testbed.ping(link_local(testbed.routers[0].node))
        testbed.run(wake_s - 0.001 - testbed.now_s)
        testbed.simulation.set_radio(testbed.node, True)
        testbed.expect_solicitation(1)
        testbed.run(1)
        require(testbed.ping(testbed.far_away), "it cannot ping after waking")
    testbed.run(200 * 60)
    asked = testbed.last_request(testbed.address).message.request.minutes
    require(asked == minutes, f"long after waking it asks for {asked} minutes, not {minutes}")


def wakes_to_find_its_router_and_prefix_expired(testbed: Testbed) -> None:
    router = testbed.add_router()
    router.lifetime_s = testbed.rng.choice((200, 2000))
    router.prefixes = (Prefix(testbed.prefix, 300, 300),)
    testbed.join()
    start_s = testbed.now_s
    testbed.do("sleep", 400)
    testbed.run(5.001)
    require(not testbed.sent(Kind.NS, start_s), "it renewed what would have outlasted the sleep")
    testbed.simulation.set_radio(testbed.node, False)
    testbed.run(399.998)
    testbed.simulation.set_radio(testbed.node, True)
    testbed.expect_solicitation(1)
    testbed.run(JOIN_S)
    require(
        testbed.requests(testbed.address, start_s), "it did not register the address that it lost"
    )
    require(
        testbed.is_answering(router.node, testbed.address, testbed.far_away), "it answers no ping"
    )
