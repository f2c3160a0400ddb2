"""Recover from the STEP model what OpenCascade's transfer leaves out of the document."""

import re
from dataclasses import replace
from typing import Any

from OCP import StepGeom, StepShape
from OCP.Quantity import Quantity_Color, Quantity_ColorRGBA
from OCP.STEPConstruct import STEPConstruct, STEPConstruct_Styles
from OCP.STEPControl import STEPControl_Reader
from OCP.StepData import StepData_StepModel
from OCP.StepVisual import (
    StepVisual_StyledItem,
    StepVisual_SurfaceStyleRenderingWithProperties,
)
from OCP.TopTools import TopTools_IndexedMapOfShape

from .model import Definition, Mark, Rgba
from .occt import all_subshapes, rgba_of
from .step_entities import entities_of, text
from .step_names import Products

_NAMEABLE = {
    b"MANIFOLD_SOLID_BREP|BREP_WITH_VOIDS|FACETED_BREP": StepShape.StepShape_ManifoldSolidBrep,
    b"SHELL_BASED_SURFACE_MODEL": StepShape.StepShape_ShellBasedSurfaceModel,
    b"CLOSED_SHELL|OPEN_SHELL": StepShape.StepShape_ConnectedFaceSet,
    b"ADVANCED_FACE|FACE_SURFACE": StepShape.StepShape_FaceSurface,
    b"EDGE_LOOP": StepShape.StepShape_EdgeLoop,
    b"EDGE_CURVE": StepShape.StepShape_EdgeCurve,
    b"VERTEX_POINT": StepShape.StepShape_VertexPoint,
    b"GEOMETRIC_CURVE_SET|GEOMETRIC_SET": StepShape.StepShape_GeometricSet,
    b"TRIMMED_CURVE": StepGeom.StepGeom_TrimmedCurve,
}
# What several CAD systems write where there is no name.
_PLACEHOLDER = "NONE"


def recover_group_colors(model: StepData_StepModel, products: Products) -> None:
    """Colours on the representations of groups and empty nodes."""
    owners: dict[Any, list[Definition]] = {}
    for link in entities_of(model, StepShape.StepShape_ShapeDefinitionRepresentation):
        shape = link.Definition().PropertyDefinition()
        product = shape and shape.Definition().ProductDefinition()
        if product and link.UsedRepresentation():
            groups = [each for each in products.definitions_of(product) if each.shape is None]
            owners.setdefault(link.UsedRepresentation(), []).extend(groups)
    for styled in entities_of(model, StepVisual_StyledItem):
        if styled.Item() is None:
            for owner in owners.get(styled.ItemAP242().Representation(), ()):
                owner.style = replace(owner.style, color=surface_color(styled))


def recover_subshape_names(
    reader: STEPControl_Reader, parts: list[Definition], content: bytes, keeps_placeholders: bool
) -> None:
    process = reader.WS().TransferReader().TransientProcess()
    names: list[str] = []
    shapes = TopTools_IndexedMapOfShape()
    for keywords, kind in _NAMEABLE.items():
        if not _has_names(content, keywords, keeps_placeholders):
            continue
        for entity in entities_of(reader.StepModel(), kind):
            name = text(entity.Name())
            if name and (keeps_placeholders or name.strip() not in ("", _PLACEHOLDER)):
                shape = STEPConstruct.FindShape_s(process, entity)
                if not shape.IsNull() and shapes.Add(shape) > len(names):
                    names.append(name)
    for part in parts if names else ():
        _name_subshapes(part, shapes, names)


def _has_names(content: bytes, keywords: bytes, keeps_placeholders: bool) -> bool:
    """Searching the text is far quicker than asking each entity."""
    unnamed = rb"''[^']" if keeps_placeholders else rb"'(?:NONE| )?'[^']"
    return any(
        re.search(keyword + rb"\s*\(\s*(?=')(?!" + unnamed + rb")", content)
        for keyword in keywords.split(b"|")
    )


def _name_subshapes(part: Definition, named: TopTools_IndexedMapOfShape, names: list[str]) -> None:
    subshapes = all_subshapes(part.shape)
    marks = {subshapes.FindIndex(mark.shape): mark for mark in part.marks}
    for index in range(1, subshapes.Extent() + 1):
        shape = subshapes.FindKey(index)
        if position := named.FindIndex(shape):
            marks[index] = replace(marks.get(index) or Mark(shape), name=names[position - 1])
    part.marks = list(marks.values())


def surface_color(styled: Any) -> Rgba | None:
    colour, transparency = None, 0.0
    for assignment in elements(styled.Styles()):
        for style in elements(assignment and assignment.Styles()):
            usage = style.SurfaceStyleUsage()
            for element in elements(usage and usage.Style() and usage.Style().Styles()):
                if (area := element.SurfaceStyleFillArea()) and area.FillArea():
                    for fill in elements(area.FillArea().FillStyles()):
                        colour = fill.FillAreaStyleColour()
                rendering = element.SurfaceStyleRendering()
                if isinstance(rendering, StepVisual_SurfaceStyleRenderingWithProperties):
                    for each in elements(rendering.Properties()):
                        if transparent := each.SurfaceStyleTransparent():
                            transparency = transparent.Transparency()
    rgb = Quantity_Color()
    if colour is None or not STEPConstruct_Styles.DecodeColor_s(colour.FillColour(), rgb):
        return None
    return rgba_of(Quantity_ColorRGBA(rgb, 1 - transparency))


def elements(array: Any) -> list[Any]:
    return [] if array is None else [array.Value(i) for i in range(1, array.Upper() + 1)]
