"""Open files as XCAF documents, with OpenCascade alone."""

import io

from OCP.BinXCAFDrivers import BinXCAFDrivers_DocumentRetrievalDriver
from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.Interface import Interface_Static
from OCP.Message import Message, Message_Gravity
from OCP.PCDM import PCDM_ReaderStatus
from OCP.Quantity import Quantity_Color
from OCP.StepBasic import StepBasic_Product
from OCP.STEPCAFControl import STEPCAFControl_Controller, STEPCAFControl_Reader
from OCP.STEPConstruct import STEPConstruct_UnitContext
from OCP.STEPControl import STEPControl_Reader, STEPControl_StepModelType, STEPControl_Writer
from OCP.StepData import StepData_StepModel
from OCP.StepGeom import StepGeom_GeomRepContextAndGlobUnitAssCtxAndGlobUncertaintyAssCtx
from OCP.StepRepr import StepRepr_NextAssemblyUsageOccurrence
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDocStd import TDocStd_Application, TDocStd_Document
from OCP.TopoDS import TopoDS_Shape
from OCP.XCAFDoc import XCAFDoc_DocumentTool, XCAFDoc_LengthUnit, XCAFDoc_ShapeTool
from OCP.XmlXCAFDrivers import XmlXCAFDrivers_DocumentRetrievalDriver


def set_up() -> None:
    """No invented names, no merging of close colours, and no statistics."""
    STEPCAFControl_Controller.Init_s()
    XCAFDoc_ShapeTool.SetAutoNaming_s(False)
    Quantity_Color.SetEpsilon_s(0.0)
    for printer in Message.DefaultMessenger_s().Printers():
        printer.SetTraceLevel(Message_Gravity.Message_Fail)


def extended(text: str) -> TCollection_ExtendedString:
    return TCollection_ExtendedString(text, True)


def new_document(storage_format: str = "BinXCAF", unit_mm: float = 1.0) -> TDocStd_Document:
    document = TDocStd_Document(extended(storage_format))
    XCAFDoc_DocumentTool.Set_s(document.Main(), False)
    XCAFDoc_DocumentTool.SetLengthUnit_s(document, unit_mm / 1000)
    return document


def open_step(path: str, subshape_names: bool, foreign: bool = False) -> TDocStd_Document:
    Interface_Static.SetIVal_s("read.stepcaf.subshapes.name", int(subshape_names))
    reader, document = STEPCAFControl_Reader(), new_document()
    reader.SetSHUOMode(True)
    if reader.ReadFile(path) != IFSelect_ReturnStatus.IFSelect_RetDone:
        raise ValueError("OpenCascade cannot parse the file")
    if foreign:
        _keep_names_without_ascii(reader.Reader().StepModel())
    if not reader.Transfer(document):
        raise ValueError("OpenCascade finds no shape in the file")
    return document


def through_step(shape: TopoDS_Shape) -> TopoDS_Shape:
    """What OpenCascade's plain writer and reader make of a shape."""
    Interface_Static.SetCVal_s("write.step.unit", "MM")
    writer, reader, stream = STEPControl_Writer(), STEPControl_Reader(), io.BytesIO()
    writer.Transfer(shape, STEPControl_StepModelType.STEPControl_AsIs)
    writer.WriteStream(stream)
    reader.ReadStream("", io.BytesIO(stream.getvalue()))
    reader.TransferRoots()
    return reader.OneShape()


def open_native(path: str) -> TDocStd_Document:
    if path.endswith(".xml"):
        driver = XmlXCAFDrivers_DocumentRetrievalDriver()
    else:
        driver = BinXCAFDrivers_DocumentRetrievalDriver()
    document = TDocStd_Document(extended("BinXCAF"))
    driver.Read(extended(path), document, TDocStd_Application())
    if driver.GetStatus() != PCDM_ReaderStatus.PCDM_RS_OK:
        raise ValueError(f"OpenCascade cannot read the file: {driver.GetStatus().name}")
    return document


def units_mm(path: str) -> list[float]:
    """The units of length in which the file is written."""
    if path.endswith((".xml", ".xbf")):
        document, unit = open_native(path), XCAFDoc_LengthUnit()
        root = document.Main().Root()
        if not root.IsAttribute(unit.GetID_s()):
            return [1.0]
        root.FindAttribute(unit.GetID_s(), unit)
        return [unit.GetUnitValue() * 1000]
    reader, found = STEPControl_Reader(), set()
    reader.ReadFile(path)
    reader.StepModel().SetLocalLengthUnit(1.0)  # The factors are relative to it.
    kind = StepGeom_GeomRepContextAndGlobUnitAssCtxAndGlobUncertaintyAssCtx
    contexts = reader.StepModel().Entities().Typed(kind.get_type_descriptor_s())
    contexts.Start()
    while contexts.More():
        units = STEPConstruct_UnitContext()
        units.ComputeFactors(contexts.Value().GlobalUnitAssignedContext())
        found.add(units.LengthFactor())
        contexts.Next()
    return sorted(found)


def _keep_names_without_ascii(model: StepData_StepModel) -> None:
    """OpenCascade would show the id in place of such a name."""
    for kind in (StepBasic_Product, StepRepr_NextAssemblyUsageOccurrence):
        entities = model.Entities().Typed(kind.get_type_descriptor_s())
        entities.Start()
        while entities.More():
            entity = entities.Value()
            names = [entity.Name()]
            if kind is not StepBasic_Product:
                names.insert(0, entity.Description())
            name = next((each for each in names if each and each.ToCString().strip()), None)
            if name and not name.UsefullLength():
                entity.SetId(name)
                entity.SetName(name)
            entities.Next()
