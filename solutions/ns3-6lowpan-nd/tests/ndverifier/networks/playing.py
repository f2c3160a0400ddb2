"""Takes a network through its events, leaves it in peace, and judges what it comes to."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from ipaddress import IPv6Address, IPv6Network
from random import Random

from ndverifier.addresses import address_in, link_address, link_local
from ndverifier.dialogues.contexts import require_compression
from ndverifier.message_rules import TICK_S
from ndverifier.messages import Kind, require
from ndverifier.networks.network import (
    SLEEP_NOTICE_S,
    WIRED_HOST,
    WIRED_PREFIX,
    Event,
    Network,
    neighbours_of,
)
from ndverifier.networks.pings import Ping, require_answered
from ndverifier.networks.routing import Routing
from ndverifier.simulation import Simulation

# A lost RA is made up for within 600 s, a context takes 300 s, and a TID may need 17 tries.
_SETTLING_S = 1500
_CONTEXT_REMOVAL_S = 700
_DEFAULT_LIFETIME_S = 3600
Step = tuple[float, Callable[[], None]]


class NetworkRun:
    """`claims` holds the nodes that want each global address."""

    def __init__(self, simulation: Simulation, network: Network, rng: Random) -> None:
        self.simulation, self.network, self.rng = simulation, network, rng
        self.neighbours = neighbours_of(network.nodes, network.links)
        self.routing = Routing(simulation, network, self.neighbours)
        self.prefixes = [network.prefix]
        self.contexts: list[IPv6Network] = []
        self.claims: dict[IPv6Address, set[int]] = defaultdict(set)
        self.loss = network.loss

    def run(self) -> None:
        network, simulation = self.network, self.simulation
        for name, node in network.nodes.items():
            mode = {"BuildRoutes": True} if network.builds_routes and node.role != "host" else {}
            simulation.add_node(
                name, node.role, {**node.attributes, **mode}, network.prefix, network.medium
            )
        simulation.command("wired", WIRED_HOST, network.border_router, WIRED_PREFIX[0])
        self._link_all()
        self._start_border_router()
        steps = [step for event in network.events for step in self._steps(event)]
        for time_s, act in sorted(steps, key=lambda step: step[0]):
            self.routing.run_to(time_s)
            act()
        self.routing.run_to(max(simulation.now_s, 300 if network.loss else 0))
        self.loss = 0
        self._link_all()
        self.routing.run_to(simulation.now_s + _SETTLING_S + 2 * self._longest_lifetime_s())
        self._judge()
        if self.contexts:
            simulation.change("remove-context", network.border_router, self.contexts.pop(0))
            self.routing.run_to(simulation.now_s + _CONTEXT_REMOVAL_S)
            self._judge()

    def _longest_lifetime_s(self) -> float:
        nodes, events = self.network.nodes.values(), self.network.events
        asked = (it.attributes.get("RegistrationLifetime", _DEFAULT_LIFETIME_S) for it in nodes)
        sleeps = (it.end_s - it.at_s for it in events if it.action == "sleep")
        return max(asked) + max(sleeps, default=0)

    def _link_all(self) -> None:
        for node, neighbours in self.neighbours.items():
            for neighbour in sorted(neighbours):
                self.simulation.command("link", node, neighbour, self.loss)

    def _start_border_router(self) -> None:
        border = self.network.border_router
        if not self.simulation.rules[border].silent:
            self.routing.start_border_router([address_in(it, border) for it in self.prefixes])

    def _steps(self, event: Event) -> Iterator[Step]:
        node, value, simulation = event.node, event.value, self.simulation
        if event.action == "reboot":
            yield event.at_s, partial(self._stop, node)
            yield event.end_s, partial(simulation.set_up, node, True)
            yield event.end_s, self._start_border_router
        elif event.action == "sleep":
            yield event.at_s, partial(simulation.command, "sleep", node, value)
            yield event.at_s + SLEEP_NOTICE_S + TICK_S, partial(simulation.set_radio, node, False)
            yield event.end_s - TICK_S, partial(simulation.set_radio, node, True)
        elif isinstance(value, tuple):
            yield event.at_s, partial(self._move, node, value)
        elif isinstance(value, IPv6Address):
            yield event.at_s, partial(self._claim, node, value)
        elif isinstance(value, IPv6Network):
            yield event.at_s, partial(self._advertise, event.action == "add_prefix", value)

    def _stop(self, node: int) -> None:
        self.simulation.set_up(node, False)
        self.routing.stop(node)
        for claimants in self.claims.values():
            claimants.discard(node)

    def _move(self, host: int, routers: Sequence[int]) -> None:
        for old in sorted(self.neighbours[host]):
            self.neighbours[old].remove(host)
            self.simulation.command("unlink", host, old)
            self.simulation.command("unlink", old, host)
        self.neighbours[host] = set(routers)
        for router in routers:
            self.neighbours[router].add(host)
        self._link_all()

    def _claim(self, host: int, address: IPv6Address) -> None:
        self.simulation.command("add-address", host, address)
        self.claims[address].add(host)

    def _advertise(self, is_prefix: bool, network: IPv6Network) -> None:
        self.simulation.change(
            "prefix" if is_prefix else "add-context", self.network.border_router, network
        )
        advertised = self.prefixes if is_prefix else self.contexts
        if network not in advertised:
            advertised.append(network)
        self._start_border_router()

    def _judge(self) -> None:
        owners = self._find_owners()
        start_s = self.simulation.now_s
        hosts = [name for name, node in self.network.nodes.items() if node.role == "host"]
        border = self.network.border_router
        trips = [
            (WIRED_HOST, it, None if owner == border else owner) for it, owner in owners.items()
        ]
        for host in hosts:
            other = self.rng.choice([address for address, owner in owners.items() if owner != host])
            trips += [(host, WIRED_PREFIX[2], border), (host, other, owners[other])]
        pings = [Ping(*trip, number) for number, trip in enumerate(trips)]
        # ns-3's flooding now and then takes a new frame for one that it has seen.
        for ping in pings * (4 if self.network.medium == "mesh-under" else 1):
            size = self.rng.choice((8, 60, 300))
            self.simulation.command("ping", ping.node, ping.address, ping.number, size)
            self.routing.run_to(self.simulation.now_s + 0.5)
        self.routing.run_to(self.simulation.now_s + 2)
        record = self.simulation.record
        require_answered(record, pings, start_s, "when the network has settled")
        for sent in record.sent:
            if sent.time_s >= start_s and sent.message.kind in (Kind.PING, Kind.PONG):
                require_compression(sent, self.contexts)

    def _find_owners(self) -> dict[IPv6Address, int]:
        """Each node must have its addresses, bound at one router in its reach."""
        network = self.network
        states = {name: self.simulation.state(name) for name in network.nodes}
        owners = {address_in(it, name): name for it in self.prefixes for name in network.nodes}
        # Where a border router could not be asked in time, both rivals can end up refused.
        is_orderly = not network.loss and all(it.action != "reboot" for it in network.events)
        for address, claimants in self.claims.items():
            keepers = [name for name in sorted(claimants) if address in states[name].addresses]
            require(
                len(keepers) == 1 or (not keepers and not is_orderly),
                f"{address} has {len(keepers)} owners",
            )
            if keepers:
                owners[address] = keepers[0]
        for name, state in states.items():
            expected = {link_local(name), *(it for it, owner in owners.items() if owner == name)}
            require(
                state.addresses == expected, f"node {name:#x} has {state.addresses}, not {expected}"
            )
            reach = (
                network.nodes.keys() if network.medium == "mesh-under" else self.neighbours[name]
            )
            tables = [states[router].bindings for router in reach]
            require(
                name == network.border_router
                or any(
                    all(
                        it in table and table[it].link_address == link_address(name)
                        for it in expected
                    )
                    for table in tables
                ),
                f"no router in reach of node {name:#x} has bindings for all its addresses",
            )
        return owners
