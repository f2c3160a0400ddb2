"""What routers and border routers put in their RAs, and when."""

from dataclasses import replace
from itertools import pairwise

from ndverifier.addresses import address_in, covering, draw_address, draw_prefix, link_local
from ndverifier.dialogues.contexts import require_compression
from ndverifier.dialogues.stage import (
    DAY_S,
    JOIN_S,
    Stage,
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
    Violation,
    require,
)
from ndverifier.simulation import Sent


def _multicasts(stage: Stage, since_s: float) -> list[Sent]:
    return [it for it in stage.sent(Kind.RA, since_s) if it.message.destination.is_multicast]


def _ask(stage: Stage) -> Message:
    answers = stage.solicit()
    require(len(answers) == 1, f"an RS got {len(answers)} RAs within 2 s, not one")
    return answers[0]


def _version(ra: Message) -> int:
    return ra.abro.version if ra.abro else 0


def _require_news(stage: Stage, since_s: float, why: str) -> None:
    stage.run(since_s + 150 - stage.now_s)
    sent = _multicasts(stage, since_s)
    require(len(sent) == 3, f"{why} it multicast {len(sent)} RAs, not 3")
    require_between(sent[0].time_s - since_s, 0, 2, f"{why} its first RA")
    require_waits(sent, (10, 10), "its RA")


def _pass_a_multicast(stage: Stage) -> None:
    """Then no periodic RA is due for a while."""
    stage.run(40)
    stage.expect(600, "a periodic RA", lambda it: it.message.kind == Kind.RA)
    stage.run(11)


def is_no_router_until_it_is_registered(stage: Stage) -> None:
    parent, host = stage.add_router(), stage.new_neighbour()
    parent.on_request = lambda ns: 0 if ns.target.is_link_local else Status.SATURATED
    stage.join()
    require(not stage.solicit(), "it answered an RS before its own address was accepted")
    ns = stage.request(host, link_local(host), bytes(8), 240)
    require(not stage.reactions(host, ns, Kind.NA), "it took a registration too soon")
    through = echo_request(stage.prefix[7], stage.far_away)
    require(not stage.reactions(host, through, Kind.PING), "it forwarded too soon")
    parent.on_request = lambda _: 0
    accepted = stage.expect_request(stage.address, 90)
    require(not stage.sent(Kind.RA), "it advertised before its own address was accepted")
    _require_news(stage, accepted.time_s, "on becoming a router")


def is_never_a_router(stage: Stage) -> None:
    stage.join()
    host = stage.new_neighbour()
    unicast = replace(router_solicitation(host), destination=stage.link_local)
    through = echo_request(stage.prefix[7], stage.far_away)
    for message in (unicast, through, stage.request(host, link_local(host), bytes(8), 240)):
        require(not stage.reactions(host, message, Kind.NA, Kind.PING), "a host acts as a router")
    stage.run(3)


def advertises_on_request_and_now_and_then(stage: Stage) -> None:
    lifetime_s = stage.rng.choice((1, 256, 9001, 0xFFFF))
    stage.join({"RouterLifetime": lifetime_s})
    if stage.role == "border-router":
        _require_news(stage, 0, "at the start")
    stage.run(150)
    for _ in range(8):
        ra = _ask(stage)
        require(
            ra.router_lifetime_s == lifetime_s, f"its Router Lifetime is {ra.router_lifetime_s}"
        )
    start_s, crowd = stage.now_s, [stage.new_neighbour() for _ in range(10)]
    for host in crowd:
        stage.send(host, replace(router_solicitation(host), destination=stage.link_local))
    stage.run(2.1)
    answered = {it.to for it in stage.sent(Kind.RA, start_s)}
    require(answered >= set(crowd), "not every one of ten RSs at once was answered within 2 s")
    for fault, packet in spoil(router_solicitation(crowd[0])).items():
        start_s = stage.now_s
        stage.send(crowd[0], packet)
        stage.run(2.1)
        answered = {it.to for it in stage.sent(Kind.RA, start_s)}
        require(crowd[0] not in answered, f"it answered an RS with {fault}")
    stage.run(9000)
    sent = _multicasts(stage, 0)[3:]
    is_regular = sent and sent[0].time_s <= 650 and stage.now_s - sent[-1].time_s <= 600
    require(is_regular, "its periodic RAs start late, or stop")
    for before, after in pairwise(sent):
        require_between(after.time_s - before.time_s, 200, 600, "a periodic RA")


