"""Stands in for a routing protocol: shortest paths to the router that last accepted an address."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from ipaddress import IPv6Address

from ndverifier.addresses import interface_id, link_local
from ndverifier.networks.network import WIRED_PREFIX, Network, next_hops
from ndverifier.simulation import Simulation, Trace


@dataclass
class Routing:
    """A router takes part from when a neighbour accepts its global address."""

    simulation: Simulation
    network: Network
    neighbours: Mapping[int, set[int]]
    _ready: set[int] = field(default_factory=set)
    _goals: dict[IPv6Address, int] = field(default_factory=dict)
    _routes: dict[tuple[int, IPv6Address], int] = field(default_factory=dict)
    _seen: int = 0

    def __post_init__(self) -> None:
        routers = (name for name, node in self.network.nodes.items() if node.role != "host")
        self._router_ids = {interface_id(name): name for name in routers}
        self._goals[WIRED_PREFIX[2]] = self.network.border_router

    def run_to(self, time_s: float) -> None:
        while True:
            self.simulation.run_to(time_s, at_bindings=True)
            traces = self.simulation.record.traces[self._seen :]
            self._seen += len(traces)
            if [it for it in traces if self._learn(it)]:
                self._install()
            if self.simulation.now_s >= time_s - 1e-6:
                return

    def start_border_router(self, addresses: list[IPv6Address]) -> None:
        self._ready.add(self.network.border_router)
        self._goals |= dict.fromkeys(addresses, self.network.border_router)
        self._install()

    def stop(self, node: int) -> None:
        """Its interface has gone down, and has taken its routes along."""
        self._ready.discard(node)
        self._routes = {key: hop for key, hop in self._routes.items() if key[0] != node}
        self._install()

    def _learn(self, trace: Trace) -> bool:
        """Whether the routes change."""
        address = trace.address
        if address.is_link_local or not trace.kind.startswith("Binding"):
            return False
        router = self._router_ids.get(int(address) & (1 << 64) - 1)
        if trace.kind == "BindingRemoved":
            is_gone = router is None and self._goals.get(address) == trace.node
            return is_gone and bool(self._goals.pop(address))
        goal = router or trace.node
        is_news = self._goals.get(address) != goal or goal not in self._ready
        self._goals[address] = goal
        self._ready.add(goal)
        return is_news

    def _install(self) -> None:
        if self.network.builds_routes:
            return
        trees = {goal: next_hops(self.neighbours, self._ready, goal) for goal in self._ready}
        routes = {
            (node, address): hop
            for address, goal in self._goals.items()
            for node, hop in trees.get(goal, {}).items()
            if node in self._ready
        }
        for node, address in sorted(self._routes.keys() | routes.keys()):
            if (hop := routes.get((node, address))) != self._routes.get((node, address)):
                self.simulation.command("route", node, address, link_local(hop) if hop else "::")
        self._routes = routes
