"""Turn an Assembly's tree into definitions and instances, storing equal things once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING

from OCP.TopLoc import TopLoc_Location

from ..assembly import Color
from ..shapes import Compound, Shape
from .errors import ExchangeError, warn
from .model import (
    PLAIN,
    Definition,
    Instance,
    Mark,
    Rgba,
    Role,
    Style,
    check_depth,
    definitions_under,
)
from .node import SEVERAL_ROOTS, Subshape
from .occt import all_subshapes, matrix_of
from .occurrences import Occurrence, store_colors, with_own_colors

if TYPE_CHECKING:
    from ...assembly import Assembly

_IDENTITY = matrix_of(TopLoc_Location())
_Found = tuple[Instance, Hashable, Occurrence | None]


def roots_of(assembly: Assembly) -> list[Instance]:
    collector = _Collector(set())
    nodes = assembly.children if _only_holds_roots(assembly) else [assembly]
    found = [collector.instance(node, 0) for node in nodes]
    if collector.uncolored:  # The nodes before the first such one must follow suit.
        collector = _Collector(collector.uncolored)
        found = [collector.instance(node, 0) for node in nodes]
    for group, occurrences in collector.occurrences.items():
        store_colors(group, occurrences)
    roots = [with_own_colors(root, inside) if inside else root for root, _, inside in found]
    uses: dict[Definition, list[Instance]] = defaultdict(list)
    for use in chain(roots, *(group.children for group in definitions_under(roots))):
        uses[use.definition].append(use)
    for part in collector.new_parts:
        _move_color_to_definition(uses[part])
    if nodes[0] is assembly and roots[0].style.color:
        _move_color_to_definition(roots)
    return roots


def _only_holds_roots(node: Assembly) -> bool:
    is_untouched = node._source is SEVERAL_ROOTS and not (node.name or node.color or node.shapes)
    return is_untouched and bool(node.children) and matrix_of(node.loc.wrapped) == _IDENTITY


def _move_color_to_definition(uses: list[Instance]) -> None:
    """Every CAD system reads a part's colour, and few an instance's: override only if need be."""
    if any(use.style.color is None for use in uses):
        return
    definition, color = uses[0].definition, uses[0].style.color
    definition.style = replace(definition.style, color=color)
    only_color = Style(color)
    for use in uses:
        if use.style.color == color:
            use.style = PLAIN if use.style == only_color else replace(use.style, color=None)


class _Collector:
    def __init__(self, uncolored: set[Hashable]) -> None:
        self.uncolored = uncolored
        """The identities of loaded definitions that leave their colour to the instances, since
        one of those has none any more."""
        self._definitions: dict[Hashable, Definition] = {}
        self._contents: dict[tuple[int, int], int] = {}
        self._content_numbers: dict[Hashable, int] = {}
        self._styles: dict[tuple[int, int], tuple[Style, Style, Style]] = {}
        self.new_parts: set[Definition] = set()
        """Those that no file gave a colour of their own."""
        self.occurrences: dict[Definition, list[Occurrence]] = defaultdict(list)
        """Of each group, after those of all that it uses."""

    def instance(self, node: Assembly, depth: int) -> _Found:
        """The node's instance, a key that is equal for instances that differ in colours at most,
        and the colours within it if it has children."""
        check_depth(depth, in_file=False)
        if (objects := (id(node._source), id(node.color))) not in self._styles:
            of_definition, own = _styles(node, self.uncolored)
            self._styles[objects] = of_definition, own, replace(own, color=None)
        definition_style, style, colorless = self._styles[objects]
        children = [self.instance(child, depth + 1) for child in node.children]
        definition = self._definition(node, definition_style, children)
        matrix = matrix_of(node.loc.wrapped)
        location = TopLoc_Location() if matrix == _IDENTITY else node.loc.wrapped
        instance = Instance(definition, _checked(node.name), location, style)
        occurrence = self._occurrence(definition, children) if children else None
        return instance, (definition, node.name, matrix, colorless), occurrence

    def _occurrence(self, group: Definition, children: list[_Found]) -> Occurrence:
        occurrence, first = Occurrence({}), len(group.children) - len(children)
        for index, (child, _, inside) in enumerate(children, start=first):
            if child.style.color:
                occurrence.unstored[index,] = child.style.color
            if inside:
                occurrence.groups[index] = inside
        self.occurrences[group].append(occurrence)
        return occurrence

    def _definition(self, node: Assembly, style: Style, children: list[_Found]) -> Definition:
        identity = node._source.identity if node._source else None
        name = node.name if node.partName is None else node.partName
        content = self._content(node)
        # Empty nodes have nothing to be known by but their names.
        known_as = node.partName if content or children else name
        key = (identity, known_as, style, content, tuple([key for _, key, _ in children]))
        if (known := self._definitions.get(key)) is not None:
            return known
        instances = [instance for instance, _, _ in children]
        definition = self._definitions[key] = Definition(_checked(name), style, children=instances)
        if content and children:
            part = self._own_part(node, name, (Role.OWN_SHAPE, node.partName, content))
            definition.children.insert(0, Instance(part, name))
            definition.role = Role.OWN_SHAPE
        elif content:
            _fill_part(definition, node)
            if identity is None:
                self.new_parts.add(definition)
        return definition

    def _own_part(self, node: Assembly, name: str, key: Hashable) -> Definition:
        if key not in self._definitions:
            self._definitions[key] = Definition(name)
            _fill_part(self._definitions[key], node)
        return self._definitions[key]

    def _content(self, node: Assembly) -> int:
        """A number for the node's shapes and their annotations, or 0 if it has no shape."""
        objects = id(node.obj), id(node.subshapes)
        if objects not in self._contents:
            shapes = tuple((shape, shape.wrapped.Orientation()) for shape in node.shapes)
            notes = frozenset((s, n.name, _style_of(n)) for s, n in node.subshapes.items())
            numbers = self._content_numbers
            number = numbers.setdefault((shapes, notes), len(numbers) + 1) if shapes else 0
            self._contents[objects] = number
        return self._contents[objects]


