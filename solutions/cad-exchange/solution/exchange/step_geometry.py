"""The geometry of parts as STEP entities, which OpenCascade translates.

The bindings cannot ask for an entity's number. So an entity of interest is given a token for a
name, the token is found in the text, and there the real name takes its place.
"""

import io
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from OCP.IFSelect import IFSelect_ReturnStatus
from OCP.STEPConstruct import STEPConstruct
from OCP.STEPControl import STEPControl_StepModelType, STEPControl_Writer
from OCP.StepRepr import StepRepr_ShapeRepresentationRelationship
from OCP.StepShape import (
    StepShape_GeometricSet,
    StepShape_ShapeDefinitionRepresentation,
    StepShape_ShellBasedSurfaceModel,
)
from OCP.TCollection import TCollection_HAsciiString
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopExp import TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape

from . import part21
from .errors import ExchangeError, warn
from .locations import with_distinct_marks
from .model import PLAIN, Definition, Style
from .occt import has_faces, members
from .step_entities import entities_of, items_of

_MILLIMETRE = re.compile(r"\( LENGTH_UNIT\(\)[^;]*")
_PRODUCT_ENTITY = re.compile(
    r"\n#\d+ = (?:PRODUCT|APPLICATION_|SHAPE_DEFINITION_REPRESENTATION)[^;]*;"
)
_DONE = IFSelect_ReturnStatus.IFSelect_RetDone


@dataclass(frozen=True)
class Item:
    number: int
    has_faces: bool


@dataclass(frozen=True)
class Body:
    """The numbers of a part's entities. `items` are its solids, surface models and curve sets."""

    representation: int
    origin: int
    context: int
    items: list[Item]
    styles: dict[Item, Style]

    def renumbered(self, number_of: Callable[[int], int]) -> "Body":
        def moved(item: Item) -> Item:
            return Item(number_of(item.number), item.has_faces)

        return Body(
            number_of(self.representation),
            number_of(self.origin),
            number_of(self.context),
            [moved(item) for item in self.items],
            {moved(item): style for item, style in self.styles.items()},
        )


