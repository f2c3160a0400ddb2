"""What CadQuery 2.5.2 does with an assembly, to hold a submission's answers against its own."""

import hashlib
import random
from pathlib import Path
from typing import Any

from cadharness.inspection import Inspection
from cadharness.shapes import matrix_of


def observe(cq: Any, seed: str, folder: str) -> dict[str, Any]:
    """Numbers and names, by the method that gave them."""
    from cadquery.occ_impl.assembly import toCAF, toFusedCAF, toJSON, toVTK

    draw = random.Random(seed)
    assembly = _draw_assembly(cq, draw)
    whole = assembly.toCompound()
    seen = {
        "objects": list(assembly.objects),
        "traverse": [name for name, _ in assembly.traverse()],
        "iteration": [
            [name, matrix_of(loc.wrapped), color and color.toTuple(), shape.Volume()]
            for shape, name, loc, color in assembly
        ],
        "toCompound": [whole.Volume(), whole.Center().toTuple()],
        "metadata": [child.metadata for child in assembly.children],
        "Color": cq.Color(draw.choice(["red", "gold", "steelblue", "orchid"])).toTuple(),
        "toJSON": [[each["color"], each["position"]] for each in toJSON(assembly)],
        "toVTK": toVTK(assembly).GetActors().GetNumberOfItems(),
        "toCAF": _colors(Inspection(toCAF(assembly, True)[1], False).report()),
        "toFusedCAF": _colors(Inspection(toFusedCAF(assembly)[1], False).report()),
    }
    for method in ("save", "export"):
        for extension in ("stl", "glb", "vrml"):
            path = Path(folder, f"{method}.{extension}")
            getattr(assembly, method)(str(path))
            seen[f"{method} to {extension}"] = _digest(path)
    assembly.constrain("base", "Fixed")
    assembly.constrain("base@faces@>Z", "cover@faces@<Z", "Plane")
    assembly.constrain("base@faces@>X", "cover@faces@<X", "Axis")
    assembly.solve()
    seen["solve"] = matrix_of(assembly.objects["cover"].loc.wrapped)
    return seen


def _draw_assembly(cq: Any, draw: random.Random) -> Any:
    def box() -> Any:
        return cq.Workplane().box(*(draw.uniform(2, 9) for _ in "xyz"))

    def options() -> dict[str, Any]:
        position = tuple(draw.uniform(-40, 40) for _ in "xyz")
        turned = cq.Location(position, (0, 0, 1), draw.uniform(9, 40))
        color = cq.Color(*(draw.random() for _ in "rgba")) if draw.random() < 0.7 else None
        return {"loc": turned, "color": color}

    inner = cq.Assembly(box(), name="inner").add(
        box(), name=f"pin{draw.randrange(99)}", **options()
    )
    top = cq.Assembly(name="top", color=cq.Color(*(draw.random() for _ in "rgb")))
    for name in ("base", "cover"):
        top.add(box(), name=name, metadata={"count": draw.randrange(99)}, **options())
    for number in range(draw.randint(1, 3)):
        top.add(inner, name=f"unit{number}", **options())
    return top


def _colors(report: dict[str, Any]) -> list[Any]:
    faces = [[face["size"], face["color"]] for part in report["parts"] for face in part]
    return [[node[4] for node in report["nodes"]], sorted(faces, key=lambda face: face[0])]


def _digest(path: Path) -> object:
    """Only STL is the same byte for byte; the others hold names that are drawn afresh."""
    content = path.read_bytes()
    return hashlib.sha256(content).hexdigest() if path.suffix == ".stl" else content[:4].hex()
