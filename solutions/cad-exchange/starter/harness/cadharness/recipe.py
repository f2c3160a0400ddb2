"""A case's description, as JSON. Lengths are in millimetres, and colours are linear RGBA."""

from typing import NotRequired, TypedDict

FORMATS = ("step", "xml", "xbf")
UNITS_MM = {"MM": 1.0, "CM": 10.0, "M": 1000.0, "INCH": 25.4, "FT": 304.8, "UM": 0.001}
IDENTITY = [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0]


class Mark(TypedDict):
    """Annotates the sub-shape of that `kind` at `index`, which wraps around."""

    kind: str
    index: int
    name: str | None
    color: list[float] | None
    layers: list[str]


class Geometry(TypedDict):
    """`kind` is a key of shapes.BUILDERS."""

    kind: str
    size: list[float]


class Use(TypedDict):
    """An instance of the definition at that index. `matrix` has three rows of four."""

    definition: int
    name: str
    matrix: list[float]
    color: list[float] | None


class Route(TypedDict):
    """Colours one occurrence, two or more levels below a group. `path` has the index of a use at
    each level. The colour that an outer group gives prevails."""

    path: list[int]
    color: list[float]


class Definition(TypedDict):
    name: str
    color: list[float] | None
    geometry: Geometry | None
    marks: list[Mark]
    uses: list[Use]
    routes: NotRequired[list[Route]]


class Recipe(TypedDict):
    """A definition uses only those before it. `unit` is that of the file."""

    definitions: list[Definition]
    roots: list[Use]
    unit: str
