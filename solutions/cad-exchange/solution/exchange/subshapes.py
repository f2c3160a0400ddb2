"""Names, colours and layers on the sub-shapes of a node."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from ..assembly import Color
from ..shapes import Shape
from .node import Subshape
from .occt import all_subshapes

if TYPE_CHECKING:
    from ...assembly import Assembly


def add_subshape(
    assembly: Assembly, shape: Shape, name: str | None, color: Color | None, layer: str | None
) -> None:
    """Annotate `shape` on `assembly` if it is part of its object, or else on the nodes below."""

    @cache
    def contains(whole: Shape) -> bool:
        return bool(all_subshapes(whole.wrapped).Contains(shape.wrapped))

    def holds(node: Assembly) -> bool:
        return any(map(contains, node.shapes))

    owners = [assembly] if holds(assembly) else [n for _, n in assembly.traverse() if holds(n)]
    if not owners:
        raise ValueError(
            f"This {shape.ShapeType()} is no part of {assembly.name!r}; "
            "select it from the very object that was added"
        )
    for owner in owners:
        notes = owner.subshapes.get(shape, Subshape())
        if name is not None:
            notes = replace(notes, name=name)
        if color is not None:
            notes = replace(notes, color=color)
        if layer is not None and layer not in notes.layers:
            notes = replace(notes, layers=(*notes.layers, layer))
        # Copies of a node share the mapping, so it is replaced and never changed.
        owner.subshapes = {**owner.subshapes, shape: notes}
