"""Read definitions and instances from an XCAF document."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from OCP.Quantity import Quantity_Color, Quantity_ColorRGBA
from OCP.TDataStd import TDataStd_Comment, TDataStd_Name, TDataStd_RealArray
from OCP.TDF import TDF_ChildIterator, TDF_Label, TDF_LabelSequence
from OCP.TDocStd import TDocStd_Document
from OCP.TopoDS import TopoDS_Shape
from OCP.XCAFDoc import (
    XCAFDoc_ColorTool,
    XCAFDoc_ColorType,
    XCAFDoc_DocumentTool,
    XCAFDoc_ShapeTool,
    XCAFDoc_VisMaterialTool,
)

from .errors import ExchangeError
from .model import (
    MAX_DEPTH,
    PLAIN,
    Definition,
    Instance,
    Mark,
    Rgba,
    Role,
    Route,
    Style,
    check_depth,
)
from .occt import has_faces, is_empty, rgba_of, text_of

_NAME = TDataStd_Name.GetID_s()
# The link to its definition, and its location.
_ATTRIBUTES_OF_A_REFERENCE = 2


class DocumentReader:
    def __init__(self, document: TDocStd_Document) -> None:
        self._document = document
        self._layers = XCAFDoc_DocumentTool.LayerTool_s(document.Main())
        self.definitions: dict[int, Definition] = {}
        """By the tag of the label. A cycle in the document is a cycle here."""
        self._indices: dict[Definition, dict[int, int]] = {}

    def roots(self) -> list[Instance]:
        labels = TDF_LabelSequence()
        XCAFDoc_DocumentTool.ShapeTool_s(self._document.Main()).GetFreeShapes(labels)
        roots = []
        for label in _items(labels):
            if XCAFDoc_ShapeTool.IsReference_s(label):
                roots.append(self._instance(label, 0))
            else:
                definition = self._definition(label, 0)
                roots.append(Instance(definition, definition.name))
        return roots

    def _instance(self, label: TDF_Label, depth: int) -> Instance:
        referred = TDF_Label()
        XCAFDoc_ShapeTool.GetReferredShape_s(label, referred)
        name = _name(label)
        is_plain = label.NbAttributes() <= _ATTRIBUTES_OF_A_REFERENCE + (name is not None)
        return Instance(
            self._definition(referred, depth),
            name or "",
            XCAFDoc_ShapeTool.GetLocation_s(label),
            PLAIN if is_plain else self._style(label),
        )

    def _definition(self, label: TDF_Label, depth: int) -> Definition:
        if label.IsNull():
            raise ExchangeError("a component refers to nothing; export the file again")
        if (known := self.definitions.get(label.Tag())) is not None:
            return known
        check_depth(depth)
        definition = self.definitions[label.Tag()] = Definition(_name(label) or "")
        if comment := attribute_of(label, TDataStd_Comment):
            definition.role = Role.from_tag(text_of(comment.Get()))
        if XCAFDoc_ShapeTool.IsReference_s(label):
            definition.children.append(self._instance(label, depth + 1))
            return definition
        components, others = [], []
        for child in _children(label):
            if XCAFDoc_ShapeTool.IsReference_s(child):
                components.append(child)
                definition.children.append(self._instance(child, depth + 1))
            else:
                others.append(child)
        self._read_route_colors(definition, components)
        if not definition.children and (shape := _own_shape(label, definition.name)) is not None:
            definition.shape = shape
            definition.marks = [mark for child in others if (mark := self._mark(child))]
        definition.style = self._style(label, definition.shape)
        if definition.shape is not None and definition.style.layers:
            _move_layers_to_mark(definition)
        return definition

    def _read_route_colors(self, group: Definition, components: list[TDF_Label]) -> None:
        """XCAF links a label below each component on the way (SHUO), and styles the first."""
        styled = [(index, each) for index, each in enumerate(components) if each.HasChild()]
        self._indices[group] = {component.Tag(): index for index, component in styled}
        for index, component in styled:
            for first in _children(component):
                if (color := _surface_color(first)) and (route := self._route(group, index, first)):
                    group.route_colors[route] = color

    def _route(self, group: Definition, index: int, step: TDF_Label) -> Route:
        """Empty unless the links lead down through the assembly."""
        route = [index]
        while len(route) <= MAX_DEPTH:
            following = TDF_LabelSequence()
            if not XCAFDoc_ShapeTool.GetSHUONextUsage_s(step, following) or following.IsEmpty():
                break
            group, step = group.children[route[-1]].definition, following.Value(1)
            component = step.Father()
            owner = self.definitions.get(component.Father().Tag())
            if owner is not group or component.Tag() not in self._indices.get(group, ()):
                return ()
            route.append(self._indices[group][component.Tag()])
        return tuple(route) if len(route) > 1 else ()

    def _mark(self, label: TDF_Label) -> Mark | None:
        shape = XCAFDoc_ShapeTool.GetShape_s(label)
        if shape.IsNull():
            return None
        name, style = _name(label), self._style(label, shape)
        return Mark(shape, name or None, style) if name or style != PLAIN else None

    def _style(self, label: TDF_Label, shape: TopoDS_Shape | None = None) -> Style:
        layers = TDF_LabelSequence()
        self._layers.GetLayers(label, layers)
        style = Style(
            _surface_color(label),
            _curve_color(label),
            tuple(dict.fromkeys(_name(layer) or "" for layer in _items(layers))),
            not XCAFDoc_ColorTool.IsVisible_s(label),
        )
        color, curve_color = style.color, style.curve_color
        is_wireframe = curve_color and shape is not None and not has_faces(shape)
        if is_wireframe and curve_color and (color or curve_color)[:3] == curve_color[:3]:
            return replace(style, color=color or curve_color, curve_color=None)
        return style


def _own_shape(label: TDF_Label, name: str) -> TopoDS_Shape | None:
    """None for an empty node."""
    shape = XCAFDoc_ShapeTool.GetShape_s(label)
    if is_empty(shape) and XCAFDoc_ShapeTool.IsExternRef_s(label):
        raise ExchangeError(f"{name!r} is an unresolved external reference; load the STEP files")
    if shape.IsNull():
        raise ExchangeError(f"the shape of {name!r} is missing; copy or export the file again")
    return None if is_empty(shape) else shape


def _move_layers_to_mark(part: Definition) -> None:
    """An Assembly has layers on sub-shapes alone, and a shape is one of its own."""
    whole = next((mark for mark in part.marks if mark.shape.IsSame(part.shape)), Mark(part.shape))
    layers = tuple(dict.fromkeys(part.style.layers + whole.style.layers))
    others = [mark for mark in part.marks if mark is not whole]
    part.marks = [replace(whole, style=replace(whole.style, layers=layers)), *others]
    part.style = replace(part.style, layers=())


def _surface_color(label: TDF_Label) -> Rgba | None:
    color = _color(label, XCAFDoc_ColorType.XCAFDoc_ColorSurf)
    color = color or _color(label, XCAFDoc_ColorType.XCAFDoc_ColorGen)
    material = XCAFDoc_VisMaterialTool.GetShapeMaterial_s(label)
    if material is not None and not material.IsEmpty():
        base = material.BaseColor()
        # XML snaps a colour to a named one. A material that snaps to the same is the original.
        if color is None or color.GetRGB().IsEqual(Quantity_Color(base.GetRGB().Name())):
            color = base
    return rgba_of(color) if color else None


def _curve_color(label: TDF_Label) -> Rgba | None:
    color = _color(label, XCAFDoc_ColorType.XCAFDoc_ColorCurv)
    if color is None:
        return None
    exact = attribute_of(label, TDataStd_RealArray)
    if exact and (exact.Lower(), exact.Upper()) == (1, 4):
        return exact.Value(1), exact.Value(2), exact.Value(3), exact.Value(4)
    return rgba_of(color)


def _color(label: TDF_Label, kind: XCAFDoc_ColorType) -> Quantity_ColorRGBA | None:
    color = Quantity_ColorRGBA()
    return color if XCAFDoc_ColorTool.GetColor_s(label, kind, color) else None


def _name(label: TDF_Label) -> str | None:
    if not label.IsAttribute(_NAME):
        return None
    name = TDataStd_Name()
    label.FindAttribute(_NAME, name)
    return text_of(name.Get())


def attribute_of(label: TDF_Label, kind: Any) -> Any:
    # The binding of FindAttribute crashes on an attribute that is not there.
    if not label.IsAttribute(kind.GetID_s()):
        return None
    attribute = kind()
    label.FindAttribute(kind.GetID_s(), attribute)
    return attribute


def _children(label: TDF_Label) -> Iterator[TDF_Label]:
    iterator = TDF_ChildIterator(label)
    while iterator.More():
        yield iterator.Value()
        iterator.Next()


def _items(labels: TDF_LabelSequence) -> list[TDF_Label]:
    # Iterating ends in a C++ exception, which costs more than all the rest.
    return [labels.Value(index) for index in range(1, labels.Length() + 1)]
