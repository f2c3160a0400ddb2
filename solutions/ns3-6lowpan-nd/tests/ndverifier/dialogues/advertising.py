"""What routers and border routers put in their RAs, and when."""

from dataclasses import replace
from ipaddress import IPv6Network
from itertools import pairwise

from ndverifier.addresses import address_in, covering, draw_address, draw_prefix, link_local
from ndverifier.dialogues.contexts import require_compression
from ndverifier.dialogues.testbed import (
    DAY_S,
    JOIN_S,
    Testbed,
    echo_request,
    ignore,
    require_between,
    require_waits,
    router_solicitation,
    spoil,
)
from ndverifier.messages import (
    FOREVER_S,
    Abro,
    Capability,
    Context,
    Kind,
    Message,
    Prefix,
    Status,
    require,
)
from ndverifier.simulation import Sent


def _multicasts(testbed: Testbed, since_s: float) -> list[Sent]:
    return [it for it in testbed.sent(Kind.RA, since_s) if it.message.destination.is_multicast]


def _ask(testbed: Testbed) -> Message:
    answers = testbed.solicit()
    require(len(answers) == 1, f"an RS got {len(answers)} RAs within 2 s, not one")
    return answers[0]


def _version(ra: Message) -> int:
    return ra.abro.version if ra.abro else 0


def _require_news(testbed: Testbed, since_s: float, why: str) -> None:
    testbed.run(since_s + 150 - testbed.now_s)
    sent = _multicasts(testbed, since_s)
    require(len(sent) == 3, f"{why} it multicast {len(sent)} RAs, not 3")
    require_between(sent[0].time_s - since_s, 0, 2, f"{why} its first RA")
    require_waits(sent, (10, 10), "its RA")


def _pass_a_multicast(testbed: Testbed) -> None:
    """Then no periodic RA is due for a while."""
    testbed.run(40)
    testbed.expect(600, "a periodic RA", lambda it: it.message.kind == Kind.RA)
    testbed.run(11)


def is_no_router_until_it_is_registered(testbed: Testbed) -> None:
    parent, host = testbed.add_router(), testbed.new_neighbour()
    parent.on_request = lambda ns: 0 if ns.target.is_link_local else Status.SATURATED
    testbed.join()
    require(not testbed.solicit(), "it answered an RS before its own address was accepted")
    ns = testbed.request(host, link_local(host), bytes(8), 240)
    require(not testbed.reactions(host, ns, Kind.NA), "it took a registration too soon")
    through = echo_request(testbed.prefix[7], testbed.far_away)
    require(not testbed.reactions(host, through, Kind.PING), "it forwarded too soon")
    parent.on_request = lambda _: 0
    accepted = testbed.expect_request(testbed.address, 90)
    require(not testbed.sent(Kind.RA), "it advertised before its own address was accepted")
    _require_news(testbed, accepted.time_s, "on becoming a router")


def is_never_a_router(testbed: Testbed) -> None:
    testbed.join()
    host = testbed.new_neighbour()
    unicast = replace(router_solicitation(host), destination=testbed.link_local)
    through = echo_request(testbed.prefix[7], testbed.far_away)
    for message in (unicast, through, testbed.request(host, link_local(host), bytes(8), 240)):
        require(not testbed.reactions(host, message, Kind.NA, Kind.PING), "a host acts as a router")
    testbed.run(3)


def advertises_on_request_and_now_and_then(testbed: Testbed) -> None:
    lifetime_s = testbed.rng.choice((1, 256, 9001, 0xFFFF))
    testbed.join({"RouterLifetime": lifetime_s})
    if testbed.role == "border-router":
        _require_news(testbed, 0, "at the start")
    testbed.run(150)
    for _ in range(8):
        ra = _ask(testbed)
        require(
            ra.router_lifetime_s == lifetime_s, f"its Router Lifetime is {ra.router_lifetime_s}"
        )
    start_s, crowd = testbed.now_s, [testbed.new_neighbour() for _ in range(10)]
    for host in crowd:
        testbed.send(host, replace(router_solicitation(host), destination=testbed.link_local))
    testbed.run(2.1)
    answered = {it.to for it in testbed.sent(Kind.RA, start_s)}
    require(answered >= set(crowd), "not every one of ten RSs at once was answered within 2 s")
    for fault, packet in spoil(router_solicitation(crowd[0])).items():
        start_s = testbed.now_s
        testbed.send(crowd[0], packet)
        testbed.run(2.1)
        answered = {it.to for it in testbed.sent(Kind.RA, start_s)}
        require(crowd[0] not in answered, f"it answered an RS with {fault}")
    testbed.run(9000)
    sent = _multicasts(testbed, 0)[3:]
    is_regular = sent and sent[0].time_s <= 650 and testbed.now_s - sent[-1].time_s <= 600
    require(is_regular, "its periodic RAs start late, or stop")
    for before, after in pairwise(sent):
        require_between(after.time_s - before.time_s, 200, 600, "a periodic RA")


