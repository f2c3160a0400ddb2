"""Messages with random faults, which must not bring a node down."""

from dataclasses import replace
from random import Random

from ndverifier.addresses import address_in, eui64, link_local
from ndverifier.dialogues.testbed import JOIN_S, Testbed, echo_request, router_solicitation
from ndverifier.messages import Context, Kind, Message, Packet, require

_COUNT = 1500


def _garble(rng: Random, packet: Packet) -> Packet:
    data = bytearray(packet.payload)
    for _ in range(rng.randint(1, 3)):
        at, fault = rng.randrange(len(data)), rng.random()
        if fault < 0.2:
            del data[max(at, 1) :]
        elif fault < 0.3:
            data += rng.randbytes(rng.choice((1, 8, 40)))
        elif fault < 0.4:
            data[0] = rng.choice((1, 2, 3, 4, 128, 129, 133, 134, 135, 136, 137, 157, 158))
        else:
            # Types and lengths of options stand at the start of each eight bytes.
            at = min(at // 8 * 8 + rng.randrange(3), len(data) - 1) if fault < 0.7 else at
            data[at] = rng.choice((0, 1, 2, 3, 5, 33, 34, 35, 36, 129, 255, rng.randrange(256)))
    return packet.with_payload(bytes(data))


def survives_garbled_messages(testbed: Testbed) -> None:
    rng, router = testbed.rng, testbed.join()
    host = testbed.new_neighbour()
    joining = testbed.request(host, link_local(host), eui64(host), 240)
    ns = testbed.request(host, address_in(testbed.prefix, host), eui64(host) * 2, 240)
    dar = Message(
        Kind.DAR, testbed.prefix[1], testbed.address, 60, ns.target, registration=ns.request
    )
    own = testbed.sent(Kind.NS)[-1].message if testbed.role != "border-router" else ns
    contexts = (Context(1, testbed.prefix, True, 9),)
    samples = [
        router_solicitation(host),
        replace(router.advertisement(), contexts=contexts),
        joining,
        ns,
        router.answer(own, 0),
        dar,
        replace(dar, kind=Kind.DAC),
        echo_request(link_local(host), testbed.link_local),
    ]
    # Some of these are valid, and give it contexts that its frames could not be read without.
    testbed.simulation.is_judging = False
    for number in range(_COUNT):
        sample = rng.choice(samples)
        sender = router.node if sample.kind in (Kind.RA, Kind.NA, Kind.DAC) else host
        testbed.send(sender, sample if number % 20 == 0 else _garble(rng, sample.packet()))
        if number % 10 == 0:
            testbed.send(router.node, _garble(rng, _packet_too_big(testbed, 1280)))
            testbed.run(rng.choice((0.01, 1, 5)))
    testbed.run(100)
    testbed.simulation.set_up(testbed.node, False)
    testbed.simulation.is_judging = True
    testbed.simulation.set_up(testbed.node, True)
    testbed.run(JOIN_S)
    require(
        testbed.is_answering(host, testbed.address, link_local(host)), "a reboot does not revive it"
    )


def survives_being_told_of_a_tiny_mtu(testbed: Testbed) -> None:
    router = testbed.join()
    # What it makes of such a path is its own affair, as long as the simulation goes on.
    testbed.simulation.is_judging = False
    for mtu in (50, 0, 41, 64):
        testbed.send(router.node, _packet_too_big(testbed, mtu))
        testbed.run(1)
        testbed.do("ping", testbed.far_away, 1, 200)
        testbed.run(1)
    testbed.simulation.is_judging = True
    require(testbed.ping(testbed.far_away + 1), "it no longer pings")


def _packet_too_big(testbed: Testbed, mtu: int) -> Packet:
    returned = (
        b"\x60\0\0\0\0\x08\x11\x40" + testbed.address.packed + testbed.far_away.packed + bytes(8)
    )
    error = Packet(testbed.far_away, testbed.address, 60, b"")
    return error.with_payload(b"\2\0\0\0" + mtu.to_bytes(4) + returned)
