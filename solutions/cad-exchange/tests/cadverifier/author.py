"""The judge's worker, which here also writes the files for the import checks, and is timed."""

import re
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path

from OCP.BinXCAFDrivers import BinXCAFDrivers
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.gp import gp_Pnt, gp_Trsf
from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.Interface import Interface_Static
from OCP.PCDM import PCDM_StoreStatus
from OCP.Quantity import Quantity_ColorRGBA
from OCP.STEPCAFControl import STEPCAFControl_Writer
from OCP.TCollection import TCollection_AsciiString
from OCP.TDataStd import TDataStd_Name
from OCP.TDF import TDF_Label
from OCP.TDocStd import TDocStd_Application, TDocStd_Document
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import (
    XCAFDoc_ColorType,
    XCAFDoc_DocumentTool,
    XCAFDoc_Location,
    XCAFDoc_VisMaterial,
    XCAFDoc_VisMaterialPBR,
)
from OCP.XmlXCAFDrivers import XmlXCAFDrivers

from cadharness import documents, judge, shapes
from cadharness.documents import extended
from cadharness.recipe import IDENTITY, UNITS_MM, Definition, Recipe, Use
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
        for use in definition["uses"]:
            location = self._location(use)
            is_rigid = location.Transformation().ScaleFactor() == 1
            used = self._label(use["definition"])
            component = self._shapes.AddComponent(
                label, used, location if is_rigid else TopLoc_Location(gp_Trsf())
            )
            if not is_rigid:
                self._distorted.append((component, location))
            self._annotate(component, use["name"], use["color"])
            is_group = self._recipe["definitions"][use["definition"]]["uses"]
            if self._format == "step" and is_group and use["color"]:
                stand_in = self._new_stand_in(use["name"])
                TDataStd_Name.Set_s(component, extended(stand_in))
                self.colors_at_risk[stand_in] = use["color"]
        return label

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
            subshape = self._shapes.AddSubShape(label, shapes.marked(shape, mark))
            self._annotate(subshape, mark["name"], mark["color"])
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
        if color and self._format == "xml":
            surface, material = XCAFDoc_VisMaterialPBR(), XCAFDoc_VisMaterial()
            surface.BaseColor = Quantity_ColorRGBA(*color)
            material.SetPbrMaterial(surface)
            materials = XCAFDoc_DocumentTool.VisMaterialTool_s(label)
            added = materials.AddMaterial(material, TCollection_AsciiString("paint"))
            materials.SetShapeMaterial(label, added)
        elif color:
            kind = XCAFDoc_ColorType.XCAFDoc_ColorSurf
            XCAFDoc_DocumentTool.ColorTool_s(label).SetColor(
                label, Quantity_ColorRGBA(*color), kind
            )

    def _spelt(self, name: str) -> str:
        """The STEP writer mangles all but plain names, so others are put into its text later."""
        if self._format != "step" or _PLAIN_NAME.fullmatch(name):
            return name
        return self._shared_stand_in(name)

    def _new_stand_in(self, name: str) -> str:
        stand_in = f"~{len(self.names)}~"
        self.names[stand_in] = name
        return stand_in


def write(recipe: Recipe, path: str) -> None:
    file_format = path.rpartition(".")[2]
    draft = _Draft(recipe, file_format)
    if file_format == "step":
        write_step(draft.document, path, recipe["unit"])
        if draft.names:
            text = with_lost_colors(Path(path).read_text(), draft.colors_at_risk)
            Path(path).write_text(_with_names(text, draft.names))
        return
    application = TDocStd_Application()
    (XmlXCAFDrivers if file_format == "xml" else BinXCAFDrivers).DefineFormat_s(application)
    draft.document.Open(application)
    if application.SaveAs(draft.document, extended(path)) != PCDM_StoreStatus.PCDM_SS_OK:
        raise OSError(f"OpenCascade could not write {path}")
    if file_format == "xml" and recipe["unit"] == "M":  # The reader demands a decimal point.
        Path(path).write_text(Path(path).read_text().replace('value="1">m<', 'value="1.0">m<'))


def write_step(document: TDocStd_Document, path: str, unit: str = "MM") -> None:
    Interface_Static.SetCVal_s("write.step.unit", unit)
    Interface_Static.SetIVal_s("write.stepcaf.subshapes.name", 1)
    writer = STEPCAFControl_Writer()
    if (
        not writer.Transfer(document)
        or writer.Write(path) != IFSelect_ReturnStatus.IFSelect_RetDone
    ):
        raise OSError(f"OpenCascade could not write {path}")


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


def open_bare(path: str) -> TDocStd_Document:
    """With OpenCascade's own defaults, as a baseline."""
    is_native = path.endswith((".xml", ".xbf"))
    return documents.open_native(path) if is_native else documents.open_step(path, False)


def operations() -> dict[str, Callable[..., object]]:
    return {
        **judge.operations(),
        "write": write,
        "cpu_s": time.process_time,
        "open": lambda path: bool(open_bare(path)),
    }


if __name__ == "__main__":
    serve(operations)
