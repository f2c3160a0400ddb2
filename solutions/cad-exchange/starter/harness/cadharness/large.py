"""Large assemblies of a few parts."""

import math
import random
import re

from cadharness.recipe import IDENTITY, Definition, Recipe, Use

PARTS = 8

_USAGE = re.compile(
    r"WITH_TRANSFORMATION\(#(?P<motion>\d+)\).*?OCCURRENCE\([^#]*(?P<products>#\d+,\s*#\d+)",
    re.DOTALL,
)
_RELATION = re.compile(r"\( REPRESENTATION_RELATIONSHIP\('','',(#\d+),\s*(#\d+)\)")


def random_matrix(draw: random.Random, scale: float, reach_mm: float) -> list[float]:
    """A rotation from a uniformly drawn unit quaternion, and a translation."""
    quaternion = [draw.gauss(0, 1) for _ in range(4)]
    w, x, y, z = (value / math.hypot(*quaternion) for value in quaternion)
    rotation = [
        (1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        (2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        (2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    ]
    matrix = []
    for row in rotation:
        matrix += [scale * value for value in row]
        matrix.append(draw.uniform(-1, 1) * reach_mm)
    return matrix


def large_recipe(seed: object, instances: int, group_size: int) -> Recipe:
    """In groups that all differ, or in one level if one group takes all. Each group starts with
    one instance of each part."""
    draw = random.Random(f"{seed} large")
    definitions: list[Definition] = []

    def define(uses: list[int]) -> int:
        placed: list[Use] = [
            {
                "definition": used,
                "name": f"item{len(definitions)}x{index}x{draw.randrange(1000)}",
                "matrix": random_matrix(draw, 1, 100),
                "color": None,
            }
            for index, used in enumerate(uses)
        ]
        size, color = [draw.uniform(2, 20) for _ in "xyz"], [*(draw.random() for _ in "rgb"), 1]
        definitions.append(
            {
                "name": f"product{len(definitions)}",
                "color": None if uses else color,
                "geometry": None if uses else {"kind": "box", "size": size},
                "marks": [],
                "uses": placed,
            }
        )
        return len(definitions) - 1

    parts = [define([]) for _ in range(PARTS)]
    groups = [
        define(parts + draw.choices(parts, k=group_size - PARTS))
        for _ in range(instances // group_size)
    ]
    root = groups[0] if len(groups) == 1 else define(groups)
    name = definitions[root]["name"]
    roots: list[Use] = [{"definition": root, "name": name, "matrix": IDENTITY, "color": None}]
    return {"definitions": definitions, "roots": roots, "unit": "MM"}


def first_instances(flat: Recipe) -> Recipe:
    *parts, top = flat["definitions"]
    return {**flat, "definitions": [*parts, {**top, "uses": top["uses"][:PARTS]}]}


def with_all_instances(step: str, flat: Recipe) -> str:
    """Extends OpenCascade's file of `first_instances`, whose writer would take minutes for all."""
    usages, relations = list(_USAGE.finditer(step)), _RELATION.findall(step)
    origins = [re.findall(rf"#{usage['motion']} = \w+\('','',(#\d+)", step)[0] for usage in usages]
    number = max(map(int, re.findall(r"#(\d+)", step)))
    records, placements = list[str](), list[str]()

    def add(entity: str) -> str:
        records.append(f"#{number + len(records) + 1} = {entity};\n")
        return f"#{number + len(records)}"

    for use in flat["definitions"][-1]["uses"][PARTS:]:
        part, matrix = use["definition"], use["matrix"]
        x, z, at = (",".join(f"{value:.12f}" for value in matrix[i::4]) for i in (0, 2, 3))
        axes = [add(f"CARTESIAN_POINT('',({at}))"), *(add(f"DIRECTION('',({v}))") for v in (z, x))]
        placements.append(add(f"AXIS2_PLACEMENT_3D('',{','.join(axes)})"))
        motion = add(f"ITEM_DEFINED_TRANSFORMATION('','',{origins[part]},{placements[-1]})")
        relation = add(
            f"( REPRESENTATION_RELATIONSHIP('','',{','.join(relations[part])}) "
            f"REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION({motion}) "
            "SHAPE_REPRESENTATION_RELATIONSHIP() )"
        )
        names = f"'{len(placements) + PARTS}','{use['name']}',''"
        usage = add(f"NEXT_ASSEMBLY_USAGE_OCCURRENCE({names},{usages[part]['products']},$)")
        shape = add(f"PRODUCT_DEFINITION_SHAPE('Placement','Placement of an item',{usage})")
        add(f"CONTEXT_DEPENDENT_SHAPE_REPRESENTATION({relation},{shape})")
    listed = "".join(f",\n{placement}" for placement in placements)
    items = rf"\n{relations[0][1]} = SHAPE_REPRESENTATION\('',\([^)]*"
    head, end, tail = re.sub(items, lambda found: found[0] + listed, step).rpartition("ENDSEC;")
    return "".join([head, *records, end, tail])