def passes_lifetimes_on_as_they_run_down(testbed: Testbed) -> None:
    rng, parent = testbed.rng, testbed.join()
    parent.answers_solicitations = False
    parent.abro = parent.abro and replace(parent.abro, minutes=rng.choice((0, 300, 65535)))
    parent.prefixes = (
        Prefix(testbed.prefix, FOREVER_S, FOREVER_S),
        Prefix(draw_prefix(rng), rng.randint(70_000, 90_000), 200, autonomous=False),
        Prefix(draw_prefix(rng), 250, 250),
        Prefix(draw_prefix(rng), 0, 0),
    )
    start_s = testbed.now_s
    parent.publish(
        [
            Context(15, covering(testbed.far_away, rng.randint(65, 128)), False, 300),
            Context(0, covering(testbed.far_away, rng.randint(8, 64)), True, 5),
            Context(7, draw_prefix(rng), False, 0),
        ]
    )
    for age_s in (20, 130, 270, 400):
        testbed.run(start_s + age_s - testbed.now_s)
        ra = _ask(testbed)
        require(ra.abro == parent.abro, f"it changed the ABRO to {ra.abro}")
        require(Capability.D in Capability(ra.capabilities or 0), "it did not pass the D flag on")
        minutes_gone = age_s // 60 + 1
        contexts = {
            replace(it, minutes=it.minutes and it.minutes - minutes_gone)
            for it in parent.contexts
            if it.minutes == 0 or it.minutes > minutes_gone
        }
        require(set(ra.contexts) == contexts, f"after {age_s} s it advertises {ra.contexts}")
        exact_s = testbed.sent(Kind.RA)[-1].time_s - start_s
        prefixes = {it.network: it for it in parent.prefixes if not 0 < it.valid_s < exact_s}
        require(
            sorted(it.network for it in ra.prefixes) == sorted(prefixes)
            and all(_is_aged(it, prefixes[it.network], age_s) for it in ra.prefixes),
            f"after {age_s} s it advertises {ra.prefixes}",
        )


def _is_aged(passed: Prefix, heard: Prefix, age_s: int) -> bool:
    """The RA leaves up to 2 s after `age_s`."""
    pairs = ((passed.valid_s, heard.valid_s), (passed.preferred_s, heard.preferred_s))
    return passed.autonomous == heard.autonomous and all(
        now == then if then == FOREVER_S else then - age_s - 3 <= now <= max(0, then - age_s)
        for now, then in pairs
    )


def follows_the_newest_version(testbed: Testbed) -> None:
    rng, parent = testbed.rng, testbed.add_router()
    # The low half comes first on the wire, and here it orders the versions the other way.
    version = rng.randint(2, 30_000) << 16 | 0x0100
    parent.abro = Abro(testbed.prefix[1], version)
    dropped, context = (
        Prefix(draw_prefix(rng), DAY_S, DAY_S),
        Context(1, draw_prefix(rng), False, 500),
    )
    parent.prefixes += (dropped,)
    parent.contexts = (context,)
    testbed.join()
    neighbour = testbed.add_router()
    parent.answers_solicitations = neighbour.answers_solicitations = False
    added = Prefix(draw_prefix(rng), 5000, 5000)
    neighbour.prefixes += (added,)
    _pass_a_multicast(testbed)
    start_s = testbed.now_s
    for abro in (None, *(Abro(testbed.prefix[1], version - it) for it in (1, 0x0101, 0xFF00))):
        neighbour.abro = abro
        neighbour.advertise()
        ra = _ask(testbed)
        is_kept = _version(ra) == version and ra.contexts and len(ra.prefixes) == 2
        require(
            is_kept and added.network not in {it.network for it in ra.prefixes}, f"it took {abro}"
        )
    require(
        address_in(added.network, testbed.node) not in testbed.state().addresses, "a stale prefix"
    )
    parent.advertise()
    testbed.run(20)
    require(not _multicasts(testbed, start_s), "it multicast an RA though it had no news")

    neighbour.abro, start_s = Abro(testbed.prefix[1], version + 0xFF01), testbed.now_s
    neighbour.advertise()
    ra = _ask(testbed)
    require(
        ra.abro == neighbour.abro
        and not ra.contexts
        and {it.network for it in ra.prefixes} == {testbed.prefix, added.network},
        f"after a newer version it advertises {ra}",
    )
    _require_news(testbed, start_s, "with a new version")
    require(
        testbed.requests(address_in(added.network, testbed.node)), "it did not use the new prefix"
    )


