"""How a host, or a router in its part as one, finds a router and keeps it."""

from dataclasses import replace
from ipaddress import IPv6Network

from ndverifier.addresses import (
    ALL_NODES,
    ALL_ROUTERS,
    UNSPECIFIED,
    address_in,
    covering,
    draw_address,
    draw_prefix,
    link_address,
    link_local,
)
from ndverifier.dialogues.testbed import (
    DAY_S,
    JOIN_S,
    Testbed,
    ignore,
    require_between,
    require_waits,
    spoil,
)
from ndverifier.messages import (
    FOREVER_S,
    FROM_ROUTER,
    SOLICITED,
    Context,
    Kind,
    Prefix,
    option,
    require,
)
from ndverifier.tids import FIRST_TID, next_tid

_SOLICITATION_WAITS_S = (10, 10, 20, 40, 60, 60, 60)


def solicits_ever_more_slowly(testbed: Testbed) -> None:
    testbed.start()
    testbed.expect_solicitation(1)
    testbed.run(1.5 * sum(_SOLICITATION_WAITS_S) + 1)
    solicitations = testbed.sent(Kind.RS)
    require_waits(solicitations, _SOLICITATION_WAITS_S, "its RS")
    for it in solicitations:
        require(it.message.destination == ALL_ROUTERS, f"its RS is to {it.message.destination}")
    router = testbed.add_router()
    router.advertise()
    start_s = testbed.now_s + 1
    testbed.expect_request(testbed.link_local, 5)
    testbed.run(900)
    require(not testbed.sent(Kind.RS, start_s), "it went on soliciting when it had a router")


def takes_no_router_from_an_invalid_advertisement(testbed: Testbed) -> None:
    router = testbed.add_router()
    router.answers_solicitations = False
    testbed.start()
    testbed.run(2)
    ra = router.advertisement()
    invalid = {
        **spoil(ra),
        "a global source": replace(ra, source=testbed.prefix[1]).packet(),
        "no link-layer address": replace(ra, link_address=None).packet(),
        "a Router Lifetime of zero": replace(ra, router_lifetime_s=0).packet(),
    }
    if testbed.role == "router":
        invalid["no ABRO"] = replace(ra, abro=None).packet()
    for fault, packet in invalid.items():
        testbed.send(router.node, packet)
        testbed.run(5.5)
        require(not testbed.sent(Kind.NS), f"it took a router from an RA with {fault}")
    unknown = option(testbed.rng.randrange(100, 250), testbed.rng.randbytes(14))
    testbed.send(router.node, replace(ra, raw=unknown))
    testbed.expect_request(testbed.address, 10)


def reaches_its_router_at_the_advertised_address(testbed: Testbed) -> None:
    router = testbed.add_router()
    router.answers_solicitations = False
    odd = draw_address(testbed.rng, IPv6Network("fe80::/64"))
    router.on_request = ignore
    testbed.start()
    testbed.run(2)
    testbed.send(router.node, replace(router.advertisement(), source=odd))
    for address in (testbed.link_local, testbed.address):
        request = testbed.expect_request(address, 5)
        require(
            (request.to, request.message.destination) == (router.node, odd),
            "its NS did not go to the addresses in the RA",
        )
        testbed.send(router.node, replace(router.answer(request.message, 0), source=odd))
    testbed.run(1)
    for destination in (odd, testbed.far_away):
        ping = testbed.ping(destination)
        require(ping and ping.to == router.node, f"a ping to {destination} missed its router")


