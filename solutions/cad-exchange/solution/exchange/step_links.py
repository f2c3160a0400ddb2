"""External references, by which one assembly spans several STEP files."""

from pathlib import Path, PurePosixPath
from typing import Any

from OCP.StepAP214 import (
    StepAP214_AppliedExternalIdentificationAssignment,
    StepAP214_HArray1OfExternalIdentificationItem,
)
from OCP.StepBasic import StepBasic_Document
from OCP.STEPConstruct import STEPConstruct_ExternRefs
from OCP.StepData import StepData_StepModel
from OCP.TCollection import TCollection_HAsciiString
from OCP.XSControl import XSControl_WorkSession

from .errors import ExchangeError
from .step_entities import entities_of, recompute_graph


def take_links(session: XSControl_WorkSession, model: StepData_StepModel) -> list[tuple[Any, str]]:
    """Each product definition that is in another file, with that file's name.

    The names are then erased, or OpenCascade would follow them itself: for ever if they form a
    cycle, and in silence if a file is missing.
    """
    documents = entities_of(model, StepBasic_Document)
    if not documents:
        return []
    references = STEPConstruct_ExternRefs(session)
    references.LoadExternRefs()
    numbers = range(1, references.NbExternRefs() + 1)
    links = [(references.ProdDef(number), references.FileName(number)) for number in numbers]
    if not links:
        return []
    for document in documents:
        document.SetId(TCollection_HAsciiString(""))
        document.SetName(TCollection_HAsciiString(""))
    for location in entities_of(model, StepAP214_AppliedExternalIdentificationAssignment):
        location.SetItems(StepAP214_HArray1OfExternalIdentificationItem(1, 1))
    recompute_graph(session)
    return [(product, name) for product, name in links if product is not None and name]


def resolve(name: str, folder: Path) -> Path:
    """The linked file. It was often named on Windows, and moved since."""
    written = PurePosixPath(name.replace("\\", "/"))
    for relative in (written, PurePosixPath(written.name)):
        found = folder
        for step in relative.parts:
            found = _entry(found, step)
        if found.is_file():
            return found
    raise ExchangeError(f"the external reference {name!r} is unresolved; put that file in {folder}")


def _entry(folder: Path, name: str) -> Path:
    if (folder / name).exists() or not folder.is_dir():
        return folder / name
    alike = (path for path in sorted(folder.iterdir()) if path.name.lower() == name.lower())
    return next(alike, folder / name)