def keeps_the_later_expiry_within_a_version(testbed: Testbed) -> None:
    parent = testbed.join()
    parent.answers_solicitations = False
    parent.publish([Context(1, testbed.prefix, False, 100)])
    neighbour = testbed.add_router()
    neighbour.answers_solicitations = False
    for valid_s, minutes, kept_s, kept_minutes in (
        (30, 200, DAY_S, 200),
        (DAY_S * 2, 2, DAY_S * 2, 200),
    ):
        neighbour.prefixes = (Prefix(testbed.prefix, valid_s, valid_s),)
        neighbour.contexts = (Context(1, testbed.prefix, False, minutes),)
        neighbour.advertise()
        testbed.run(40)
        ra = _ask(testbed)
        require(
            [kept_s - 100 < it.valid_s <= kept_s for it in ra.prefixes] == [True]
            and [kept_minutes - 3 < it.minutes <= kept_minutes for it in ra.contexts] == [True],
            f"it kept {ra.prefixes} and {ra.contexts}, not the later expiry of each",
        )
        require(testbed.address in testbed.state().addresses, "a neighbour cut its address short")


def keeps_border_routers_apart(testbed: Testbed) -> None:
    first, other_prefix = testbed.join(), draw_prefix(testbed.rng)
    second = testbed.add_router(other_prefix)
    minutes = testbed.rng.randint(2, 5)
    second.abro, second.answers_solicitations = Abro(other_prefix[1], 1, minutes), False
    second.capabilities = Capability.E | Capability.L
    second.contexts = (Context(4, other_prefix, False, 100),)
    end_s = testbed.now_s + 60 * minutes
    second.advertise()
    testbed.run(JOIN_S)

    def told() -> set[object]:
        return {
            (
                ra.abro,
                tuple(it.network for it in ra.prefixes),
                len(ra.contexts),
                Capability.D in Capability(ra.capabilities or 0),
            )
            for ra in testbed.solicit()
        }

    lasting = (first.abro, (testbed.prefix,), 0, True)
    both = {lasting, (second.abro, (other_prefix,), 1, False)}
    require(told() == both, "it does not send one RA for each border router, with its own content")
    host, rovr = testbed.add_host()
    for prefix in (other_prefix, testbed.prefix):
        ns = testbed.request(host, address_in(prefix, host), rovr, 240)
        found = [it.message.destination for it in testbed.reactions(host, ns, Kind.DAR)]
        require(found == [prefix[1]], f"an address in {prefix} was reported to {found}")
    testbed.run(end_s - 5 - testbed.now_s)
    require(told() == both, "it forgot a border router before its ABRO expired")
    testbed.run(5)
    require(told() == {lasting}, "it advertises a border router whose ABRO has expired")


def advertises_the_default_lifetimes(testbed: Testbed) -> None:
    testbed.join()
    testbed.simulation.change("add-context", testbed.node, testbed.prefix)
    ra = _ask(testbed)
    found = (
        ra.router_lifetime_s,
        *(it.valid_s for it in ra.prefixes),
        *(60 * it.minutes for it in ra.contexts),
    )
    require(
        found == (1800, DAY_S, DAY_S), f"its router, prefix and context lifetimes are {found} s"
    )


