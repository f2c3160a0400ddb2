"""Read a STEP file, and those that it links to."""

from __future__ import annotations

import io
from dataclasses import replace
from pathlib import Path

from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.STEPCAFControl import STEPCAFControl_Reader

from . import part21, step_damage, step_links, step_prepare
from .damage import rehearse
from .errors import ExchangeError, warn
from .model import PLAIN, Definition, Instance, check_depth
from .occt import new_document, step_settings
from .step_entities import ORIGINATING_SYSTEM
from .step_names import Products, keep_instance_names
from .step_recover import recover_group_colors, recover_subshape_names
from .step_routes import RouteColors
from .xcaf_read import DocumentReader

# step_recover reads the names of sub-shapes, in a fraction of the time.
_SETTINGS = {"read.stepcaf.subshapes.name": 0, "read.step.product.mode": 1}


def read_step(path: Path, unit_mm: float, encoding: str | None) -> list[Instance]:
    with step_settings(_SETTINGS):
        return _LinkedFiles(unit_mm, encoding).read(path)


class _LinkedFiles:
    def __init__(self, unit_mm: float, encoding: str | None) -> None:
        self._unit_mm, self._encoding = unit_mm, encoding
        self._roots: dict[Path, list[Instance]] = {}
        self._open: list[Path] = []

    def read(self, path: Path) -> list[Instance]:
        key = path.resolve()
        if key in self._open:
            raise ExchangeError("the external references are cyclic; remove one of them")
        if key not in self._roots:
            check_depth(len(self._open))
            self._open.append(key)
            roots, links = _read_one(path, self._unit_mm, self._encoding)
            for definition, name in links.items():
                linked = step_links.resolve(name, path.parent)
                try:
                    _splice(definition, self.read(linked))
                except ExchangeError as error:
                    raise ExchangeError(f"in {linked.name}: {error}") from None
            self._roots[self._open.pop()] = roots
        return self._roots[key]


def _read_one(
    path: Path, unit_mm: float, encoding: str | None
) -> tuple[list[Instance], dict[Definition, str]]:
    """The file's roots, and the definitions whose content is in other files."""
    content = part21.exchange_structure(path.read_bytes(), encoding)
    if not part21.is_utf8(content):
        warn(f"{path} is not in UTF-8, so names are read as Latin-1; pass encoding= if it is not")
        content = part21.as_utf8(content)
    reader, faults = _parse(content)
    if faults and (respelt := part21.without_doubled_apostrophes(content)) != content:
        reader, faults = _parse(respelt)
    if reader is None:
        raise ExchangeError(f"{faults[0]}; copy or export the file again")
    session, model = reader.Reader().WS(), reader.Reader().StepModel()
    malformed = step_damage.malformed_geometry(reader.Reader(), content)
    step_prepare.check_structure(model)
    is_ours = f"'{ORIGINATING_SYSTEM}'".encode() in content[: content.find(b"ENDSEC")]
    if is_ours:
        step_prepare.drop_repeated_styles(model)
    links = step_links.take_links(session, model)
    keep_instance_names(model)
    products, route_colors = Products(model), RouteColors(model, content)
    step_prepare.hide_placements_from_graph(session, model)

    document = new_document("BinXCAF", unit_mm)
    if faults or malformed:
        rehearse(lambda: reader.Transfer(document), faults + malformed, len(content))
    if not reader.Transfer(document):
        raise ExchangeError("the file holds no product with a shape; export it with geometry")
    document_reader = DocumentReader(document)
    roots = document_reader.roots()
    definitions = list(document_reader.definitions.values())
    products.restore(definitions)
    route_colors.restore(definitions)
    for root in roots:
        root.name = root.definition.name
    parts = [definition for definition in definitions if definition.shape is not None]
    step_damage.report(reader.Reader(), faults, malformed, bool(parts or links), path)
    recover_group_colors(model, products)
    recover_subshape_names(reader.Reader(), parts, content, keeps_placeholders=is_ours)
    # A product with content of its own links to a drawing or the like.
    hollow = {
        definition: name
        for product, name in links
        for definition in products.definitions_of(product)
        if definition.shape is None and not definition.children
    }
    return roots, hollow


def _parse(content: bytes) -> tuple[STEPCAFControl_Reader | None, list[str]]:
    reader = STEPCAFControl_Reader()
    # An Assembly has no place for these.
    for switch in (reader.SetGDTMode, reader.SetMatMode, reader.SetPropsMode, reader.SetViewMode):
        switch(False)
    if reader.ReadStream("", io.BytesIO(content)) != IFSelect_ReturnStatus.IFSelect_RetDone:
        return None, ["the STEP syntax is broken"]
    return reader, step_damage.parse_faults(reader.Reader())


def _splice(definition: Definition, roots: list[Instance]) -> None:
    """Give `definition` the content of a linked file. Its own name and colour prevail."""
    if len(roots) != 1 or not roots[0].location.IsIdentity() or roots[0].style != PLAIN:
        definition.children = roots
        return
    linked = roots[0].definition
    definition.shape, definition.marks = linked.shape, linked.marks
    definition.children, definition.role = linked.children, linked.role
    definition.route_colors = linked.route_colors
    definition.style = replace(linked.style, color=definition.style.color or linked.style.color)
