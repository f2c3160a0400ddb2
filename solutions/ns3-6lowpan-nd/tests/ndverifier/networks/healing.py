"""A mesh that builds its own routes, and must heal after each change, without loops or chatter."""

from collections import Counter
from ipaddress import IPv6Address
from itertools import count, pairwise
from random import Random

from ndverifier.addresses import address_in, draw_nodes, draw_prefix
from ndverifier.message_rules import Role
from ndverifier.messages import Kind, require
from ndverifier.networks.network import WIRED_HOST, WIRED_PREFIX, next_hops
from ndverifier.networks.pings import Ping, require_answered
from ndverifier.simulation import Simulation

HEALING_S = 300
_REPORT_PERIOD_S = 30
_CHANGES = 8
_QUIET_S = 3600
_HOURLY_MESSAGES = {"host": 50, "router": 150, "border-router": 150}
_ECHOES = (Kind.PING, Kind.PONG)


class Mesh:
    """`talkers` are the hosts that ping the wired host. The other hosts keep their one link."""

    def __init__(self, simulation: Simulation, rng: Random) -> None:
        self.simulation, self.rng, self.prefix = simulation, rng, draw_prefix(rng)
        router_count = rng.randint(6, 10)
        self.nodes = draw_nodes(rng, router_count + rng.randint(6, 10))
        self.routers, hosts = self.nodes[:router_count], self.nodes[router_count:]
        self.talkers = hosts[: rng.randint(1, len(hosts) - 2)]
        self.neighbours: dict[int, set[int]] = {node: set() for node in self.nodes}
        self.failed: set[int] = set()
        self._sequence = count()

    def run(self) -> None:
        self._build()
        change = "the start"
        for _ in range(_CHANGES):
            self._require_healed(change)
            change = self._change()
        self._require_healed(change)
        self._require_quiet()

    def _build(self) -> None:
        rng, border = self.rng, self.routers[0]
        for node in self.nodes:
            if node in self.routers:
                role: Role = "border-router" if node == border else "router"
                self.simulation.add_node(node, role, {"BuildRoutes": True}, self.prefix)
            else:
                self.simulation.add_node(node, "host", {})
        self.simulation.command("wired", WIRED_HOST, border, WIRED_PREFIX[0])
        # A ring with few chords, so that a cut turns a whole branch upside down.
        links = [*pairwise([*self.routers, border])]
        links += [
            (rng.choice(self.routers), rng.choice(self.routers)) for _ in range(rng.randrange(4))
        ]
        links += [(host, rng.choice(self.routers)) for host in self.nodes[len(self.routers) :]]
        links += [(host, rng.choice(self.routers)) for host in self.talkers]
        for first, second in links:
            self._set_link(first, second, True)

    def _set_link(self, first: int, second: int, exists: bool) -> None:
        for near, far in ((first, second), (second, first)) if first != second else ():
            self.simulation.command("link" if exists else "unlink", near, far, 0)
            if exists:
                self.neighbours[near].add(far)
            else:
                self.neighbours[near].discard(far)

    def _change(self) -> str:
        rng, simulation = self.rng, self.simulation
        kind = rng.choice(("cut", "cut", "move", "move", "reboot", "reboot", "fail", "mend"))
        router = rng.choice(
            [it for it in self.routers[kind != "reboot" :] if it not in self.failed]
        )
        connected = self._connected()
        if len(connected) < len(self.nodes) / 2 or len(self.failed) > 1:
            kind = "mend"
        if kind == "cut" and (others := sorted(self.neighbours[router] & {*self.routers})):
            self._set_link(router, other := rng.choice(others), False)
            return f"the link between {router:#x} and {other:#x} was cut"
        if kind == "move":
            node = rng.choice((router, router, rng.choice(self.talkers)))
            for old in sorted(self.neighbours[node] & {*self.routers}):
                self._set_link(node, old, False)
            for new in rng.sample(self.routers, 2):
                self._set_link(node, new, True)
            return f"node {node:#x} moved"
        if kind in ("fail", "reboot"):
            simulation.set_up(router, False)
            if kind == "fail":
                self.failed.add(router)
                return f"router {router:#x} failed"
            simulation.run_to(simulation.now_s + rng.choice((1, 20)))
            simulation.set_up(router, True)
            return f"router {router:#x} rebooted"
        if self.failed:
            self.failed.remove(router := min(self.failed))
            simulation.set_up(router, True)
            return f"router {router:#x} came back"
        cut_off = [it for it in self.routers if it not in connected]
        first, second = rng.choice(cut_off or self.routers), self.routers[0]
        self._set_link(first, second, True)
        return f"{first:#x} got a link to {second:#x}"

    def _connected(self) -> list[int]:
        relays, border = {*self.routers} - self.failed, self.routers[0]
        return [border, *sorted(next_hops(self.neighbours, relays, border).keys() - self.failed)]

    def _ping(self, node: int, address: IPv6Address) -> int:
        number = next(self._sequence)
        self.simulation.command("ping", node, address, number, self.rng.choice((8, 120)))
        return number

    def _require_healed(self, change: str) -> None:
        simulation, start_s = self.simulation, self.simulation.now_s
        first_sent, phase_s = len(simulation.record.sent), self.rng.uniform(0, _REPORT_PERIOD_S - 1)
        # Outdated routes show in packets on their way down. No silent node may be made to answer.
        targets = sorted({*self.talkers} | {*self.nodes} - {*self._connected()})
        for number in range(HEALING_S // _REPORT_PERIOD_S):
            simulation.run_to(start_s + phase_s + number * _REPORT_PERIOD_S)
            for talker in self.talkers:
                self._ping(talker, WIRED_PREFIX[2])
            for target in targets:
                self._ping(WIRED_HOST, address_in(self.prefix, target))
                simulation.run_to(simulation.now_s + 0.01)
        simulation.run_to(start_s + HEALING_S)
        self._require_pings(f"{HEALING_S} s after {change}")
        copies = Counter(
            (it.node, it.message.kind, it.message.raw[:4])
            for it in simulation.record.sent[first_sent:]
            if it.message.kind in _ECHOES
        )
        for (node, _, _), times in copies.most_common(1):
            require(times <= 2, f"after {change}, node {node:#x} sent one packet {times} times")

    def _require_pings(self, when: str) -> None:
        simulation, connected = self.simulation, self._connected()
        pairs = [(WIRED_HOST, node) for node in connected]
        pairs += [
            (node, self.rng.choice([it for it in connected if it != node]))
            for node in connected[1:]
        ]
        pings, start_s = [], simulation.now_s
        for node, owner in pairs:
            address = address_in(self.prefix, owner)
            replier = None if (node, owner) == pairs[0] else owner
            pings.append(Ping(node, address, replier, self._ping(node, address)))
            simulation.run_to(simulation.now_s + 0.05)
        simulation.run_to(simulation.now_s + 2)
        require_answered(simulation.record, pings, start_s, when)

    def _require_quiet(self) -> None:
        simulation = self.simulation
        # Until then, a node may still check on its router because of the pings.
        simulation.run_to(simulation.now_s + 60)
        first_sent, connected = len(simulation.record.sent), {*self._connected()}
        simulation.run_to(simulation.now_s + _QUIET_S)
        sent = sum(it.node in connected for it in simulation.record.sent[first_sent:])
        budget = sum(_HOURLY_MESSAGES[simulation.rules[it].role] for it in connected)
        require(sent <= budget, f"a quiet hour took {sent} messages, and may take {budget}")
        self._require_pings("after a quiet hour")
