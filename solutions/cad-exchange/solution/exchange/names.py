"""Keys for `Assembly.objects`, which must differ even where names do not."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ...assembly import Assembly


def unique_names(names: Sequence[str], taken: Iterable[str] = ()) -> list[str]:
    """`names`, with _2, _3 and so on after each repeat."""
    used, wanted = set(taken), set(names)
    last_number: dict[str, int] = {}
    keys = []
    for name in names:
        key = name
        while key in used or (key != name and key in wanted):
            last_number[name] = last_number.get(name, 1) + 1
            key = f"{name}_{last_number[name]}"
        used.add(key)
        keys.append(key)
    return keys


def index_objects(node: Assembly) -> None:
    """Fill `node.objects` with paths, from those of its children."""
    keys = unique_names([child.name for child in node.children], [node.name])
    node.objects = {node.name: node, **dict(zip(keys, node.children, strict=True))}
    for key, child in zip(keys, node.children, strict=True):
        below = {f"{key}/{path}": each for path, each in child.objects.items() if each is not child}
        add_paths(node.objects, below)


def add_paths(objects: dict[str, Assembly], more: Mapping[str, Assembly]) -> None:
    for path, node in more.items():
        while path in objects:  # Names may hold slashes themselves.
            path += "_"
        objects[path] = node
