"""A network of the submission's nodes and what happens to it, drawn or given by a user."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from ipaddress import IPv6Address, IPv6Network
from typing import Literal

from ndverifier.message_rules import Role
from ndverifier.simulation import Medium

SLEEP_NOTICE_S = 5
WIRED_PREFIX = IPv6Network("2001:ffff::/64")
WIRED_HOST = 0x7FFF
Action = Literal["reboot", "sleep", "move", "add_address", "add_prefix", "add_context"]


@dataclass(frozen=True)
class Node:
    """`attributes` are the instruction's, with lifetimes in seconds."""

    role: Role
    attributes: Mapping[str, int]


@dataclass(frozen=True)
class Event:
    """`value` is a duration in seconds, a host's new neighbours, an address or a prefix."""

    at_s: float
    node: int
    action: Action
    value: float | tuple[int, ...] | IPv6Address | IPv6Network

    @property
    def end_s(self) -> float:
        if isinstance(self.value, int | float):
            return self.at_s + self.value + (SLEEP_NOTICE_S if self.action == "sleep" else 0)
        return self.at_s


@dataclass(frozen=True)
class Network:
    """Each link loses that share of its frames until the last event is over."""

    prefix: IPv6Network
    nodes: Mapping[int, Node]
    links: tuple[tuple[int, int], ...]
    events: tuple[Event, ...] = ()
    loss: float = 0.0
    medium: Medium = "ideal"
    builds_routes: bool = False

    @property
    def border_router(self) -> int:
        return next(name for name, node in self.nodes.items() if node.role == "border-router")

    def as_toml(self) -> str:
        """In the format of `DATA=`."""
        lines = [
            f'prefix = "{self.prefix}"',
            f"loss = {self.loss}",
            f"mesh_under = {str(self.medium == 'mesh-under').lower()}",
            f"build_routes = {str(self.builds_routes).lower()}",
            f"links = {[list(link) for link in self.links]}",
        ]
        for name, node in self.nodes.items():
            lines += ["", "[[node]]", f"id = {name}", f'role = "{node.role}"']
            lines += [f"{key} = {value}" for key, value in node.attributes.items()]
        for event in self.events:
            value = list(event.value) if isinstance(event.value, tuple) else event.value
            text = f'"{value}"' if isinstance(value, IPv6Address | IPv6Network) else value
            lines += ["", "[[event]]", f"at = {event.at_s}", f"node = {event.node}"]
            lines.append(f"{event.action} = {text}")
        return "\n".join([*lines, ""])


def neighbours_of(nodes: Iterable[int], links: Iterable[tuple[int, int]]) -> dict[int, set[int]]:
    neighbours: dict[int, set[int]] = {node: set() for node in nodes}
    for first, second in links:
        neighbours[first].add(second)
        neighbours[second].add(first)
    return neighbours


def next_hops(
    neighbours: Mapping[int, set[int]], relays: Collection[int], goal: int
) -> dict[int, int]:
    """For each node that reaches the goal through relays, its next hop on a shortest path."""
    hops, reached = dict[int, int](), [goal]
    for near in reached:
        for far in sorted(neighbours[near] - hops.keys() - {goal}):
            hops[far] = near
            if far in relays:
                reached.append(far)
    return hops
