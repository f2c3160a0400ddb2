"""An assembly as files hold it: definitions, each stored once, and their instances."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeVar

from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape

from .errors import ExchangeError

# An Assembly holds one node for each path, and CadQuery walks it by recursion.
MAX_DEPTH = 200
MAX_NODES = 2_000_000

Rgba = tuple[float, float, float, float]
"""Linear red, green and blue, and alpha."""

Route = tuple[int, ...]
"""The way down from a group: the index of a child at each level."""

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Style:
    """`curve_color` is for the edges of something that has faces too."""

    color: Rgba | None = None
    curve_color: Rgba | None = None
    layers: tuple[str, ...] = ()
    hidden: bool = False


PLAIN = Style()


@dataclass(frozen=True, eq=False)
class Mark:
    """The name and style of a sub-shape."""

    shape: TopoDS_Shape
    name: str | None = None
    style: Style = PLAIN


class Role(Enum):
    """Tags a level that a file needs and the assembly does not have."""

    NONE = ""
    OWN_SHAPE = "CadQuery: the first component is this assembly's own shape"
    PLACEMENT = "CadQuery: this level only places its component"

    @classmethod
    def from_tag(cls, text: str) -> Role:
        return next((role for role in cls if role.value == text), cls.NONE)


@dataclass(eq=False)
class Definition:
    """A part, which has a shape; a group, which has children; or an empty node."""

    name: str
    style: Style = PLAIN
    shape: TopoDS_Shape | None = None
    marks: list[Mark] = field(default_factory=list)
    children: list[Instance] = field(default_factory=list)
    role: Role = Role.NONE
    route_colors: dict[Route, Rgba] = field(default_factory=dict)
    """Of single occurrences two or more levels down. Those of an outer group prevail."""

    def instances_on(self, route: Route) -> list[Instance]:
        instances, group = [], self
        for index in route:
            instances.append(group.children[index])
            group = instances[-1].definition
        return instances


@dataclass(eq=False)
class Instance:
    definition: Definition
    name: str
    location: TopLoc_Location = field(default_factory=TopLoc_Location)
    style: Style = PLAIN


def definitions_under(roots: Iterable[Instance]) -> list[Definition]:
    """Each definition once, after all those that it uses."""
    found: dict[Definition, None] = {}

    def visit(instances: Iterable[Instance]) -> None:
        for instance in instances:
            if instance.definition not in found:
                visit(instance.definition.children)
                found[instance.definition] = None

    visit(roots)
    return list(found)


def roots_needing_an_instance(roots: list[Instance]) -> set[Instance]:
    """The roots that storing their definition would not describe in full."""
    used = {child.definition for parent in definitions_under(roots) for child in parent.children}
    needing = set()
    for root in roots:
        definition = root.definition
        is_bare = root.location.IsIdentity() and root.style == PLAIN
        if not is_bare or root.name != definition.name or definition in used:
            needing.add(root)
        used.add(definition)
    return needing


def check_depth(depth: int, in_file: bool = True) -> None:
    """A file may have one more level for each role."""
    if depth > MAX_DEPTH + (2 if in_file else 0):
        raise ExchangeError(f"the assembly is nested over {MAX_DEPTH} levels deep; flatten it")


def check_definitions(roots: list[Instance]) -> None:
    check_graph(
        [root.definition for root in roots],
        lambda definition: [child.definition for child in definition.children],
        lambda definition: definition.name,
    )


def check_graph(
    roots: Iterable[Key], children: Callable[[Key], Iterable[Key]], name: Callable[[Key], str]
) -> None:
    """Refuse a cycle, and a graph that is too deep or too large once it is spelled out."""
    sizes: dict[Key, tuple[int, int]] = {}
    path: list[Key] = []

    def measure(key: Key) -> tuple[int, int]:
        if key in sizes:
            return sizes[key]
        if key in path:
            cycle = " > ".join(repr(name(step)) for step in [*path[path.index(key) :], key])
            raise ExchangeError(f"the assembly is cyclic: {cycle}; remove one of these uses")
        check_depth(len(path))
        path.append(key)
        nodes, depth = 1, 0
        for child in children(key):
            child_nodes, child_depth = measure(child)
            nodes, depth = nodes + child_nodes, max(depth, child_depth + 1)
        path.pop()
        check_depth(depth)
        if nodes > MAX_NODES:
            raise ExchangeError(f"{name(key)!r} has over {MAX_NODES:,} nodes; split it up")
        sizes[key] = nodes, depth
        return nodes, depth

    for root in roots:
        measure(root)
