"""A hundred hosts that start together, on ns-3's own IEEE 802.15.4 radio."""

from random import Random

from ndverifier.addresses import address_in, draw_nodes, draw_prefix, link_local
from ndverifier.messages import require
from ndverifier.networks.pings import Ping, require_answered
from ndverifier.simulation import Simulation

HOSTS = 100
DEADLINE_S = 120
_PINGED = 20
_TRIES = 4


def play_crowd(simulation: Simulation, rng: Random) -> None:
    (border, *hosts), prefix = draw_nodes(rng, HOSTS + 1), draw_prefix(rng)
    simulation.add_node(border, "border-router", {}, prefix, "lr-wpan")
    simulation.change("add-context", border, prefix)
    for host in hosts:
        simulation.add_node(host, "host", {"RovrLength": rng.choice((8, 16))}, medium="lr-wpan")
    simulation.run_to(DEADLINE_S)
    traces, bindings = simulation.record.traces, simulation.state(border).bindings
    told = {it.address for it in traces if it.kind == "result" and it.number == 0}
    done = [
        host
        for host in hosts
        if {link_local(host), address_in(prefix, host)} <= told & bindings.keys()
    ]
    require(len(done) == HOSTS, f"{len(done)} of {HOSTS} hosts are registered after {DEADLINE_S} s")
    pings = []
    for number in range(_PINGED):
        host, other = rng.sample(hosts, 2)
        pings.append(Ping(host, address_in(prefix, other), other, number))
    for ping in pings * _TRIES:
        simulation.command("ping", ping.node, ping.address, ping.number, 16)
        simulation.run_to(simulation.now_s + 0.5)
    require_answered(simulation.record, pings, DEADLINE_S, f"in {_TRIES} tries")
