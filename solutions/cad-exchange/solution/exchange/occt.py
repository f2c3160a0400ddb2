"""Small adapters to OpenCascade."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from OCP.Interface import Interface_Static
from OCP.Message import Message, Message_Gravity
from OCP.Quantity import Quantity_Color, Quantity_ColorRGBA
from OCP.STEPCAFControl import STEPCAFControl_Controller
from OCP.TCollection import TCollection_AsciiString, TCollection_ExtendedString
from OCP.TDocStd import TDocStd_Document
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopExp import TopExp, TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Iterator, TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape
from OCP.XCAFDoc import XCAFDoc_DocumentTool, XCAFDoc_ShapeTool

from .model import Rgba

_CELLS = [(row, column) for row in (1, 2, 3) for column in (1, 2, 3, 4)]


@contextmanager
def exact_session() -> Iterator[None]:
    """Keep OpenCascade from inventing names, merging close colours and printing statistics."""
    with ExitStack() as restore:
        restore.callback(XCAFDoc_ShapeTool.SetAutoNaming_s, XCAFDoc_ShapeTool.AutoNaming_s())
        XCAFDoc_ShapeTool.SetAutoNaming_s(False)
        restore.callback(Quantity_Color.SetEpsilon_s, Quantity_Color.Epsilon_s())
        Quantity_Color.SetEpsilon_s(0.0)
        printers = Message.DefaultMessenger_s().Printers()
        for printer in map(printers.Value, range(1, printers.Length() + 1)):
            restore.callback(printer.SetTraceLevel, printer.GetTraceLevel())
            printer.SetTraceLevel(Message_Gravity.Message_Fail)
        yield


@contextmanager
def step_settings(values: Mapping[str, int]) -> Iterator[None]:
    """The translator's settings are global, so put them back afterwards."""
    STEPCAFControl_Controller.Init_s()
    with ExitStack() as restore:
        for name, value in values.items():
            restore.callback(Interface_Static.SetIVal_s, name, Interface_Static.IVal_s(name))
            Interface_Static.SetIVal_s(name, value)
        yield


def new_document(storage_format: str, unit_mm: float) -> TDocStd_Document:
    document = TDocStd_Document(extended(storage_format))
    XCAFDoc_DocumentTool.Set_s(document.Main(), False)
    XCAFDoc_DocumentTool.SetLengthUnit_s(document, unit_mm / 1000)
    return document


def extended(text: str) -> TCollection_ExtendedString:
    return TCollection_ExtendedString(text, True)


def text_of(string: TCollection_ExtendedString) -> str:
    # By way of UTF-8: the binding of ToExtString takes a leading U+FEFF for a byte order mark.
    try:
        return str(TCollection_AsciiString(string).ToCString())
    except UnicodeDecodeError as error:  # Half a surrogate pair.
        return error.object.decode(errors="replace")


def rgba_of(color: Quantity_ColorRGBA) -> Rgba:
    rgb = color.GetRGB()
    return rgb.Red(), rgb.Green(), rgb.Blue(), color.Alpha()


def matrix_of(location: TopLoc_Location) -> tuple[float, ...]:
    """The three rows of four."""
    value = location.Transformation().Value
    return tuple([value(row, column) for row, column in _CELLS])


def has(shape: TopoDS_Shape, kind: TopAbs_ShapeEnum) -> bool:
    return bool(TopExp_Explorer(shape, kind).More())


def has_faces(shape: TopoDS_Shape) -> bool:
    return has(shape, TopAbs_ShapeEnum.TopAbs_FACE)


def is_empty(shape: TopoDS_Shape) -> bool:
    return shape.IsNull() or not (has(shape, TopAbs_ShapeEnum.TopAbs_VERTEX) or has_faces(shape))


def members(shape: TopoDS_Shape) -> Iterator[TopoDS_Shape]:
    iterator = TopoDS_Iterator(shape)
    while iterator.More():
        yield iterator.Value()
        iterator.Next()


def all_subshapes(shape: TopoDS_Shape) -> TopTools_IndexedMapOfShape:
    found = TopTools_IndexedMapOfShape()
    TopExp.MapShapes_s(shape, found)
    return found
