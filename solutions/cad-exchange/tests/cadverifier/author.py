"""The judge's worker, which here also writes the files for the import checks."""

import re
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path

from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.gp import gp_Pnt, gp_Trsf
from OCP.TDataStd import TDataStd_Name
from OCP.TDF import TDF_Label, TDF_TagSource
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import (
    XCAFDoc,
    XCAFDoc_ColorType,
    XCAFDoc_DocumentTool,
    XCAFDoc_GraphNode,
    XCAFDoc_Location,
)

from cadharness import bare, documents, judge, shapes
from cadharness.documents import extended
from cadharness.recipe import IDENTITY, UNITS_MM, Definition, Recipe, Route, Use
from cadharness.serve import serve
from cadverifier.lost_colors import with_lost_colors

_PLAIN_NAME = re.compile("[a-z]+[0-9]+")


class _Draft:
    """A recipe from foreign.as_foreign, as an XCAF document."""

    def __init__(self, recipe: Recipe, file_format: str) -> None:
        self._recipe, self._format = recipe, file_format
        self._unit_mm = 1.0 if file_format == "step" else UNITS_MM[recipe["unit"]]
        storage = "XmlXCAF" if file_format == "xml" else "BinXCAF"
        self.document = documents.new_document(storage, self._unit_mm)
        self._shapes = XCAFDoc_DocumentTool.ShapeTool_s(self.document.Main())
        self.names: dict[str, str] = {}
        """By their stand-ins."""
        self.colors_at_risk: dict[str, list[float]] = {}
        """Those of the instances of groups in STEP, by the stand-ins for their names."""
        self.routes: list[tuple[list[str], list[float]]] = []
        """In STEP, the stand-ins of the instances on the way to each coloured occurrence."""
        self._components: dict[int, list[TDF_Label]] = {}
        self._own_stand_in = cache(self._give_stand_in)
        self._shared_stand_in = cache(self._new_stand_in)
        self._distorted: list[tuple[TDF_Label, TopLoc_Location]] = []
        self._label = cache(self._define)
        for root in recipe["roots"]:
            label = self._label(root["definition"])
            if root["matrix"] != IDENTITY:
                reference = TDF_Label()
                self._shapes.SetLocation(label, self._location(root), reference)
                self._annotate(reference, root["name"], root["color"])
        self._shapes.UpdateAssemblies()
        for label, location in self._distorted:  # The shape tool refuses these.
            XCAFDoc_Location.Set_s(label, location)

    def _define(self, index: int) -> TDF_Label:
        definition = self._recipe["definitions"][index]
        label = self._shapes.NewShape()
        self._annotate(label, definition["name"], definition["color"])
        self._add_shape(label, definition)
        components = self._components[index] = []
        for step, use in enumerate(definition["uses"]):
            location = self._location(use)
            is_rigid = location.Transformation().ScaleFactor() == 1
            used = self._label(use["definition"])
            component = self._shapes.AddComponent(
                label, used, location if is_rigid else TopLoc_Location(gp_Trsf())
            )
            components.append(component)
            if not is_rigid:
                self._distorted.append((component, location))
            self._annotate(component, use["name"], use["color"])
            is_group = self._recipe["definitions"][use["definition"]]["uses"]
            if self._format == "step" and is_group and use["color"]:
                self.colors_at_risk[self._own_stand_in(index, step)] = use["color"]
        for route in definition.get("routes", []):
            self._add_route(index, route)
        return label

    def _add_route(self, group: int, route: Route) -> None:
        steps = []
        for step in route["path"]:
            steps.append((group, step))
            group = self._recipe["definitions"][group]["uses"][step]["definition"]
        if self._format == "step":
            self.routes.append(([self._own_stand_in(*each) for each in steps], route["color"]))
            return
        labels = [TDF_TagSource.NewChild_s(self._components[at][step]) for at, step in steps]
        links = [XCAFDoc_GraphNode.Set_s(label, XCAFDoc.SHUORefGUID_s()) for label in labels]
        for upper, lower in pairwise(links):
            upper.SetChild(lower)
            lower.SetFather(upper)
        self._annotate(labels[0], None, route["color"])

    def _give_stand_in(self, group: int, step: int) -> str:
        stand_in = self._new_stand_in(self._recipe["definitions"][group]["uses"][step]["name"])
        TDataStd_Name.Set_s(self._components[group][step], extended(stand_in))
        return stand_in

    def _add_shape(self, label: TDF_Label, definition: Definition) -> None:
        if definition["geometry"] is None:
            return
        shape = shapes.build(definition["geometry"])
        if self._unit_mm != 1:
            scale = gp_Trsf()
            scale.SetScale(gp_Pnt(), 1 / self._unit_mm)
            shape = BRepBuilderAPI_Transform(shape, scale, True).Shape()
        is_located = not shape.Location().IsIdentity()
        self._shapes.SetShape(label, shapes.compound(shape) if is_located else shape)
        layers = XCAFDoc_DocumentTool.LayerTool_s(label)
        for mark in definition["marks"]:
            marked = shapes.marked(shape, mark)
            subshape = label if marked.IsSame(shape) else self._shapes.AddSubShape(label, marked)
            if mark["kind"] == "edge" and mark["color"]:
                curve = XCAFDoc_ColorType.XCAFDoc_ColorCurv
                bare.paint(subshape, mark["color"], self._format, curve)
            self._annotate(
                subshape, mark["name"], None if mark["kind"] == "edge" else mark["color"]
            )
            for layer in mark["layers"]:
                layers.SetLayer(subshape, extended(self._spelt(layer)))

    def _location(self, use: Use) -> TopLoc_Location:
        matrix = list(use["matrix"])
        matrix[3::4] = [value / self._unit_mm for value in matrix[3::4]]
        # A location of its own even for the identity, or the STEP writer confuses two instances.
        return TopLoc_Location(shapes.location_of(matrix).Transformation())

    def _annotate(self, label: TDF_Label, name: str | None, color: list[float] | None) -> None:
        if name is not None:
            TDataStd_Name.Set_s(label, extended(self._spelt(name)))
        if color:
            bare.paint(label, color, self._format)

    def _spelt(self, name: str) -> str:
        """The STEP writer mangles all but plain names, so others are put into its text later."""
        if self._format != "step" or _PLAIN_NAME.fullmatch(name):
            return name
        return self._shared_stand_in(name)

    def _new_stand_in(self, name: str) -> str:
        stand_in = f"~{len(self.names)}~"
        self.names[stand_in] = name
        return stand_in


