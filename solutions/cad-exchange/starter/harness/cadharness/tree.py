"""An assembly as someone saw it: in a recipe, in a file, or in CadQuery."""

import math
from dataclasses import dataclass, field
from typing import Any, TypeVar

MAX_NODES = 500_000
MAX_DEPTH = 250

Numbers = tuple[float, ...]
T = TypeVar("T")


@dataclass(frozen=True)
class Element:
    """`size` is a volume, an area or a length. A `free` edge bounds no face."""

    kind: str
    size: float
    centre: Numbers
    name: str | None
    color: Numbers | None
    layers: tuple[str, ...]
    free: bool


@dataclass(frozen=True, eq=False)
class Node:
    """`color` is the instance's, or else the definition's. Shared nodes have one `identity`."""

    name: str
    part_name: str
    matrix: Numbers
    color: Numbers | None
    part: int | None
    identity: int
    children: list["Node"] = field(default_factory=list)


@dataclass(frozen=True)
class Tree:
    roots: list[Node]
    parts: list[list[Element]]


Colors = dict[tuple[int, ...], list[float]]
"""Of occurrences, by the way to each from some node."""


def colors_below(colors: Colors, step: int) -> Colors:
    """Those of one child and within it."""
    return {path[1:]: color for path, color in colors.items() if path[:1] == (step,)}


class Report:
    """A tree on its way to another process, as flat JSON."""

    def __init__(self) -> None:
        self._nodes: list[list[Any]] = []
        self._parts: list[list[dict[str, Any]]] = []

    def add_part(self, elements: list[dict[str, Any]]) -> int:
        self._parts.append(elements)
        return len(self._parts) - 1

    def add_node(
        self,
        depth: int,
        names: tuple[str, str],
        matrix: list[float],
        color: list[float] | None,
        part: int | None,
        identity: int,
    ) -> None:
        """Parents come before their children. `names` are the instance's and the part's."""
        if len(self._nodes) >= MAX_NODES or depth > MAX_DEPTH:
            raise ValueError(f"the tree has over {MAX_NODES} nodes or {MAX_DEPTH} levels")
        self._nodes.append([depth, *names, matrix, color, part, identity])

    def json(self) -> dict[str, Any]:
        return {"nodes": self._nodes, "parts": self._parts}


def parse(report: Any) -> Tree:
    """Raises ValueError unless `report` is sound. It may come from the submission's process."""
    try:
        tree = Tree([], [[_element(each) for each in part] for part in report["parts"]])
        open_lists = [tree.roots]
        for depth, name, part_name, matrix, color, part, identity in report["nodes"]:
            if part is not None and _typed(part, int) not in range(len(tree.parts)):
                raise ValueError("an unknown part")
            if not 0 <= depth <= MAX_DEPTH:
                raise ValueError("too many levels")
            names = _typed(name, str), _typed(part_name, str)
            node = Node(*names, _numbers(matrix, 12), _color(color), part, _typed(identity, int))
            open_lists[depth].append(node)
            open_lists[depth + 1 :] = [node.children]
    except (TypeError, LookupError, ValueError, OverflowError) as error:
        raise ValueError(f"the assembly holds a value of the wrong kind: {error}") from None
    return tree


def _element(fields: Any) -> Element:
    return Element(
        _typed(fields["kind"], str),
        _numbers([fields["size"]], 1)[0],
        _numbers(fields["centre"], 3),
        None if fields["name"] is None else _typed(fields["name"], str),
        _color(fields["color"]),
        tuple(_typed(layer, str) for layer in fields["layers"]),
        bool(fields["free"]),
    )


def _color(values: Any) -> Numbers | None:
    return None if values is None else _numbers(values, 4)


def _numbers(values: Any, count: int) -> Numbers:
    numbers = tuple(map(float, values))
    if len(numbers) != count or not math.isfinite(sum(numbers)):
        raise ValueError(f"not {count} finite numbers")
    return numbers


def _typed(value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{type(value).__name__} in place of {kind.__name__}")
    return value