def passes_lifetimes_on_as_they_run_down(stage: Stage) -> None:
    rng, parent = stage.rng, stage.join()
    parent.answers_solicitations = False
    parent.abro = parent.abro and replace(parent.abro, minutes=rng.choice((0, 300, 65535)))
    parent.prefixes = (
        Prefix(stage.prefix, FOREVER_S, FOREVER_S),
        Prefix(draw_prefix(rng), rng.randint(70_000, 90_000), 200, autonomous=False),
        Prefix(draw_prefix(rng), 250, 250),
        Prefix(draw_prefix(rng), 0, 0),
    )
    start_s = stage.now_s
    parent.publish(
        [
            Context(15, covering(stage.far_away, rng.randint(65, 128)), False, 300),
            Context(0, covering(stage.far_away, rng.randint(8, 64)), True, 5),
            Context(7, draw_prefix(rng), False, 0),
        ]
    )
    for age_s in (20, 130, 270, 400):
        stage.run(start_s + age_s - stage.now_s)
        ra = _ask(stage)
        require(ra.abro == parent.abro, f"it changed the ABRO to {ra.abro}")
        require(Capability.D in Capability(ra.capabilities or 0), "it did not pass the D flag on")
        minutes_gone = age_s // 60 + 1
        contexts = {
            replace(it, minutes=it.minutes and it.minutes - minutes_gone)
            for it in parent.contexts
            if it.minutes == 0 or it.minutes > minutes_gone
        }
        require(set(ra.contexts) == contexts, f"after {age_s} s it advertises {ra.contexts}")
        exact_s = stage.sent(Kind.RA)[-1].time_s - start_s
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


def follows_the_newest_version(stage: Stage) -> None:
    rng, parent = stage.rng, stage.add_router()
    # The low half comes first on the wire, and here it orders the versions the other way.
    version = rng.randint(2, 30_000) << 16 | 0x0100
    parent.abro = Abro(stage.prefix[1], version)
    dropped, context = (
        Prefix(draw_prefix(rng), DAY_S, DAY_S),
        Context(1, draw_prefix(rng), False, 500),
    )
    parent.prefixes += (dropped,)
    parent.contexts = (context,)
    stage.join()
    neighbour = stage.add_router()
    parent.answers_solicitations = neighbour.answers_solicitations = False
    added = Prefix(draw_prefix(rng), 5000, 5000)
    neighbour.prefixes += (added,)
    _pass_a_multicast(stage)
    start_s = stage.now_s
    for abro in (None, *(Abro(stage.prefix[1], version - it) for it in (1, 0x0101, 0xFF00))):
        neighbour.abro = abro
        neighbour.advertise()
        ra = _ask(stage)
        is_kept = _version(ra) == version and ra.contexts and len(ra.prefixes) == 2
        require(
            is_kept and added.network not in {it.network for it in ra.prefixes}, f"it took {abro}"
        )
    require(address_in(added.network, stage.node) not in stage.state().addresses, "a stale prefix")
    parent.advertise()
    stage.run(20)
    require(not _multicasts(stage, start_s), "it multicast an RA though it had no news")

    neighbour.abro, start_s = Abro(stage.prefix[1], version + 0xFF01), stage.now_s
    neighbour.advertise()
    ra = _ask(stage)
    require(
        ra.abro == neighbour.abro
        and not ra.contexts
        and {it.network for it in ra.prefixes} == {stage.prefix, added.network},
        f"after a newer version it advertises {ra}",
    )
    _require_news(stage, start_s, "with a new version")
    require(stage.requests(address_in(added.network, stage.node)), "it did not use the new prefix")