def write(recipe: Recipe, path: str, by_style_context: bool = False) -> None:
    """`by_style_context` chooses between STEP's two ways to colour an occurrence."""
    file_format = path.rpartition(".")[2]
    draft = _Draft(recipe, file_format)
    bare.save(draft.document, path, recipe["unit"])
    if draft.names:
        text = Path(path).read_text()
        text = with_lost_colors(text, draft.colors_at_risk, draft.routes, by_style_context)
        Path(path).write_text(_with_names(text, draft.names))


def _with_names(text: str, names: dict[str, str]) -> str:
    for stand_in, name in names.items():
        if not name:  # Or the occurrence's id would be taken for its name.
            text = re.sub(rf"'\d+',\s*'{stand_in}'", "'',''", text)
        text = text.replace(stand_in, "".join(map(_escaped, name)))
    return text


def _escaped(character: str) -> str:
    code = ord(character)
    if character == "\\":
        return "\\\\"
    if character == "'" or 0xA0 <= code <= 0xFF:
        return f"\\X\\{code:02X}"
    if " " <= character <= "~":
        return character
    return f"\\X2\\{code:04X}\\X0\\" if code <= 0xFFFF else f"\\X4\\{code:08X}\\X0\\"


def operations() -> dict[str, Callable[..., object]]:
    return {**judge.operations(), "write": write}


if __name__ == "__main__":
    serve(operations)
