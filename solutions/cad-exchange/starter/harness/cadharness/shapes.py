"""The shapes that recipes name, from OpenCascade alone."""

from collections.abc import Callable

from OCP.BRep import BRep_Builder
from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut
from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakePolygon,
    BRepBuilderAPI_NurbsConvert,
)
from OCP.BRepPrimAPI import (
    BRepPrimAPI_MakeBox,
    BRepPrimAPI_MakeCone,
    BRepPrimAPI_MakeCylinder,
    BRepPrimAPI_MakePrism,
    BRepPrimAPI_MakeSphere,
    BRepPrimAPI_MakeTorus,
)
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt, gp_Trsf, gp_Vec
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopExp import TopExp
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Compound, TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape

from cadharness.recipe import IDENTITY, Geometry, Mark

_CELLS = [(row, column) for row in (1, 2, 3) for column in (1, 2, 3, 4)]


def build(geometry: Geometry) -> TopoDS_Shape:
    return BUILDERS[geometry["kind"]](*geometry["size"])


def subshapes(shape: TopoDS_Shape, kind: str) -> list[TopoDS_Shape]:
    found = index_of(shape, kind)
    return [found.FindKey(index + 1) for index in range(found.Extent())]


def index_of(shape: TopoDS_Shape, kind: str) -> TopTools_IndexedMapOfShape:
    found = TopTools_IndexedMapOfShape()
    TopExp.MapShapes_s(shape, getattr(TopAbs_ShapeEnum, f"TopAbs_{kind.upper()}"), found)
    return found


def marked(shape: TopoDS_Shape, mark: Mark) -> TopoDS_Shape:
    candidates = subshapes(shape, mark["kind"])
    return candidates[mark["index"] % len(candidates)]


def location_of(matrix: list[float]) -> TopLoc_Location:
    if matrix == IDENTITY:
        return TopLoc_Location()
    motion = gp_Trsf()
    motion.SetValues(*matrix)
    if abs(motion.ScaleFactor() - 1) < 1e-12:
        motion.SetScaleFactor(1.0)
    return TopLoc_Location(motion)


def matrix_of(location: TopLoc_Location) -> list[float]:
    value = location.Transformation().Value
    return [value(row, column) for row, column in _CELLS]


def compound(*shapes: TopoDS_Shape) -> TopoDS_Shape:
    whole, builder = TopoDS_Compound(), BRep_Builder()
    builder.MakeCompound(whole)
    for shape in shapes:
        builder.Add(whole, shape)
    return whole


def _box(x: float, y: float, z: float) -> TopoDS_Shape:
    return BRepPrimAPI_MakeBox(x, y, z).Solid()


def _cylinder_at(x: float, y: float, z: float, radius: float, height: float) -> TopoDS_Shape:
    axes = gp_Ax2(gp_Pnt(x, y, z), gp_Dir(0, 0, 1))
    return BRepPrimAPI_MakeCylinder(axes, radius, height).Solid()


def _drilled(x: float, y: float, z: float) -> TopoDS_Shape:
    drill = _cylinder_at(x / 3, y / 2, -1, min(x, y) / 4, z + 2)
    return subshapes(BRepAlgoAPI_Cut(_box(x, y, z), drill).Shape(), "solid")[0]


def _hollow(x: float, y: float, z: float) -> TopoDS_Shape:
    cavity = BRepPrimAPI_MakeBox(gp_Pnt(x / 5, y / 5, z / 5), x / 2, y / 2, z / 2).Solid()
    return subshapes(BRepAlgoAPI_Cut(_box(x, y, z), cavity).Shape(), "solid")[0]


def _triangle(x: float, y: float, z: float) -> TopoDS_Shape:
    corners = gp_Pnt(x, 0, 0), gp_Pnt(0, y, 0), gp_Pnt(0, 0, z)
    return BRepBuilderAPI_MakePolygon(*corners, True).Wire()


def _sheet(x: float, y: float, z: float) -> TopoDS_Shape:
    return BRepBuilderAPI_MakeFace(_triangle(x, y, z)).Face()


def _located(x: float, y: float, z: float) -> TopoDS_Shape:
    return _box(x, y, z).Moved(location_of([0, -1, 0, z, 1, 0, 0, x, 0, 0, 1, y]))


BUILDERS: dict[str, Callable[[float, float, float], TopoDS_Shape]] = {
    "box": _box,
    "cylinder": lambda x, y, z: _cylinder_at(x, 0, 0, y, z),
    "cone": lambda x, y, z: BRepPrimAPI_MakeCone(x + y, y, z).Solid(),
    "sphere": lambda x, y, z: BRepPrimAPI_MakeSphere(gp_Pnt(x, y, 0), z).Solid(),
    "torus": lambda x, y, z: BRepPrimAPI_MakeTorus(x + y + z, y).Solid(),
    "drilled": _drilled,
    "hollow": _hollow,
    "spline": lambda x, y, z: BRepBuilderAPI_NurbsConvert(_box(x, y, z)).Shape(),
    "located": _located,
    "two-solids": lambda x, y, z: compound(_box(x, y, z), _cylinder_at(x + 2 * y, 0, 0, y, z)),
    # Its two ends are one face at two locations.
    "prism": lambda x, y, z: BRepPrimAPI_MakePrism(_sheet(x, y, z), gp_Vec(y, z, x)).Shape(),
    "sheet": _sheet,
    "wire": _triangle,
}