def _styles(node: Assembly, uncolored: set[Hashable]) -> tuple[Style, Style]:
    """Those of the definition and of the instance."""
    source = node._source
    if source is None:
        return PLAIN, Style(_rgba(node.color)) if node.color else PLAIN
    if node.color is None and source.definition_style.color:
        uncolored.add(source.identity)
    if node.color is source.color and source.identity not in uncolored:
        return source.definition_style, source.instance_style
    instance_style = replace(source.instance_style, color=_rgba(node.color))
    if source.identity in uncolored:
        return replace(source.definition_style, color=None), instance_style
    return source.definition_style, instance_style


def _fill_part(part: Definition, node: Assembly) -> None:
    shapes = node.shapes
    # A document would take the location of a part's shape for that of an instance.
    is_bare = len(shapes) == 1 and shapes[0].wrapped.Location().IsIdentity()
    whole: Shape = shapes[0] if is_bare else Compound.makeCompound(shapes)
    part.shape = whole.wrapped
    if not node.subshapes:
        return
    present = all_subshapes(part.shape)
    for shape, note in node.subshapes.items():
        if present.Contains(shape.wrapped):
            name = note.name and _checked(note.name)
            part.marks.append(Mark(shape.wrapped, name, _style_of(note)))
        else:
            warn(f"{node.name!r} no longer has an annotated {shape.ShapeType()}; it is left out")


def _style_of(note: Subshape) -> Style:
    layers = tuple(map(_checked, note.layers))
    return Style(_rgba(note.color), _rgba(note.curveColor), layers, note.hidden)


def _rgba(color: Color | None) -> Rgba | None:
    return color.toTuple() if color else None


def _checked(name: str) -> str:
    if not isinstance(name, str):
        raise ExchangeError(f"the name {name!r} is not a string")
    if not name.isprintable() and any(c == "\0" or "\ud800" <= c <= "\udfff" for c in name):
        raise ExchangeError(f"the name {name!r} holds NUL or half a surrogate pair; rename it")
    return name
