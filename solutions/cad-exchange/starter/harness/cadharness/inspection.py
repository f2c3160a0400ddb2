"""Report what an XCAF document holds."""

from collections.abc import Iterator
from typing import Any

from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.gp import gp_Pnt, gp_Trsf
from OCP.Quantity import Quantity_ColorRGBA
from OCP.TCollection import TCollection_AsciiString
from OCP.TDataStd import TDataStd_Name
from OCP.TDF import TDF_ChildIterator, TDF_Label, TDF_LabelSequence
from OCP.TDocStd import TDocStd_Document
from OCP.XCAFDoc import (
    XCAFDoc_ColorTool,
    XCAFDoc_ColorType,
    XCAFDoc_DocumentTool,
    XCAFDoc_LengthUnit,
    XCAFDoc_ShapeTool,
    XCAFDoc_VisMaterialTool,
)

from cadharness import shapes
from cadharness.survey import Note, survey
from cadharness.tree import MAX_DEPTH, Colors, Report, colors_below

_COLOR_KINDS = (XCAFDoc_ColorType.XCAFDoc_ColorSurf, XCAFDoc_ColorType.XCAFDoc_ColorGen)
# What several CAD systems call a sub-shape that has no name.
_NO_NAMES = ("", "NONE")


class Inspection:
    def __init__(self, document: TDocStd_Document, from_step: bool) -> None:
        self._document, self._from_step = document, from_step
        self._layers = XCAFDoc_DocumentTool.LayerTool_s(document.Main())
        unit = _attribute(document.Main().Root(), XCAFDoc_LengthUnit)
        self._unit_mm = unit.GetUnitValue() * 1000 if unit else 1.0
        self._report = Report()
        self.part_shapes: list[Any] = []
        self._definitions: dict[int, tuple[str, list[float] | None, int | None]] = {}

    def report(self) -> dict[str, Any]:
        roots = TDF_LabelSequence()
        XCAFDoc_DocumentTool.ShapeTool_s(self._document.Main()).GetFreeShapes(roots)
        for root in _each(roots):
            self._visit(root, 0, {})
        return self._report.json()

    def _visit(self, label: TDF_Label, depth: int, outer: Colors) -> None:
        definition = TDF_Label()
        if not XCAFDoc_ShapeTool.GetReferredShape_s(label, definition):
            definition = label
        components = TDF_LabelSequence()
        XCAFDoc_ShapeTool.GetComponents_s(definition, components)
        if definition.Tag() not in self._definitions:
            part = None if components.Length() else self._part(definition)
            self._definitions[definition.Tag()] = _name(definition), _color(definition), part
        part_name, part_color, part = self._definitions[definition.Tag()]
        matrix = shapes.matrix_of(XCAFDoc_ShapeTool.GetLocation_s(label))
        matrix[3::4] = [value * self._unit_mm for value in matrix[3::4]]
        names, color = (_name(label), part_name), outer.get(()) or _color(label) or part_color
        self._report.add_node(depth, names, matrix, color, part, definition.Tag())
        for component in _each(components):
            colors = _occurrence_colors(component) | colors_below(outer, component.Tag())
            self._visit(component, depth + 1, colors)

    def _part(self, label: TDF_Label) -> int | None:
        shape = XCAFDoc_ShapeTool.GetShape_s(label)
        if shape.IsNull() or not any(
            shapes.index_of(shape, k).Extent() for k in ("vertex", "face")
        ):
            return None
        notes = [Note(shape, layers=self._layer_names(label))]
        subshapes = TDF_LabelSequence()
        XCAFDoc_ShapeTool.GetSubShapes_s(label, subshapes)
        for each in _each(subshapes):
            name = self._decoded(_name(each))
            name_or_none = None if name.strip() in _NO_NAMES else name
            subshape = XCAFDoc_ShapeTool.GetShape_s(each)
            color = _color(each, is_edge=subshape.ShapeType().name == "TopAbs_EDGE")
            notes.append(Note(subshape, name_or_none, color, self._layer_names(each)))
        if abs(self._unit_mm - 1) > 1e-12:
            scale = gp_Trsf()
            scale.SetScale(gp_Pnt(), self._unit_mm)
            transform = BRepBuilderAPI_Transform(shape, scale, True)
            shape = transform.Shape()
            for note in notes:
                note.shape = transform.ModifiedShape(note.shape)
        self.part_shapes.append(shape)
        return self._report.add_part(survey(shape, notes))

    def _layer_names(self, label: TDF_Label) -> list[str]:
        layers = TDF_LabelSequence()
        self._layers.GetLayers(label, layers)
        return [self._decoded(_name(layer)) for layer in _each(layers)]

    def _decoded(self, name: str) -> str:
        """The STEP reader takes the UTF-8 of these names for Latin-1."""
        try:
            return name.encode("latin-1").decode() if self._from_step else name
        except UnicodeError:
            return name


def _occurrence_colors(component: TDF_Label) -> Colors:
    """By the tags of the further components that each chain of SHUO labels passes."""
    colors, labels = {}, TDF_ChildIterator(component)
    while labels.More():
        step, tags, following = labels.Value(), list[int](), TDF_LabelSequence()
        color = _color(step)
        while len(tags) < MAX_DEPTH and XCAFDoc_ShapeTool.GetSHUONextUsage_s(step, following):
            if following.Length() == len(tags):
                break
            step = following.Value(len(tags) + 1)
            tags.append(step.Father().Tag())
        if color and tags:
            colors[tuple(tags)] = color
        labels.Next()
    return colors


def _color(label: TDF_Label, is_edge: bool = False) -> list[float] | None:
    """A visual material comes first, since XML holds no other colour exactly."""
    color, material = Quantity_ColorRGBA(), XCAFDoc_VisMaterialTool.GetShapeMaterial_s(label)
    kinds = (XCAFDoc_ColorType.XCAFDoc_ColorCurv, *_COLOR_KINDS) if is_edge else _COLOR_KINDS
    if material is not None:
        color = material.BaseColor()
    elif not any(XCAFDoc_ColorTool.GetColor_s(label, kind, color) for kind in kinds):
        return None
    rgb = color.GetRGB()
    return [rgb.Red(), rgb.Green(), rgb.Blue(), color.Alpha()]


def _name(label: TDF_Label) -> str:
    name = _attribute(label, TDataStd_Name)
    return TCollection_AsciiString(name.Get()).ToCString() if name else ""


def _attribute(label: TDF_Label, kind: Any) -> Any:
    if not label.IsAttribute(kind.GetID_s()):
        return None
    attribute = kind()
    label.FindAttribute(kind.GetID_s(), attribute)
    return attribute


def _each(labels: TDF_LabelSequence) -> Iterator[TDF_Label]:
    return map(labels.Value, range(1, labels.Length() + 1))
