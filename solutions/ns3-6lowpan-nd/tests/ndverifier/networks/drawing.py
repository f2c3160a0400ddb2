"""Stars, chains and meshes from the seed."""

from dataclasses import replace
from itertools import combinations, pairwise
from random import Random

from ndverifier.addresses import covering, draw_address, draw_nodes, draw_prefix
from ndverifier.message_rules import Role
from ndverifier.networks.network import WIRED_PREFIX, Event, Network, Node
from ndverifier.simulation import Medium

SHAPES = ("star", "chain", "mesh", "mesh-under", "self-routed")
_EVENTS_S = 1500


def draw_network(rng: Random, shape: str) -> Network:
    router_count = {"chain": rng.randint(2, 5), "star": 0, "mesh-under": 0}.get(
        shape, rng.randint(3, 7)
    )
    host_count = rng.randint(3, 6) if shape == "mesh-under" else rng.randint(4, 12)
    small, *names = draw_nodes(rng, 2 + router_count + host_count)
    routers, hosts = names[: 1 + router_count], names[1 + router_count :]
    roles: list[Role] = ["border-router"]
    roles += ["router" if name in routers else "host" for name in names[1:]]
    nodes = {name: _draw_node(rng, role) for name, role in zip(names, roles, strict=True)}

    relays = names if shape == "mesh-under" else routers
    links = set(pairwise(relays))
    if shape != "chain":
        links = {(rng.choice(relays[:at]), relays[at]) for at in range(1, len(relays))}
        links |= {pair for pair in combinations(relays, 2) if rng.random() < 0.15}
    if shape != "mesh-under":
        links |= {(router, host) for host in hosts for router in _some(rng, routers)}
    if shape != "mesh-under" and rng.random() < 0.5:
        # A router that soon is full. Each of its neighbours has another to turn to.
        node = _draw_node(rng, "router")
        nodes[small] = replace(
            node, attributes={**node.attributes, "MaxBindings": rng.randint(1, 5)}
        )
        links |= {(rng.choice(routers), small), *((small, it) for it in rng.sample(hosts, 4))}

    medium: Medium = "mesh-under" if shape == "mesh-under" else "ideal"
    network = Network(draw_prefix(rng), nodes, tuple(sorted(links)), medium=medium)
    events = _draw_events(rng, network, routers, hosts)
    return replace(
        network,
        builds_routes=shape == "self-routed",
        events=events,
        loss=rng.choice((0.0, 0.0, 0.1, 0.25)),
    )


def _some(rng: Random, routers: list[int]) -> tuple[int, ...]:
    return tuple(rng.sample(routers, min(len(routers), rng.choice((1, 1, 2)))))


def _draw_node(rng: Random, role: Role) -> Node:
    attributes = {
        "RegistrationLifetime": 60 * rng.randint(3, 10),
        "RovrLength": rng.choice((8, 16, 24, 32)),
        "RouterLifetime": rng.choice((300, 1800, 9000)),
    }
    return Node(role, attributes)


def _draw_events(
    rng: Random, network: Network, routers: list[int], hosts: list[int]
) -> tuple[Event, ...]:
    def when() -> float:
        return round(rng.uniform(0, _EVENTS_S), 3)

    border = network.border_router
    contexts = [network.prefix, WIRED_PREFIX, covering(WIRED_PREFIX[2], 125)]
    contexts.append(covering(network.prefix[0], rng.randint(8, 63)))
    events = [
        Event(when(), border, "add_context", it) for it in rng.sample(contexts, rng.randint(0, 3))
    ]
    if rng.random() < 0.3:
        events.append(Event(when(), border, "add_prefix", draw_prefix(rng)))
    # A reboot would make a host forget its claim.
    rivals = rng.sample(hosts, rng.choice((0, 2, 2, 3)))
    contested, time_s = draw_address(rng, network.prefix), when()
    events += [Event(rng.choice((time_s, when())), it, "add_address", contested) for it in rivals]
    for host in hosts:
        if network.medium == "ideal" and len(routers) > 1:
            events += [
                Event(when(), host, "move", _some(rng, routers))
                for _ in range(rng.choice((0, 1, 3)))
            ]
        fate = rng.random()
        if fate < 0.25:
            events.append(Event(when(), host, "sleep", rng.randint(20, 700)))
        elif fate < 0.5 and host not in rivals:
            events.append(Event(when(), host, "reboot", rng.choice((1, 30, 400))))
    events += [
        Event(when(), it, "reboot", rng.choice((1, 30, 400)))
        for it in routers
        if rng.random() < 0.2
    ]
    return tuple(sorted(events, key=lambda event: event.at_s))
