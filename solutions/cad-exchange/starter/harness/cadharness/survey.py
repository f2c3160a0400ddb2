"""Measure a part, so that two copies can be compared whatever the order of their faces."""

from dataclasses import dataclass, field
from typing import Any

from OCP.BRep import BRep_Tool
from OCP.BRepGProp import BRepGProp
from OCP.GProp import GProp_GProps
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopExp import TopExp_Explorer
from OCP.TopoDS import TopoDS, TopoDS_Shape

from cadharness.shapes import index_of, subshapes

_KINDS = ("solid", "face", "edge", "vertex")
_MEASURES = {
    "solid": BRepGProp.VolumeProperties_s,
    "face": BRepGProp.SurfaceProperties_s,
    "edge": BRepGProp.LinearProperties_s,
}


@dataclass
class Note:
    shape: TopoDS_Shape
    name: str | None = None
    color: list[float] | None = None
    layers: list[str] = field(default_factory=list)


def survey(shape: TopoDS_Shape, notes: list[Note]) -> list[dict[str, Any]]:
    """An element for each solid and face, each free edge, and each annotated edge and vertex.

    Faces take the colours and layers of what holds them, since formats move those about.
    """
    indices = {kind: index_of(shape, kind) for kind in _KINDS}
    found: dict[tuple[str, int], dict[str, Any]] = {}

    def element(kind: str, member: TopoDS_Shape) -> dict[str, Any]:
        key = kind, indices[kind].FindIndex(member)
        if key not in found:
            if not key[1]:
                raise ValueError(f"an annotated {kind} is no part of the shape")
            found[key] = _measure(kind, member)
        return found[key]

    for kind in ("solid", "face"):
        for member in subshapes(shape, kind):
            element(kind, member)
    free_edges = TopExp_Explorer(shape, TopAbs_ShapeEnum.TopAbs_EDGE, TopAbs_ShapeEnum.TopAbs_FACE)
    while free_edges.More():
        element("edge", free_edges.Current())["free"] = True
        free_edges.Next()

    top = next((kind for kind in _KINDS if indices[kind].Extent()), None)
    for note in sorted(notes, key=lambda note: note.shape.ShapeType().value):
        kind = note.shape.ShapeType().name.removeprefix("TopAbs_").lower()
        # XCAF has no name for a part's only solid, face or edge besides the part's.
        if note.name and kind in _KINDS and (kind != top or indices[kind].Extent() > 1):
            element(kind, note.shape)["name"] = note.name
        if note.layers or (note.color and kind != "vertex"):
            holder = kind if kind in ("edge", "vertex") else "face"
            for member in subshapes(note.shape, holder):
                each = element(holder, member)
                each["layers"] = sorted({*each["layers"], *note.layers})
                each["color"] = None if holder == "vertex" else note.color or each["color"]
    return list(found.values())


def _measure(kind: str, shape: TopoDS_Shape) -> dict[str, Any]:
    if kind == "vertex":
        size, centre = 0.0, BRep_Tool.Pnt_s(TopoDS.Vertex_s(shape))
    else:
        properties = GProp_GProps()
        _MEASURES[kind](shape, properties)
        size, centre = properties.Mass(), properties.CentreOfMass()
    annotations: dict[str, Any] = {"name": None, "color": None, "layers": [], "free": False}
    return {"kind": kind, "size": size, "centre": list(centre.Coord()), **annotations}
