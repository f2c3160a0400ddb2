"""OpenCascade's own documents: XML, and the binary XBF."""

import io
import re
import tempfile
from pathlib import Path

from OCP.BinXCAFDrivers import (
    BinXCAFDrivers_DocumentRetrievalDriver,
    BinXCAFDrivers_DocumentStorageDriver,
)
from OCP.Bnd import Bnd_Box
from OCP.BRepBndLib import BRepBndLib
from OCP.BRepTools import BRepTools
from OCP.PCDM import PCDM_ReaderStatus, PCDM_StoreStatus
from OCP.TDocStd import TDocStd_Application, TDocStd_Document, TDocStd_FormatVersion
from OCP.XCAFDoc import XCAFDoc_DocumentTool, XCAFDoc_LengthUnit
from OCP.XmlXCAFDrivers import (
    XmlXCAFDrivers_DocumentRetrievalDriver,
    XmlXCAFDrivers_DocumentStorageDriver,
)

from . import xml_text
from .damage import CAN_REHEARSE, damaged, rehearse
from .errors import ExchangeError
from .model import Instance, check_definitions, definitions_under
from .native_checks import check_xbf, check_xml, is_as_exported, with_checksums, with_trailer
from .occt import extended, new_document
from .scaling import in_other_unit
from .xcaf_read import DocumentReader, attribute_of
from .xcaf_write import DocumentWriter

_DRIVER_ERROR = re.compile(rb"Driver: error: ([ -~]+)")
_STORAGE_FORMATS = {"XML": "XmlXCAF", "XBF": "BinXCAF"}


def read_native(path: Path, file_format: str, unit_mm: float) -> list[Instance]:
    content = path.read_bytes()
    readable = xml_text.readable(content) if file_format == "XML" else content
    (check_xml if file_format == "XML" else check_xbf)(readable)

    def read(source: Path) -> list[Instance]:
        if CAN_REHEARSE and not is_as_exported(content):
            fault = "OpenCascade crashes or never ends on it"
            said = rehearse(
                lambda: _touch(_read(source, file_format, unit_mm)), [fault], len(content)
            )
            # The drivers print some errors, and then report success with a part of the document.
            if error := _DRIVER_ERROR.search(said):
                raise damaged([error[1].decode()])
        return _read(source, file_format, unit_mm)

    if readable != content:
        with tempfile.TemporaryDirectory() as folder:
            mended = Path(folder, "mended.xml")
            mended.write_bytes(readable)
            return read(mended)
    return read(path)


def _touch(roots: list[Instance]) -> None:
    """Evaluate the geometry, in which damage can lie hidden until it is used."""
    for part in definitions_under(roots):
        if part.shape is not None:
            BRepBndLib.Add_s(part.shape, Bnd_Box(), False)
            BRepTools.Write_s(part.shape, io.BytesIO())


def _read(path: Path, file_format: str, unit_mm: float) -> list[Instance]:
    document = TDocStd_Document(extended(_STORAGE_FORMATS[file_format]))
    # A driver reads whatever the format is called in the file; an application would not.
    if file_format == "XML":
        driver = XmlXCAFDrivers_DocumentRetrievalDriver()
    else:
        driver = BinXCAFDrivers_DocumentRetrievalDriver()
    driver.Read(extended(str(path)), document, TDocStd_Application())
    if driver.GetStatus() != PCDM_ReaderStatus.PCDM_RS_OK:
        raise ExchangeError(f"OpenCascade reports {driver.GetStatus().name}; export it again")
    if not XCAFDoc_DocumentTool.IsXCAFDocument_s(document):
        raise ExchangeError("this document holds no XCAF assembly; write it with Assembly.export")
    unit = attribute_of(document.Main().Root(), XCAFDoc_LengthUnit)
    stored_mm = unit.GetUnitValue() * 1000 if unit else 1.0
    if not stored_mm > 0:
        raise ExchangeError(f"its unit of length is {stored_mm} mm; export it again")
    roots = DocumentReader(document).roots()
    check_definitions(roots)
    return in_other_unit(roots, stored_mm / unit_mm)


def write_native(roots: list[Instance], path: Path, file_format: str, unit_mm: float) -> None:
    is_xml = file_format == "XML"
    document = new_document(_STORAGE_FORMATS[file_format], unit_mm)
    application = TDocStd_Application()
    document.Open(application)
    DocumentWriter(document, is_xml, xml_text.safe_name if is_xml else extended).write(roots)
    if is_xml:
        driver = XmlXCAFDrivers_DocumentStorageDriver(extended(""))
    else:
        driver = BinXCAFDrivers_DocumentStorageDriver()
        # An export in version 12, the default, takes half as long again.
        document.ChangeStorageFormatVersion(TDocStd_FormatVersion.TDocStd_FormatVersion_VERSION_11)
    driver.Write(document, extended(str(path)))
    if driver.IsError() or driver.GetStoreStatus() != PCDM_StoreStatus.PCDM_SS_OK:
        raise OSError(f"OpenCascade reports {driver.GetStoreStatus().name}; is the disk full?")
    # The drivers do not notice every failed write.
    content = path.read_bytes()
    (check_xml if is_xml else check_xbf)(content)
    if is_xml:
        path.write_bytes(with_checksums(xml_text.finished(content, unit_mm / 1000)))
    else:
        path.write_bytes(with_trailer(content))
