"""Messages with random faults, which must not bring a node down."""

from dataclasses import replace
from random import Random

from ndverifier.addresses import address_in, eui64, link_local
from ndverifier.dialogues.stage import JOIN_S, Stage, echo_request, router_solicitation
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


def survives_garbled_messages(stage: Stage) -> None:
    rng, router = stage.rng, stage.join()
    host = stage.new_neighbour()
    joining = stage.request(host, link_local(host), eui64(host), 240)
    ns = stage.request(host, address_in(stage.prefix, host), eui64(host) * 2, 240)
    dar = Message(Kind.DAR, stage.prefix[1], stage.address, 60, ns.target, registration=ns.request)
    own = stage.sent(Kind.NS)[-1].message if stage.role != "border-router" else ns
    contexts = (Context(1, stage.prefix, True, 9),)
    samples = [
        router_solicitation(host),
        replace(router.advertisement(), contexts=contexts),
        joining,
        ns,
        router.answer(own, 0),
        dar,
        replace(dar, kind=Kind.DAC),
        echo_request(link_local(host), stage.link_local),
    ]
    # Some of these are valid, and give it contexts that its frames could not be read without.
    stage.simulation.is_judging = False
    for number in range(_COUNT):
        sample = rng.choice(samples)
        sender = router.node if sample.kind in (Kind.RA, Kind.NA, Kind.DAC) else host
        stage.send(sender, sample if number % 20 == 0 else _garble(rng, sample.packet()))
        if number % 10 == 0:
            stage.run(rng.choice((0.01, 1, 5)))
    stage.run(100)
    stage.simulation.set_up(stage.node, False)
    stage.simulation.is_judging = True
    stage.simulation.set_up(stage.node, True)
    stage.run(JOIN_S)
    require(
        stage.is_answering(host, stage.address, link_local(host)), "a reboot does not revive it"
    )