def advertises_its_prefixes_across_a_reboot(testbed: Testbed) -> None:
    lifetime_s, second = testbed.rng.randint(70_000, 900_000), draw_prefix(testbed.rng)
    testbed.join({"PrefixLifetime": lifetime_s})
    first = _ask(testbed)
    require(first.abro and first.abro.address == testbed.address, f"its ABRO is {first.abro}")
    _pass_a_multicast(testbed)
    require(_version(_ask(testbed)) == _version(first), "its version changed with no cause")
    start_s = testbed.now_s
    testbed.simulation.change("prefix", testbed.node, second)
    _require_news(testbed, start_s, "with a new prefix")
    testbed.simulation.change("prefix", testbed.node, second)
    testbed.simulation.change("add-context", testbed.node, second)
    testbed.run(320)
    before = _ask(testbed)
    found = sorted((it.network, it.valid_s, it.autonomous) for it in before.prefixes)
    expected = sorted((it, lifetime_s, True) for it in (testbed.prefix, second))
    require(found == expected, f"it advertises {before.prefixes}")
    require(_version(before) > _version(first), "its version did not go up with a new prefix")
    host, _ = testbed.add_host()
    testbed.simulation.set_up(testbed.node, False)
    testbed.send(host, router_solicitation(host))
    testbed.run(20)
    testbed.simulation.set_up(testbed.node, True)
    _require_news(testbed, testbed.now_s, "after a reboot")
    after = replace(_ask(testbed), destination=before.destination)
    require(after == before, f"a reboot changed its RA to {after}")
    require(not testbed.state().bindings, "it kept a binding across a reboot")
    for address in (testbed.address, address_in(second, testbed.node)):
        require(
            testbed.is_answering(host, address, link_local(host)), f"it does not have {address}"
        )
    testbed.do("route", second[9], link_local(host))
    require(testbed.is_answering(host, testbed.address, second[9], 0), "it lost its context")


def takes_contexts_through_their_life(testbed: Testbed) -> None:
    rng, minutes = testbed.rng, testbed.rng.choice((2, 300, 65535))
    testbed.join({"ContextLifetime": 60 * minutes})
    first, third = draw_prefix(rng), covering(testbed.far_away, rng.randint(9, 63))
    second = covering(draw_address(rng, draw_prefix(rng)), rng.randint(65, 128))
    fourth, peer, host = draw_prefix(rng), draw_address(rng, first), testbed.new_neighbour()
    testbed.do("route", peer, link_local(host))

    def idle(cid: int, network: IPv6Network) -> Context:
        return Context(cid, network, False, minutes)

    def used(cid: int, network: IPv6Network) -> Context:
        return Context(cid, network, True, minutes)

    withdrawn = Context(0, first, False, 0)
    # When, what to do with which context, and what must then be advertised.
    steps = [
        (0, "add", first, {idle(0, first)}),
        (100, "add", second, {idle(0, first), idle(1, second)}),
        (295, "add", first, {idle(0, first), idle(1, second)}),
        (301, "", first, {used(0, first), idle(1, second)}),
        (401, "remove", fourth, {used(0, first), used(1, second)}),
        (700, "", first, {used(0, first), used(1, second)}),
        (1000, "remove", first, {idle(0, first), used(1, second)}),
        (1295, "", first, {idle(0, first), used(1, second)}),
        (1301, "", first, {withdrawn, used(1, second)}),
        (1595, "add", third, {withdrawn, used(1, second), idle(2, third)}),
        (1601, "", first, {used(1, second), idle(2, third)}),
        (1700, "add", fourth, {idle(0, fourth), used(1, second), idle(2, third)}),
    ]
    start_s, before = testbed.now_s + 60, _ask(testbed)
    for time_s, action, network, expected in steps:
        testbed.run(start_s + time_s - testbed.now_s)
        if action:
            testbed.simulation.change(f"{action}-context", testbed.node, network)
        ra = _ask(testbed)
        found = {replace(it, compress=it.compress and it.minutes > 0) for it in ra.contexts}
        require(found == expected, f"at {time_s} s it advertises {ra.contexts}, not {expected}")
        step = _version(ra) - _version(before)
        is_news = set(ra.contexts) != set(before.contexts)
        require(step > 0 if is_news else step == 0, f"at {time_s} s its version moved by {step}")
        before = ra
        cid = 0 if expected & {idle(0, first), used(0, first)} else None
        pongs = testbed.reactions(
            host, echo_request(peer, testbed.address), Kind.PONG, source_cid=cid
        )
        require(pongs, f"at {time_s} s it does not answer a ping with the CID {cid}")
        require_compression(pongs[0], [it.network for it in expected if it.compress])
    is_told = any(it.time_s <= start_s + 317 for it in _multicasts(testbed, start_s + 300))
    require(is_told, "it did not multicast an RA when a context got its C flag")


def keeps_advertising_when_its_router_is_gone(testbed: Testbed) -> None:
    parent = testbed.join({"RegistrationLifetime": 120})
    parent.on_request, parent.answers_solicitations = ignore, False
    testbed.expect_solicitation(120)
    _ask(testbed)
    testbed.add_host()