def keeps_the_later_expiry_within_a_version(stage: Stage) -> None:
    parent = stage.join()
    parent.answers_solicitations = False
    parent.publish([Context(1, stage.prefix, False, 100)])
    neighbour = stage.add_router()
    neighbour.answers_solicitations = False
    for valid_s, minutes, kept_s, kept_minutes in (
        (30, 200, DAY_S, 200),
        (DAY_S * 2, 2, DAY_S * 2, 200),
    ):
        neighbour.prefixes = (Prefix(stage.prefix, valid_s, valid_s),)
        neighbour.contexts = (Context(1, stage.prefix, False, minutes),)
        neighbour.advertise()
        stage.run(40)
        ra = _ask(stage)
        require(
            [kept_s - 100 < it.valid_s <= kept_s for it in ra.prefixes] == [True]
            and [kept_minutes - 3 < it.minutes <= kept_minutes for it in ra.contexts] == [True],
            f"it kept {ra.prefixes} and {ra.contexts}, not the later expiry of each",
        )
        require(stage.address in stage.state().addresses, "a neighbour cut its address short")


def keeps_border_routers_apart(stage: Stage) -> None:
    first, other_prefix = stage.join(), draw_prefix(stage.rng)
    second = stage.add_router(other_prefix)
    minutes = stage.rng.randint(2, 5)
    second.abro, second.answers_solicitations = Abro(other_prefix[1], 1, minutes), False
    second.capabilities = Capability.E | Capability.L
    second.contexts = (Context(4, other_prefix, False, 100),)
    end_s = stage.now_s + 60 * minutes
    second.advertise()
    stage.run(JOIN_S)

    def told() -> set[object]:
        return {
            (
                ra.abro,
                tuple(it.network for it in ra.prefixes),
                len(ra.contexts),
                Capability.D in Capability(ra.capabilities or 0),
            )
            for ra in stage.solicit()
        }

    lasting = (first.abro, (stage.prefix,), 0, True)
    both = {lasting, (second.abro, (other_prefix,), 1, False)}
    require(told() == both, "it does not send one RA for each border router, with its own content")
    host, rovr = stage.add_host()
    for prefix in (other_prefix, stage.prefix):
        ns = stage.request(host, address_in(prefix, host), rovr, 240)
        found = [it.message.destination for it in stage.reactions(host, ns, Kind.DAR)]
        require(found == [prefix[1]], f"an address in {prefix} was reported to {found}")
    stage.run(end_s - 5 - stage.now_s)
    require(told() == both, "it forgot a border router before its ABRO expired")
    stage.run(5)
    require(told() == {lasting}, "it advertises a border router whose ABRO has expired")


def advertises_its_prefixes_across_a_reboot(stage: Stage) -> None:
    lifetime_s, second = stage.rng.randint(70_000, 900_000), draw_prefix(stage.rng)
    stage.join({"PrefixLifetime": lifetime_s})
    first = _ask(stage)
    require(first.abro and first.abro.address == stage.address, f"its ABRO is {first.abro}")
    _pass_a_multicast(stage)
    require(_version(_ask(stage)) == _version(first), "its version changed with no cause")
    start_s = stage.now_s
    stage.simulation.change("prefix", stage.node, second)
    _require_news(stage, start_s, "with a new prefix")
    stage.simulation.change("prefix", stage.node, second)
    stage.simulation.change("add-context", stage.node, second)
    stage.run(320)
    before = _ask(stage)
    found = sorted((it.network, it.valid_s, it.autonomous) for it in before.prefixes)
    expected = sorted((it, lifetime_s, True) for it in (stage.prefix, second))
    require(found == expected, f"it advertises {before.prefixes}")
    require(_version(before) > _version(first), "its version did not go up with a new prefix")
    host, _ = stage.add_host()
    stage.simulation.set_up(stage.node, False)
    require(not stage.solicit(), "it answered while it was down")
    stage.run(20)
    stage.simulation.set_up(stage.node, True)
    _require_news(stage, stage.now_s, "after a reboot")
    after = replace(_ask(stage), destination=before.destination)
    require(after == before, f"a reboot changed its RA to {after}")
    require(not stage.state().bindings, "it kept a binding across a reboot")
    for address in (stage.address, address_in(second, stage.node)):
        require(stage.is_answering(host, address, link_local(host)), f"it does not have {address}")
    stage.do("route", second[9], link_local(host))
    require(stage.is_answering(host, stage.address, second[9], 0), "it lost its context")


