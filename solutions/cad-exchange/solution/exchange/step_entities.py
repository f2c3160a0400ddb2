"""Look-ups among the entities of a STEP model."""

from typing import Any

from OCP.StepData import StepData_StepModel
from OCP.StepVisual import StepVisual_HArray1OfPresentationStyleAssignment
from OCP.TCollection import TCollection_HAsciiString
from OCP.XSControl import XSControl_WorkSession

_SHARE_THE_GRAPH = 4

ORIGINATING_SYSTEM = "CadQuery"

INHERITED = "CadQuery: inherited"
"""The name of a style that repeats another, for readers that would not see the original."""


def entities_of(model: StepData_StepModel, kind: Any) -> list[Any]:
    iterator = model.Entities().Typed(kind.get_type_descriptor_s())
    found = []
    iterator.Start()
    while iterator.More():
        found.append(iterator.Value())
        iterator.Next()
    return found


def recompute_graph(session: XSControl_WorkSession) -> None:
    """Make the transfer see the references between entities as they are now."""
    session.ComputeGraph(True)
    session.InitTransferReader(_SHARE_THE_GRAPH)


def blank_style(styled: Any) -> None:
    """Leave the transfer nothing to paint with. Other items may share the styles themselves."""
    styled.SetStyles(StepVisual_HArray1OfPresentationStyleAssignment(1, 1))


def items_of(representation: Any) -> list[Any]:
    return [representation.ItemsValue(index + 1) for index in range(representation.NbItems())]


def text(string: TCollection_HAsciiString | None) -> str:
    if string is None:
        return ""
    try:
        return str(string.ToCString())
    except UnicodeDecodeError as error:
        return error.object.decode("latin-1")


def product_of(product_definition: Any) -> Any:
    formation = product_definition.Formation()
    return formation and formation.OfProduct()


def name_of(product_definition: Any) -> str:
    product = product_of(product_definition)
    return (text(product.Name()) or text(product.Id())) if product else ""