def asks_again_before_the_shortest_lifetime_ends(testbed: Testbed) -> None:
    router = testbed.add_router()
    testbed.start()
    zero = Context(3, draw_prefix(testbed.rng), True, 0)
    for shortest in testbed.rng.sample(("router", "prefix", "context") * 2, 6):
        lifetimes_s = dict.fromkeys(("router", "prefix", "context"), 7200)
        lifetime_s = lifetimes_s[shortest] = 60 * testbed.rng.randint(3, 25)
        router.lifetime_s = lifetimes_s["router"]
        router.prefixes = (Prefix(testbed.prefix, lifetimes_s["prefix"], 1),)
        testbed.run(JOIN_S)
        router.publish([zero, Context(5, testbed.prefix, False, lifetimes_s["context"] // 60)])
        start_s = testbed.now_s
        rs = testbed.expect_solicitation(lifetime_s)
        what = f"its RS, with a {shortest} lifetime of {lifetime_s} s,"
        require_between(rs.time_s - start_s, lifetime_s / 2 - 1, lifetime_s * 0.75, what)
        require(rs.message.destination == link_local(router.node), f"{what} is not unicast")


def leaves_a_router_that_stops_advertising(testbed: Testbed) -> None:
    router = testbed.add_router()
    router.lifetime_s = testbed.rng.randint(600, 900)
    testbed.join()
    end_s = testbed.sent(Kind.RS)[0].time_s + router.lifetime_s
    router.answers_solicitations = False
    start_s = testbed.now_s
    testbed.run(end_s - 1 - start_s)
    solicitations = testbed.sent(Kind.RS, start_s)
    require_waits(solicitations, _SOLICITATION_WAITS_S[:4], "its RS for news")
    groups = [it.message.destination.is_multicast for it in solicitations]
    require(groups[:5] == [False] * 3 + [True] * 2, "it must unicast three RSs, then multicast")
    require(testbed.ping(testbed.far_away), "it left its router before the Router Lifetime ran out")
    testbed.run(2)
    require(not testbed.ping(testbed.far_away), "it used a router whose lifetime had run out")
    testbed.run(30)
    require(len(testbed.sent(Kind.RS, end_s)) >= 2, "it did not start to solicit afresh")


def leaves_a_router_that_resigns(testbed: Testbed) -> None:
    first = testbed.join()
    second = testbed.add_router()
    second.advertise()
    testbed.run(30)
    require(
        all(it.to == first.node for it in testbed.sent(Kind.NS)), "it registered with two routers"
    )
    first.lifetime_s, start_s = 0, testbed.now_s
    first.advertise()
    require(testbed.expect_solicitation(1).message.destination == ALL_ROUTERS, "its RS is unicast")
    testbed.run(JOIN_S)
    left = [(it.to, it.message.target) for it in testbed.deregistrations(start_s)]
    require(
        list(dict.fromkeys(left))
        == [(first.node, testbed.address), (first.node, testbed.link_local)],
        f"it must deregister its global and then its link-local address, and deregistered {left}",
    )
    for address in (testbed.link_local, testbed.address):
        found = [(it.to, it.message.request.tid) for it in testbed.requests(address, start_s)]
        require(
            found == [(second.node, next_tid(FIRST_TID, 2))],
            f"its requests for {address} after it left were {found}, as short address and TID",
        )
    ping = testbed.ping(testbed.far_away)
    require(ping and ping.to == second.node, "its packets do not go to its new router")


def checks_on_its_router_only_when_it_sends(testbed: Testbed) -> None:
    router = testbed.join()
    start_s = testbed.now_s
    testbed.run(testbed.rng.uniform(5, 35))
    testbed.ping(testbed.far_away)
    testbed.run(testbed.rng.uniform(60, 600))
    require(not testbed.sent(Kind.NS, start_s), "it sent an NS though its router was not in doubt")
    start_s = testbed.now_s
    testbed.ping(testbed.far_away)
    testbed.run(10.1)
    require(testbed.sent(Kind.NS, start_s), "it did not check on a router that was silent for 60 s")
    start_s = testbed.now_s
    testbed.ping(testbed.far_away)
    testbed.run(70)
    require(
        not testbed.sent(Kind.NS, start_s), "it checked again on a router that had just answered"
    )
    router.on_request, router.answers_solicitations = ignore, False
    testbed.ping(testbed.far_away)
    require(
        testbed.expect_solicitation(10 + 10.5 + 1).message.destination == ALL_ROUTERS, "unicast RS"
    )
    require(not testbed.ping(testbed.far_away), "it still uses a router that does not answer")


def forms_addresses_from_usable_prefixes_only(testbed: Testbed) -> None:
    rng, router = testbed.rng, testbed.add_router()
    second = draw_prefix(rng)
    unusable = [
        Prefix(draw_prefix(rng), DAY_S, DAY_S, on_link=True),
        Prefix(draw_prefix(rng), DAY_S, DAY_S, autonomous=False),
        Prefix(draw_prefix(rng), DAY_S, DAY_S + 1),
        Prefix(draw_prefix(rng), 0, 0),
        Prefix(covering(draw_prefix(rng)[0], rng.choice((48, 63))), DAY_S, DAY_S),
        Prefix(covering(draw_prefix(rng)[0], rng.choice((65, 96))), DAY_S, DAY_S),
        Prefix(IPv6Network("fe80::/64"), 30, 30),
    ]
    usable = [*router.prefixes, Prefix(second, FOREVER_S, FOREVER_S)]
    router.prefixes = tuple(rng.sample(unusable + usable, len(unusable + usable)))
    testbed.join()
    cut = replace(router.advertisement(), prefixes=(), raw=option(3, b"\x40\x40" + b"\1" * 20))
    testbed.send(router.node, cut)
    for length in (129, 255):
        body = bytes([length, 0x40]) + b"\1" * 8 + bytes(4) + second[0].packed
        testbed.send(router.node, replace(cut, raw=option(3, body)))
    if testbed.role == "host":
        testbed.add_router(draw_prefix(rng)).advertise()
    testbed.run(60)
    expected = {testbed.link_local, testbed.address, address_in(second, testbed.node)}
    registered = {it.message.target for it in testbed.sent(Kind.NS)}
    require(registered == expected, f"it registered {registered}, not {expected}")
    require(testbed.state().addresses == expected, f"its addresses are not {expected}")
    for network in (testbed.prefix, unusable[0].network):
        ping = testbed.ping(draw_address(rng, network))
        require(ping and ping.to == router.node, f"a ping to {network} did not go to its router")


def gives_up_an_address_whose_prefix_ends(testbed: Testbed) -> None:
    router = testbed.add_router()
    kept, others = router.prefixes, [draw_prefix(testbed.rng) for _ in range(2)]
    router.prefixes += tuple(Prefix(it, DAY_S, DAY_S) for it in others)
    testbed.join()
    for network, valid_s in zip(others, (testbed.rng.randint(20, 200), 0), strict=True):
        address, start_s = address_in(network, testbed.node), testbed.now_s
        router.answers_solicitations = False
        router.prefixes = (*kept, Prefix(network, valid_s, 0))
        router.publish()
        if valid_s:
            testbed.run(valid_s - 2)
            require(address in testbed.state().addresses, f"{address} was given up too soon")
        testbed.run(3)
        require(address not in testbed.state().addresses, f"{address} outlived its prefix")
        left = {it.message.target for it in testbed.deregistrations(start_s)}
        require(left == {address}, f"it deregistered {left}, not {address}")
    require(
        testbed.is_answering(router.node, testbed.address, testbed.far_away), "it lost its address"
    )


def starts_afresh_after_a_reboot(testbed: Testbed) -> None:
    router = testbed.join({"RegistrationLifetime": 120})
    router.publish([Context(1, testbed.prefix, True, 500)])
    extra = draw_address(testbed.rng, testbed.prefix)
    testbed.do("add-address", extra)
    testbed.run(testbed.rng.uniform(100, 300))
    if testbed.role == "router":
        testbed.add_host()
    testbed.simulation.set_up(testbed.node, False)
    router.contexts = ()
    router.abro = router.abro and replace(router.abro, version=1)
    router.advertise()
    testbed.run(testbed.rng.choice((0.5, 700)))
    testbed.simulation.set_up(testbed.node, True)
    start_s = testbed.now_s
    require(testbed.expect_solicitation(1).message.destination == ALL_ROUTERS, "its RS is unicast")
    testbed.run(JOIN_S)
    tids = [it.message.request.tid for it in testbed.requests(testbed.address, start_s)]
    require(tids == [FIRST_TID], f"its TIDs after a reboot were {tids}")
    ping = testbed.ping(testbed.prefix[9])
    require(ping and ping.destination_cid is None, "it cannot ping, or has kept a context")
    testbed.run(200)
    require(not testbed.requests(extra, start_s), "it kept an address that the program had added")
    require(not testbed.state().bindings, "it kept a binding")


def answers_ordinary_solicitations(testbed: Testbed) -> None:
    testbed.join()
    asker = testbed.new_neighbour()
    plain = replace(testbed.request(asker, testbed.link_local, b"", 0), registration=None)
    for target in (testbed.link_local, testbed.address):
        ns = replace(plain, target=target)
        group = IPv6Network("ff02::1:ff00:0/104")[int(target) & 0xFFFFFF]
        asked = [ns, replace(ns, link_address=None), replace(ns, destination=group)]
        for it in asked[: 2 if testbed.role == "host" else 3]:
            answers = testbed.reactions(asker, it, Kind.NA)
            found = [(a.to, a.message.destination, a.message.target) for a in answers]
            require(found == [(asker, it.source, target)], f"an NS for {target} got {found}")
            flags = SOLICITED if testbed.role == "host" else SOLICITED | FROM_ROUTER
            found_flags = answers[0].message.flags & (SOLICITED | FROM_ROUTER)
            require(found_flags == flags, "its NA has a wrong R or S flag")
            if it.destination.is_multicast:
                told = answers[0].message.link_address
                require(told == link_address(testbed.node), "its NA lacks its link-layer address")
    if testbed.role != "host":
        probe = replace(ns, source=UNSPECIFIED, destination=group, link_address=None)
        defences = [
            (it.message.destination, it.message.flags & SOLICITED)
            for it in testbed.reactions(asker, probe, Kind.NA)
        ]
        require(defences == [(ALL_NODES, 0)], f"an NS from no address got NAs to {defences}")
    foreign = replace(plain, target=testbed.prefix[9]).packet()
    for fault, packet in {**spoil(plain), "another's target": foreign}.items():
        require(not testbed.reactions(asker, packet, Kind.NA), f"it answered an NS with {fault}")
    stranger = testbed.new_neighbour()
    ping = testbed.ping(link_local(stranger))
    require(
        ping and ping.to == stranger, "a link-local neighbour is not reached by its interface ID"
    )
    require(not testbed.state().bindings, "an ordinary NS made a binding")