def takes_contexts_through_their_life(stage: Stage) -> None:
    rng, minutes = stage.rng, stage.rng.choice((2, 300, 65535))
    stage.join({"ContextLifetime": 60 * minutes})
    first, third = draw_prefix(rng), covering(stage.far_away, rng.randint(9, 63))
    second = covering(draw_address(rng, draw_prefix(rng)), rng.randint(65, 128))
    fourth, peer, host = draw_prefix(rng), draw_address(rng, first), stage.new_neighbour()
    stage.do("route", peer, link_local(host))
    # When, what to do, and then each CID's context, C flag and whether it has a lifetime.
    steps = [
        (0, "add", first, {0: (first, 0, 1)}),
        (100, "add", second, {0: (first, 0, 1), 1: (second, 0, 1)}),
        (295, "add", first, {0: (first, 0, 1), 1: (second, 0, 1)}),
        (301, "", first, {0: (first, 1, 1), 1: (second, 0, 1)}),
        (401, "remove", fourth, {0: (first, 1, 1), 1: (second, 1, 1)}),
        (700, "", first, {0: (first, 1, 1), 1: (second, 1, 1)}),
        (1000, "remove", first, {0: (first, 0, 1), 1: (second, 1, 1)}),
        (1295, "", first, {0: (first, 0, 1), 1: (second, 1, 1)}),
        (1301, "", first, {0: (first, 0, 0), 1: (second, 1, 1)}),
        (1595, "add", third, {0: (first, 0, 0), 1: (second, 1, 1), 2: (third, 0, 1)}),
        (1601, "", first, {1: (second, 1, 1), 2: (third, 0, 1)}),
        (1700, "add", fourth, {0: (fourth, 0, 1), 1: (second, 1, 1), 2: (third, 0, 1)}),
    ]
    start_s, before = stage.now_s + 60, _ask(stage)
    for time_s, action, network, table in steps:
        stage.run(start_s + time_s - stage.now_s)
        if action:
            stage.simulation.change(f"{action}-context", stage.node, network)
        ra = _ask(stage)
        expected = {
            Context(cid, it, bool(c), minutes * lives) for cid, (it, c, lives) in table.items()
        }
        found = {replace(it, compress=it.compress and it.minutes > 0) for it in ra.contexts}
        require(found == expected, f"at {time_s} s it advertises {ra.contexts}, not {expected}")
        step = _version(ra) - _version(before)
        is_news = set(ra.contexts) != set(before.contexts)
        require(step > 0 if is_news else step == 0, f"at {time_s} s its version moved by {step}")
        before = ra
        if table.get(0, (None, 0, 0))[::2] == (first, 1):
            pongs = stage.reactions(
                host, echo_request(peer, stage.address), Kind.PONG, source_cid=0
            )
            if not pongs:
                raise Violation(f"at {time_s} s it does not decompress with its own context")
        else:
            pongs = stage.reactions(host, echo_request(peer, stage.address), Kind.PONG)
        for pong in pongs:
            require_compression(pong, [it.network for it in expected if it.compress])
    told = _multicasts(stage, start_s + 300)[0]
    require_between(told.time_s - start_s - 300, 0, 17, "the RA about a context's C flag")


def keeps_advertising_when_its_router_is_gone(stage: Stage) -> None:
    parent = stage.join({"RegistrationLifetime": 120})
    parent.on_request, parent.answers_solicitations = ignore, False
    stage.expect_solicitation(120)
    _ask(stage)
    stage.add_host()
