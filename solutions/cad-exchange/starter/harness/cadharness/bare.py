"""Write and open plain assemblies with OpenCascade alone: the inputs and the baseline of speed."""

from functools import cache
from pathlib import Path

from OCP.BinXCAFDrivers import BinXCAFDrivers
from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.Interface import Interface_Static
from OCP.PCDM import PCDM_StoreStatus
from OCP.Quantity import Quantity_ColorRGBA
from OCP.STEPCAFControl import STEPCAFControl_Writer
from OCP.TCollection import TCollection_AsciiString
from OCP.TDataStd import TDataStd_Name
from OCP.TDF import TDF_Label
from OCP.TDocStd import TDocStd_Application, TDocStd_Document
from OCP.XCAFDoc import (
    XCAFDoc_ColorType,
    XCAFDoc_DocumentTool,
    XCAFDoc_VisMaterial,
    XCAFDoc_VisMaterialPBR,
)
from OCP.XmlXCAFDrivers import XmlXCAFDrivers

from cadharness import documents, shapes
from cadharness.documents import extended
from cadharness.recipe import Recipe


def write_plain(recipe: Recipe, path: str) -> None:
    """For a recipe with only plain names, placements and the colours of parts."""
    file_format = path.rpartition(".")[2]
    document = documents.new_document("XmlXCAF" if file_format == "xml" else "BinXCAF")
    tool = XCAFDoc_DocumentTool.ShapeTool_s(document.Main())

    @cache
    def label_of(index: int) -> TDF_Label:
        definition, label = recipe["definitions"][index], tool.NewShape()
        TDataStd_Name.Set_s(label, extended(definition["name"]))
        if definition["color"]:
            paint(label, definition["color"], file_format)
        if definition["geometry"]:
            tool.SetShape(label, shapes.build(definition["geometry"]))
        for use in definition["uses"]:
            location = shapes.location_of(use["matrix"])
            component = tool.AddComponent(label, label_of(use["definition"]), location)
            TDataStd_Name.Set_s(component, extended(use["name"]))
        return label

    label_of(recipe["roots"][0]["definition"])
    tool.UpdateAssemblies()
    save(document, path)


def paint(
    label: TDF_Label,
    color: list[float],
    file_format: str,
    kind: XCAFDoc_ColorType = XCAFDoc_ColorType.XCAFDoc_ColorSurf,
) -> None:
    """XML holds a colour exactly only as a material."""
    if file_format != "xml":
        XCAFDoc_DocumentTool.ColorTool_s(label).SetColor(label, Quantity_ColorRGBA(*color), kind)
        return
    surface, material = XCAFDoc_VisMaterialPBR(), XCAFDoc_VisMaterial()
    surface.BaseColor = Quantity_ColorRGBA(*color)
    material.SetPbrMaterial(surface)
    materials = XCAFDoc_DocumentTool.VisMaterialTool_s(label)
    added = materials.AddMaterial(material, TCollection_AsciiString("paint"))
    materials.SetShapeMaterial(label, added)


def save(document: TDocStd_Document, path: str, unit: str = "MM") -> None:
    """`unit` is for STEP; the others are in the document's own."""
    if path.endswith(".step"):
        Interface_Static.SetCVal_s("write.step.unit", unit)
        Interface_Static.SetIVal_s("write.stepcaf.subshapes.name", 1)
        writer, done = STEPCAFControl_Writer(), IFSelect_ReturnStatus.IFSelect_RetDone
        is_written = writer.Transfer(document) and writer.Write(path) == done
    else:
        application = TDocStd_Application()
        (XmlXCAFDrivers if path.endswith(".xml") else BinXCAFDrivers).DefineFormat_s(application)
        document.Open(application)
        is_written = application.SaveAs(document, extended(path)) == PCDM_StoreStatus.PCDM_SS_OK
    if not is_written:
        raise OSError(f"OpenCascade could not write {path}")
    if path.endswith(".xml") and unit == "M":  # The reader demands a decimal point.
        Path(path).write_text(Path(path).read_text().replace('value="1">m<', 'value="1.0">m<'))


def open_bare(path: str) -> TDocStd_Document:
    """With OpenCascade's own defaults."""
    is_native = path.endswith((".xml", ".xbf"))
    return documents.open_native(path) if is_native else documents.open_step(path, False)
