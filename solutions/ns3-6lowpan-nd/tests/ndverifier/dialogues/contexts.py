"""How a node keeps the contexts that it is told of, and compresses with them."""

from collections.abc import Iterable
from dataclasses import replace
from ipaddress import IPv6Address, IPv6Network
from random import Random

from ndverifier.addresses import address_in, can_rebuild, covering, draw_address, draw_prefix
from ndverifier.capture import Frame
from ndverifier.dialogues.testbed import DAY_S, JOIN_S, Testbed, echo_request
from ndverifier.lowpan import make_shortest_frame
from ndverifier.messages import Context, Kind, Prefix, Violation, option, require
from ndverifier.simulation import Sent


def require_compression(sent: Sent, contexts: Iterable[IPv6Network]) -> None:
    """`contexts` are those valid for compression. A wrong one has already spoiled the checksum."""
    for address, cid in (
        (sent.message.source, sent.source_cid),
        (sent.message.destination, sent.destination_cid),
    ):
        fitting = [str(it) for it in contexts if can_rebuild(it, address)]
        require(
            bool(fitting) == (cid is not None),
            f"node {sent.node:#x} sent {address} with the CID {cid}, "
            f"and the contexts that fit are {fitting}",
        )


def _require_ping(testbed: Testbed, destination: IPv6Address, *contexts: Context) -> None:
    ping = testbed.ping(destination)
    if not ping or ping.message.destination != destination:
        raise Violation(f"it could not ping {destination}")
    usable = {it.cid: it.network for it in contexts}
    require_compression(ping, usable.values())
    for cid in (ping.source_cid, ping.destination_cid):
        require(
            cid is None or cid in usable, f"it compressed with context {cid}, which it must not"
        )


def follows_a_context_through_its_life(testbed: Testbed) -> None:
    router, network = testbed.add_router(), draw_prefix(testbed.rng)
    router.lifetime_s = 1000
    testbed.join()
    peer, cid = draw_address(testbed.rng, network), testbed.rng.randrange(16)
    context = Context(cid, network, True, testbed.rng.randint(3, 9))

    def require_use(when: str, compresses: bool, decompresses: bool) -> None:
        is_read = testbed.is_answering(router.node, testbed.address, peer, cid)
        require(
            is_read == decompresses, f"{when} it {'reads' if is_read else 'drops'} packets with it"
        )
        _require_ping(testbed, peer, *([context] if compresses else []))

    require_use("before it knows a context", False, False)
    router.publish([replace(context, compress=False)])
    require_use("with a context that lacks the C flag", False, True)
    router.publish([context])
    require_use("with a valid context", True, True)
    router.publish([replace(context, compress=False)])
    require_use("with a context that has lost the C flag", False, True)
    router.publish([replace(context, minutes=0)])
    require_use("after a context lifetime of zero", False, False)

    router.publish([context])
    end_s = testbed.now_s + 60 * context.minutes
    # A router would take a context's remaining minutes afresh from each RA, rounded down.
    router.answers_solicitations, router.contexts = False, ()
    testbed.run(end_s - 2 - testbed.now_s)
    require_use("just before a context expires", True, True)
    testbed.run(3)
    require_use("just after a context expires", False, True)
    router.answers_solicitations = True
    router.advertise()
    testbed.run(end_s + 2 * router.lifetime_s - 2 - testbed.now_s)
    require_use("just under two Router Lifetimes after a context expires", False, True)
    testbed.run(3)
    require_use("two Router Lifetimes after a context expires", False, False)


def _draw_context(rng: Random, near: IPv6Address) -> IPv6Network:
    # With few bits set, a mask matches where a prefix does not.
    sparse = 0xFD << 120 | rng.getrandbits(120) & rng.getrandbits(120) & rng.getrandbits(120)
    base = rng.choice((near, IPv6Address(sparse), IPv6Address(sparse & int(near))))
    return covering(base, rng.choice((64, rng.randint(8, 63), rng.randint(65, 127), 128)))


def compresses_exactly_what_a_context_can_rebuild(testbed: Testbed) -> None:
    rng, router = testbed.rng, testbed.join()
    for _ in range(12):
        cids = rng.sample(range(16), rng.randint(1, 4))
        contexts = [
            Context(it, _draw_context(rng, testbed.address), rng.random() < 0.8, 99) for it in cids
        ]
        gone = [
            replace(it, minutes=0) for it in router.contexts if it.cid not in cids and it.minutes
        ]
        router.publish([*contexts, *gone])
        for network in (it.network for it in contexts):
            inside = draw_address(rng, covering(network[0], max(network.prefixlen, 64)))
            short = IPv6Address(int(network[0]) | 0xFF_FE00_0000 | rng.getrandbits(16))
            beside = IPv6Address(int(inside) | 1 << rng.randrange(120))
            for address in {inside, short, beside, draw_address(rng, network)} - {testbed.address}:
                _require_ping(testbed, address, *(it for it in contexts if it.compress))


def reads_addresses_that_a_short_context_leaves_out(testbed: Testbed) -> None:
    router = testbed.join()
    for length in testbed.rng.sample(range(2, 13), 11):
        network = covering(IPv6Address(testbed.rng.choice(("7aa0::", "5550::", "dd50::"))), length)
        router.prefixes += (Prefix(covering(network[0], 64), DAY_S, DAY_S),)
        router.prefixes = tuple(dict.fromkeys(router.prefixes))
        router.publish([Context(6, network, False, 99)])
        testbed.run(JOIN_S)
        peer, own = (address_in(network, it) for it in (router.node, testbed.node))
        frame = make_shortest_frame(echo_request(peer, own).packet(), 6)
        testbed.simulation.inject_frame(
            testbed.node, Frame(testbed.now_s, router.node, testbed.node, frame)
        )
        what = f"the reply to a ping that is compressed with {network}"
        testbed.expect(0, what, lambda it: it.message.kind == Kind.PONG)


def skips_malformed_contexts(testbed: Testbed) -> None:
    router, network = testbed.join(), draw_prefix(testbed.rng)
    bits, peer = network[0].packed, network[5]
    for length, body in (
        (65, bits[:8]),
        (129, bits),
        (255, bits),
        (64, b""),
        (64, bits + bytes(8)),
    ):
        router.abro = router.abro and replace(router.abro, version=router.abro.version + 1)
        malformed = option(34, bytes([length, 0x12, 0, 0, 0, 99]) + body)
        testbed.send(router.node, replace(router.advertisement(), raw=malformed))
        _require_ping(testbed, peer)
    # Bits past a context's length mean nothing, and the options after a skipped one still count.
    untidy = option(34, bytes([64, 0xF2, 7, 7, 0, 99]) + bits[:8] + b"\xff" * 8)
    router.abro = router.abro and replace(router.abro, version=router.abro.version + 1)
    testbed.simulation.contexts[2] = network
    testbed.send(router.node, replace(router.advertisement(), raw=malformed + untidy))
    testbed.run(1)
    _require_ping(testbed, peer, Context(2, network, True, 99))
