"""Changes to an assembly between its import and its next export, and what they must lead to."""

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from cadharness.large import random_matrix
from cadharness.tree import Node, Tree

Edit = tuple[str, list[int], Any]
"""What to change, the indices of the children that lead to the node, and the new value."""

_KINDS = ("color", "color", "color", "name", "partName", "loc", "remove", "copy")
_EDITS = 5


def draw_edits(tree: Tree, draw: random.Random) -> tuple[list[Edit], Tree]:
    """A node whose content changes gets an identity of its own, and so do those above it. Nothing
    else may stop being shared."""
    (root,), edits = tree.roots, list[Edit]()
    identities = itertools.count(min(0, *(node.identity for _, node in _walk(root, []))) - 1, -1)
    for number, kind in enumerate(draw.sample(_KINDS, _EDITS)):
        path, _ = draw.choice([each for each in _walk(root, []) if each[0]])
        value: Any = None
        if kind == "color":
            value = [draw.random(), draw.random(), draw.random(), draw.choice([1, 0.4])]
            value = value if draw.random() < 0.7 else None
            root = _changed(root, path, _setting(color=value and tuple(value)), None)
        elif kind == "name":
            value = f"renamed{number}"
            root = _changed(root, path, _setting(name=value), identities)
        elif kind == "partName":
            value = f"revised{number}"
            revised = _setting(part_name=value, identity=next(identities))
            root = _changed(root, path, revised, identities)
        elif kind == "loc":
            value = random_matrix(draw, 1, 100)
            root = _changed(root, path, _setting(matrix=tuple(value)), identities)
        elif kind == "remove":
            path, group = draw.choice(_groups(root))
            value = draw.randrange(len(group.children))
            left = [child for index, child in enumerate(group.children) if index != value]
            root = _changed(
                root, path, _setting(children=left, identity=next(identities)), identities
            )
        else:
            source, copied = draw.choice([each for each in _walk(root, []) if each[0]])
            path, group = draw.choice(_groups(root))
            value = {"path": source, "name": f"copy{draw.getrandbits(40)}"}
            more = [*group.children, replace(copied, name=value["name"])]
            root = _changed(
                root, path, _setting(children=more, identity=next(identities)), identities
            )
        edits.append((kind, path, value))
    return edits, Tree([root], tree.parts)


def _setting(**values: Any) -> Callable[[Node], Node]:
    return lambda node: replace(node, **values)


def _changed(
    node: Node, path: list[int], change: Callable[[Node], Node], identities: Iterator[int] | None
) -> Node:
    if not path:
        return change(node)
    children = list(node.children)
    children[path[0]] = _changed(children[path[0]], path[1:], change, identities)
    identity = node.identity if identities is None else next(identities)
    return replace(node, children=children, identity=identity)


def _walk(node: Node, path: list[int]) -> Iterator[tuple[list[int], Node]]:
    yield path, node
    for index, child in enumerate(node.children):
        yield from _walk(child, [*path, index])


def _groups(root: Node) -> list[tuple[list[int], Node]]:
    return [(path, node) for path, node in _walk(root, []) if len(node.children) > 1] or [
        ([], root)
    ]