class GeometryWriter:
    def __init__(self, parts: list[Definition], scale: float) -> None:
        """`scale` is the number of the file's units in one of the shapes'."""
        self._writer = STEPControl_Writer()
        self._model = self._writer.Model(True)
        self._model.SetLocalLengthUnit(scale)
        self._model.SetWriteLengthUnit(1.0)
        self._finder = self._writer.WS().TransferWriter().FinderProcess()
        self._tokens: dict[Any, int] = {}
        self._names: dict[int, str] = {}
        self._styles = {part: self._translate(with_distinct_marks(part)) for part in parts}
        self.last_number = int(self._model.NbEntities())

    def write(self, length_unit: str) -> tuple[str, dict[Definition, Body]]:
        """The entities as text, in `length_unit`, and where each part is among them."""
        if not self._styles:
            return "", {}
        bodies = self._bodies()
        stream = io.BytesIO()
        if self._writer.WriteStream(stream) != _DONE:
            raise ExchangeError("OpenCascade could not write the geometry; check the shapes")
        whole = stream.getvalue().decode("ascii")
        data = whole[whole.index("\nDATA;") + len("\nDATA;") : whole.rindex("ENDSEC;")]
        data = _MILLIMETRE.sub(length_unit, _PRODUCT_ENTITY.sub("", data))
        numbers: dict[int, int] = {}

        def name_for(found: re.Match[str]) -> str:
            token, end = int(found[1]), data.rindex(" = ", 0, found.start())
            numbers[token] = int(data[data.rindex("#", 0, end) + 1 : end])
            return part21.string(self._names.get(token, ""))

        text = re.sub(r"'@(\d+)'", name_for, data).lstrip()
        return text, {part: body.renumbered(numbers.__getitem__) for part, body in bodies.items()}

    def _translate(self, part: Definition) -> dict[Item, Style]:
        # Forget the parts before, or parts that share a shape would share its styles too.
        self._finder.Clear()
        if (
            self._writer.Transfer(part.shape, STEPControl_StepModelType.STEPControl_AsIs, False)
            != _DONE
        ):
            raise ExchangeError(f"the shape of {part.name!r} has no form in STEP; repair it")
        styles: dict[Item, Style] = {}
        # Outer shapes first: a style handed down from one must yield to an inner shape's own.
        for mark in sorted(part.marks, key=lambda mark: mark.shape.ShapeType().value):
            entities = self._entities(mark.shape) or self._curve_in_wire(mark.shape, part.shape)
            if not entities:
                kind = mark.shape.ShapeType().name.removeprefix("TopAbs_").lower()
                warn(f"STEP has no entity for an annotated {kind} of {part.name!r}")
            for entity in entities:
                item = Item(self._token(entity), has_faces(mark.shape))
                styles[item] = _overlaid(styles.get(item, PLAIN), mark.style)
                if mark.name:
                    self._names[item.number] = mark.name
        return styles

    def _entities(self, shape: TopoDS_Shape) -> list[Any]:
        """What `shape` became or, as with a compound, what its members did."""
        if shape.ShapeType().name in ("TopAbs_COMPOUND", "TopAbs_COMPSOLID"):
            return [entity for member in members(shape) for entity in self._entities(member)]
        entity = STEPConstruct.FindEntity_s(self._finder, shape, TopLoc_Location())
        return [] if entity is None else [_unwrapped(entity, shape)]

    def _curve_in_wire(self, edge: TopoDS_Shape, shape: TopoDS_Shape) -> list[Any]:
        """A free wire is written as a set with a curve for each of its edges, in order."""
        wires = TopExp_Explorer(shape, TopAbs_ShapeEnum.TopAbs_WIRE, TopAbs_ShapeEnum.TopAbs_FACE)
        while wires.More():
            edges = list(members(wires.Current()))
            places = [index for index, each in enumerate(edges, start=1) if each.IsSame(edge)]
            for curves in self._entities(wires.Current()) if places else ():
                if isinstance(curves, StepShape_GeometricSet) and curves.NbElements() == len(edges):
                    return [curves.ElementsValue(places[0]).Curve()]
            wires.Next()
        return []

    def _bodies(self) -> dict[Definition, Body]:
        # A part of mixed dimensions has a representation for each, linked to an empty one.
        linked = defaultdict(list)
        for link in entities_of(self._model, StepRepr_ShapeRepresentationRelationship):
            linked[link.Rep1()].append(link.Rep2())
            linked[link.Rep2()].append(link.Rep1())
        definitions = entities_of(self._model, StepShape_ShapeDefinitionRepresentation)
        bodies = {}
        for (part, styles), definition in zip(self._styles.items(), definitions, strict=True):
            main = definition.UsedRepresentation()
            items = [
                Item(self._token(item), "Geometric" not in item.DynamicType().Name())
                for representation in (main, *linked[main])
                for item in items_of(representation)
                if "Placement" not in item.DynamicType().Name()
            ]
            if not items:
                raise ExchangeError(f"the shape of {part.name!r} has no form in STEP; repair it")
            context = main.ContextOfItems()
            frame = self._token(context, context.SetContextIdentifier)
            origin = self._token(main.ItemsValue(1))
            bodies[part] = Body(self._token(main), origin, frame, items, styles)
        return bodies

    def _token(self, entity: Any, rename: Callable[[Any], None] | None = None) -> int:
        token = self._tokens.setdefault(entity, len(self._tokens))
        (rename or entity.SetName)(TCollection_HAsciiString(f"@{token}"))
        return token


def _unwrapped(entity: Any, shape: TopoDS_Shape) -> Any:
    """A free face is written as a surface model of one face, and a free edge as a set of one."""
    kind = shape.ShapeType().name
    if kind == "TopAbs_FACE" and isinstance(entity, StepShape_ShellBasedSurfaceModel):
        return entity.SbsmBoundaryValue(1).OpenShell().CfsFacesValue(1)
    if kind == "TopAbs_EDGE" and isinstance(entity, StepShape_GeometricSet):
        return entity.ElementsValue(1).Curve() if entity.NbElements() == 1 else entity
    return entity


def _overlaid(under: Style, over: Style) -> Style:
    return replace(
        over,
        color=over.color or under.color,
        curve_color=over.curve_color or under.curve_color,
        layers=tuple(dict.fromkeys(under.layers + over.layers)),
        hidden=over.hidden or under.hidden,
    )
