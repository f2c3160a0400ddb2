"""A hundred hosts that start together, on ns-3's own IEEE 802.15.4 radio."""

from random import Random

from ndverifier.addresses import address_in, draw_nodes, draw_prefix, link_local
from ndverifier.messages import require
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
    for number, host in enumerate(rng.sample(hosts, _PINGED)):
        target = address_in(prefix, rng.choice([it for it in hosts if it != host]))
        for _ in range(_TRIES):
            simulation.command("ping", host, target, number, 16)
            simulation.run_to(simulation.now_s + 0.5)
        is_answered = any(it.kind == "pong" and it.number == number for it in traces)
        require(is_answered, f"node {host:#x} cannot ping {target} in {_TRIES} tries")
