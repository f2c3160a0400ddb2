"""Reads the networks that a user gives as `DATA=`. As a program, it checks them."""

import re
import sys
import tomllib
from collections.abc import Collection, Iterator, Mapping
from ipaddress import IPv6Address, IPv6Network
from itertools import permutations
from pathlib import Path
from typing import Any, get_args

from ndverifier.addresses import interface_id
from ndverifier.message_rules import Role
from ndverifier.networks.network import (
    WIRED_HOST,
    WIRED_PREFIX,
    Action,
    Event,
    Network,
    Node,
    neighbours_of,
    next_hops,
)
from solvable.kit.data import DataError, data_files, data_label, read_data_text, run_data_check

_MAX_FILES, _MAX_BYTES, _MAX_NODES, _MAX_EVENTS = 20, 100_000, 40, 200
_MAX_MESH_UNDER_NODES, _MAX_PREFIXES, _MAX_CONTEXTS = 10, 3, 16
_MAX_ROUTERS = 20
_MAX_TIME_S = 7200
_ATTRIBUTES = {
    "RegistrationLifetime": range(180, 3601, 60),
    "RovrLength": range(8, 33, 8),
    "MaxBindings": range(1, 4097),
    "RouterLifetime": range(300, 65536),
}
_CLASHES = {"reboot": ("reboot", "sleep", "add_address"), "sleep": ("reboot", "sleep")}
_ROUTABLE = (IPv6Network("2000::/3"), IPv6Network("fc00::/7"))
# ns-3 forwards nothing to the first.
_RESERVED = (IPv6Network("2001:db8::/32"), WIRED_PREFIX)


def read_networks(folder: Path) -> dict[str, Network]:
    """By name. Raises DataError with the first problem of each file."""
    label, paths = data_label(folder), data_files(folder, ".toml")
    if not 0 < len(paths) <= _MAX_FILES:
        raise DataError(f"{label} has {len(paths)} .toml files; give 1 to {_MAX_FILES}")
    networks, problems = {}, []
    for number, path in enumerate(paths, start=1):
        name = re.sub(r"[^\w-]", "_", path.stem)[:60]
        try:
            networks[f"{number}-{name}"] = _read_file(path)
        except DataError as problem:
            problems.append(f"{label}/{path.name}: {problem}")
    if problems:
        raise DataError("\n".join(problems))
    return networks


def _read_file(path: Path) -> Network:
    _require(path.stat().st_size <= _MAX_BYTES, f"is over {_MAX_BYTES} bytes; make it smaller")
    try:
        return parse_network(tomllib.loads(read_data_text(path)))
    except (ValueError, RecursionError) as error:
        raise DataError(f"is not valid TOML: {error}") from None


def parse_network(document: Mapping[str, Any]) -> Network:
    switches = ("mesh_under", "build_routes")
    _require_keys(document, ("prefix", "loss", *switches, "links", "node", "event"), "the top")
    for key in switches:
        _require(isinstance(document.get(key, False), bool), f"{key} must be true or false")
    nodes = dict(_read_nodes(_tables(document, "node", _MAX_NODES)))
    borders = [name for name, node in nodes.items() if node.role == "border-router"]
    _require(len(borders) == 1, f'has {len(borders)} nodes of role "border-router"; give one')
    links = document.get("links")
    _require(isinstance(links, list), "links is missing; write links = [[1, 2], [1, 3]]")
    for link in links or ():
        is_pair = len(_node_list(link, nodes, f"the link {link}")) == len(link) == 2
        _require(is_pair, f"the link {link} must name two different nodes")
    tables = enumerate(_tables(document, "event", _MAX_EVENTS), start=1)
    events = [_read_event(table, nodes, f"event {number}") for number, table in tables]
    network = Network(
        prefix=_prefix(document.get("prefix"), "prefix"),
        nodes=nodes,
        links=tuple((first, second) for first, second in links or ()),
        events=tuple(sorted(events, key=lambda event: event.at_s)),
        loss=_number(document.get("loss", 0), 0, 0.9, "loss"),
        medium="mesh-under" if document.get("mesh_under") else "ideal",
        builds_routes=document.get("build_routes", False),
    )
    _require_sound_events(network)
    _require_reachable(network)
    return network


def _read_nodes(tables: list[dict[str, Any]]) -> Iterator[tuple[int, Node]]:
    seen = set[int]()
    for number, table in enumerate(tables, start=1):
        place, name, role = f"node {number}", table.get("id"), str(table.get("role")).lower()
        _require_keys(table, ("id", "role", *_ATTRIBUTES), place)
        if type(name) is not int or not 0 < name < WIRED_HOST or name in seen:
            raise DataError(f"{place}: id must be a number of its own, from 1 to {WIRED_HOST - 1}")
        seen.add(name)
        roles: list[Role] = [it for it in get_args(Role) if it == role]
        _require(roles, f"{place}: role must be one of {', '.join(get_args(Role))}")
        attributes = {key: table[key] for key in _ATTRIBUTES if key in table}
        for key, value in attributes.items():
            allowed = _ATTRIBUTES[key]
            _require(
                type(value) is int and value in allowed,
                f"{place}: {key} must be from {allowed[0]} to {allowed[-1]}, "
                f"in steps of {allowed.step}",
            )
        yield name, Node(roles[0], attributes)


