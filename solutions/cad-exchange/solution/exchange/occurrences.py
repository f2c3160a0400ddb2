"""Store a shared group once, although its occurrences colour what is in it differently."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field, replace

from .model import Definition, Instance, Rgba, Route


@dataclass(eq=False)
class Occurrence:
    """One node of a group. `unstored` holds the colours within it that no definition has yet."""

    unstored: dict[Route, Rgba]
    groups: dict[int, Occurrence] = field(default_factory=dict)
    """Its children that are groups, by their indices."""


def store_colors(group: Definition, occurrences: list[Occurrence]) -> None:
    """Give `group` the colours that all its occurrences set, and leave the rest to their parents.

    Call it for a group after all that the group uses.
    """
    for occurrence in occurrences:
        for index, inner in occurrence.groups.items():
            occurrence.unstored |= {(index, *route): c for route, c in inner.unstored.items()}
    first, *others = (occurrence.unstored for occurrence in occurrences)
    stored = dict(first)
    if others:
        stored = {
            route: Counter(each[route] for each in (first, *others)).most_common(1)[0][0]
            for route in first
            if all(route in each for each in others)
        }
    for occurrence in occurrences:
        unstored = occurrence.unstored.items()
        occurrence.unstored = {route: c for route, c in unstored if stored.get(route) != c}
    for index, child in enumerate(group.children):
        _paint(child, stored.pop((index,), None))
    group.route_colors = stored


def with_own_colors(root: Instance, occurrence: Occurrence) -> Instance:
    """A root has no parent to colour it, so one that differs from its like is stored apart."""
    if not occurrence.unstored:
        return root
    shared = root.definition
    own = replace(shared, children=[replace(child) for child in shared.children])
    own.route_colors = shared.route_colors | occurrence.unstored
    for index, child in enumerate(own.children):
        _paint(child, own.route_colors.pop((index,), child.style.color))
    return replace(root, definition=own)


def _paint(instance: Instance, color: Rgba | None) -> None:
    if instance.style.color != color:
        instance.style = replace(instance.style, color=color)
