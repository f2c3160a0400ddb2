"""Spell definitions and instances out as an Assembly's tree, in which shapes stay shared."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Generic, TypeVar

from OCP.TopLoc import TopLoc_Location

from ..assembly import Color
from ..geom import Location
from ..shapes import Shape
from .model import PLAIN, Definition, Instance, Rgba, Role, Route, Style, check_definitions
from .names import index_objects
from .node import SEVERAL_ROOTS, Source, Subshape

if TYPE_CHECKING:
    from ...assembly import Assembly

Node = TypeVar("Node", bound="Assembly")


def assembly_of(cls: type[Node], roots: list[Instance]) -> Node:
    check_definitions(roots)
    builder = _Builder(cls)
    nodes = [builder.node(*_unwrapped(root)) for root in roots]
    if len(nodes) == 1:
        return nodes[0]
    holder = cls()
    holder.name, holder._source = "", SEVERAL_ROOTS
    _adopt(holder, nodes)
    return holder


def _unwrapped(root: Instance) -> tuple[Instance, dict[Route, Rgba]]:
    """With the colours that the wrapper sets within it."""
    wrapper = root.definition
    is_wrapper = wrapper.role is Role.PLACEMENT and len(wrapper.children) == 1
    if is_wrapper and root.location.IsIdentity():
        return wrapper.children[0], _by_child(wrapper.route_colors).get(0, {})
    return root, {}


def _by_child(colors: dict[Route, Rgba]) -> dict[int, dict[Route, Rgba]]:
    below: dict[int, dict[Route, Rgba]] = {}
    for route, color in colors.items():
        if route:
            below.setdefault(route[0], {})[route[1:]] = color
    return below


class _Builder(Generic[Node]):
    def __init__(self, cls: type[Node]) -> None:
        self._cls = cls
        self._content = cache(_content)
        self._source = cache(_source)
        self._identity = cache(lambda _: object())

    def node(self, instance: Instance, colors: dict[Route, Rgba]) -> Node:
        """`colors` are those that the groups above set for this occurrence and within it."""
        definition, style = instance.definition, instance.style
        if () in colors:
            style = replace(style, color=colors[()])
        shape, subshapes, children = self._content(definition)
        source = self._source(self._identity(definition), definition.style, style)
        # The constructor would draw a UUID for an empty name.
        node = self._cls(shape, _location(instance.location), instance.name or "-", source.color)
        node.name, node.partName = instance.name, definition.name
        node.subshapes, node._source = subshapes, source
        if children or not instance.name:
            below = _by_child(definition.route_colors | colors)
            numbered = enumerate(children, start=len(definition.children) - len(children))
            _adopt(node, [self.node(child, below.get(index, {})) for index, child in numbered])
        return node


def _adopt(parent: Node, children: list[Node]) -> None:
    for child in children:
        child.parent = parent
    parent.children.extend(children)
    index_objects(parent)


def _content(definition: Definition) -> tuple[Shape | None, dict[Shape, Subshape], list[Instance]]:
    part, children = definition, definition.children
    if definition.role is Role.OWN_SHAPE and children and _is_own_shape(children[0]):
        part, children = children[0].definition, children[1:]
    subshapes = {
        Shape.cast(mark.shape): Subshape(
            mark.name,
            _color(mark.style.color),
            mark.style.layers,
            _color(mark.style.curve_color),
            mark.style.hidden,
        )
        for mark in part.marks
    }
    return None if part.shape is None else Shape.cast(part.shape), subshapes, children


def _is_own_shape(first: Instance) -> bool:
    """Another program may have moved or styled it since, and kept the tag."""
    motion = first.location.Transformation()
    is_in_place = motion.TranslationPart().Modulus() == 0 == motion.GetRotation().GetRotationAngle()
    is_plain = first.style == PLAIN == first.definition.style
    return is_in_place and is_plain and not first.definition.children


def _source(identity: object, definition_style: Style, instance_style: Style) -> Source:
    color = _color(instance_style.color or definition_style.color)
    return Source(identity, definition_style, instance_style, color)


def _color(rgba: Rgba | None) -> Color | None:
    return Color(*rgba) if rgba else None


def _location(wrapped: TopLoc_Location) -> Location:
    # The constructor's multiple dispatch would be much of the time of an import.
    location = Location.__new__(Location)
    location.wrapped = wrapped
    return location