def _read_event(table: Mapping[str, Any], nodes: Mapping[int, Node], place: str) -> Event:
    _require_keys(table, ("at", "node", *get_args(Action)), place)
    actions: list[Action] = [it for it in get_args(Action) if it in table]
    _require(len(actions) == 1, f"{place}: give one of {', '.join(get_args(Action))}")
    action, at_s = actions[0], _number(table.get("at"), 0, _MAX_TIME_S, f"{place}: at")
    (node,) = _node_list([table.get("node")], nodes, f"{place}: node")
    given, place = table[action], f"{place}: {action}"
    role = "border-router" if action in ("add_prefix", "add_context") else "host"
    _require(action == "reboot" or nodes[node].role == role, f"{place} needs a node of role {role}")
    if action in ("reboot", "sleep"):
        return Event(at_s, node, action, _number(given, 1, _MAX_TIME_S, place))
    if action == "move":
        routers = _node_list(given, nodes, place)
        _require(node not in routers, f"{place} must list other nodes")
        return Event(at_s, node, action, routers)
    if action == "add_address":
        network = _network(given, place)
        _require(network.prefixlen == 128, f"{place} must be an address, with no length")
        return Event(at_s, node, action, network[0])
    return Event(
        at_s, node, action, (_prefix if action == "add_prefix" else _network)(given, place)
    )


def _require_sound_events(network: Network) -> None:
    for first, second in permutations(network.events, 2):
        clashing = _CLASHES.get(first.action, ()) if first.node == second.node else ()
        _require(
            second.action not in clashing or not first.at_s <= second.at_s <= first.end_s,
            f"node {first.node} is still down or asleep at {second.at_s} s; "
            f"make its {second.action} later",
        )
    values = [(it.action, it.value) for it in network.events]
    prefixes = {network.prefix, *(it for action, it in values if action == "add_prefix")}
    contexts = {it for action, it in values if action == "add_context"}
    _require(len(prefixes) <= _MAX_PREFIXES, f"has over {_MAX_PREFIXES} prefixes; take some out")
    _require(len(contexts) <= _MAX_CONTEXTS, f"has over {_MAX_CONTEXTS} contexts; take some out")
    taken = {interface_id(name) for name in network.nodes}
    for address in (it for _, it in values if isinstance(it, IPv6Address)):
        _require(
            address in network.prefix and int(address) - int(network.prefix[0]) not in taken,
            f"add_address {address} must be in {network.prefix}, "
            "and not one that a node forms itself",
        )


def _require_reachable(network: Network) -> None:
    """After the last move, since the network is judged only then."""
    links = set(network.links)
    for event in network.events:
        if isinstance(event.value, tuple):
            links = {it for it in links if event.node not in it}
            links |= {(event.node, router) for router in event.value}
    relays = {name for name, node in network.nodes.items() if node.role != "host"}
    _require(len(relays) <= _MAX_ROUTERS, f"has over {_MAX_ROUTERS} routers; take some out")
    border = network.border_router
    added = sum(it.action == "add_address" for it in network.events)
    ample = (1 + _MAX_PREFIXES) * len(network.nodes) + added
    small = {it for it in relays if network.nodes[it].attributes.get("MaxBindings", ample) < ample}
    _require(
        len(small) <= 1 and border not in small,
        f"only one router, and not the border router, may have MaxBindings under {ample}",
    )
    if network.medium == "mesh-under":
        _require(
            len(relays) == 1 and len(network.nodes) <= _MAX_MESH_UNDER_NODES,
            f"with mesh_under, give at most {_MAX_MESH_UNDER_NODES} nodes, and none of role router",
        )
        relays = set(network.nodes)
    reached = next_hops(neighbours_of(network.nodes, links), relays - small, border)
    cut_off = sorted(network.nodes.keys() - reached.keys() - {border})
    _require(
        not cut_off,
        f"nodes {cut_off} end up with no path to the border router "
        "through routers with room for them; add links",
    )


def _require(holds: object, problem: str) -> None:
    if not holds:
        raise DataError(problem)


def _require_keys(table: Mapping[str, Any], known: Collection[str], place: str) -> None:
    for key in table:
        _require(key in known, f"{place} has the unknown key {key!r}; use {', '.join(known)}")


def _tables(document: Mapping[str, Any], key: str, most: int) -> list[dict[str, Any]]:
    tables = document.get(key, [])
    _require(
        isinstance(tables, list) and all(isinstance(it, dict) for it in tables),
        f"start each {key} with a line of [[{key}]]",
    )
    _require(len(tables) <= most, f"has {len(tables)} {key}s; give at most {most}")
    return list(tables)


def _number(value: Any, least: float, most: float, place: str) -> float:
    is_within = type(value) in (int, float) and least <= value <= most
    _require(is_within, f"{place} must be a number from {least} to {most}")
    return float(value)


def _node_list(value: Any, nodes: Collection[int], place: str) -> tuple[int, ...]:
    _require(
        isinstance(value, list) and all(type(it) is int and it in nodes for it in value),
        f"{place} must name nodes by their id, which are {sorted(nodes)}",
    )
    return tuple(dict.fromkeys(value))


def _network(value: Any, place: str) -> IPv6Network:
    try:
        network = IPv6Network(str(value).strip())
    except ValueError as error:
        raise DataError(f'{place}: {error}; write it like "fd00:1::/64"') from None
    is_routable = "%" not in value and any(network.subnet_of(it) for it in _ROUTABLE)
    _require(is_routable, f"{place} must be within {_ROUTABLE[0]} or {_ROUTABLE[1]}")
    return network


def _prefix(value: Any, place: str) -> IPv6Network:
    network = _network(value, place)
    _require(
        network.prefixlen == 64 and not any(network.overlaps(it) for it in _RESERVED),
        f"{place} must be a /64 outside {_RESERVED[0]} and {_RESERVED[1]}",
    )
    return network


if __name__ == "__main__":
    sys.exit(run_data_check(read_networks))
