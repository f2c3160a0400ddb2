"""The cases of a seed."""

import random
from dataclasses import dataclass

from cadharness.recipe import FORMATS, Recipe
from cadverifier.generator import Features, Generator

_AWKWARD_NAMES = (
    *(
        "",
        "",
        "twin",
        "twin",
        "twin",
        "a/b",
        "/",
        "body_part",
        "_part",
        "007",
        "436333033816",
        "1.50",
    ),
    *("it's", "3/4'', long", "C:\\parts\\nut", '<a href="x">&amp;', "#12=X();", " padded "),
    *("very " * 40 + "long", "=>[0:1:1:2]", "Open CASCADE STEP translator 7.7 1"),
)
_UNICODE_NAMES = (
    *("Gehäuse", "écrou Ø8", "болт", "ねじ", "零件", "부품", "ברגים", "e\u0301", "Ω±0.1µm"),
    *("\U0001f529", "\U00020bb7 nut", "a\u00a0b", "line\nbreak", "tab\tstop"),
)
_EVERY_KIND = (
    *("cone", "sphere", "torus", "drilled", "hollow", "spline"),
    *("located", "two-solids", "sheet", "wire"),
)
_SEVERAL_SOLIDS = ("box", "cylinder", "two-solids")

# The most telling come first.
FAMILIES = {
    "sharing": Features(levels=3, most_uses=4, part_colors=0.5, instance_colors=0.3),
    "occurrence-colours": Features(
        levels=3, route_colors=0.7, part_colors=0.4, group_colors=0.2, instance_colors=0.2
    ),
    "edits": Features(levels=3, route_colors=0.3, part_colors=0.5, instance_colors=0.2),
    "colours": Features(parts=3, kinds=_SEVERAL_SOLIDS, part_colors=0.7, instance_colors=0.4),
    "root-placement": Features(placed_root=True, part_colors=0.3, group_colors=0.3),
    "units": Features(units=("INCH", "M", "CM", "FT", "UM"), face_colors=True),
    "placements": Features(levels=3, parts=1, reach_mm=10_000),
    "deep-tree": Features(levels=6, parts=1, most_uses=1),
    "names": Features(names=_AWKWARD_NAMES, most_uses=6),
    "unicode": Features(names=_UNICODE_NAMES, labelled_subshapes=True),
    "inheritance": Features(levels=3, part_colors=0.2, group_colors=0.6, instance_colors=0.2),
    "face-colours": Features(
        kinds=(*_SEVERAL_SOLIDS, "prism"), face_colors=True, part_colors=0.5, instance_colors=0.3
    ),
    "sub-shapes": Features(
        kinds=(*_SEVERAL_SOLIDS, "drilled", "prism", "cone", "torus", "spline", "located"),
        labelled_subshapes=True,
    ),
    "edge-colours": Features(edge_colors=True, face_colors=True, pure_colors=True, part_colors=0.5),
    "own-shape": Features(
        own_shapes=0.9, group_colors=0.4, face_colors=True, names=("a", "a_part", "b_part")
    ),
    "all-at-once": Features(
        levels=3,
        kinds=(*_SEVERAL_SOLIDS, "drilled"),
        names=_AWKWARD_NAMES + _UNICODE_NAMES,
        part_colors=0.4,
        group_colors=0.3,
        instance_colors=0.2,
        route_colors=0.5,
        pure_colors=True,
        face_colors=True,
        own_shapes=0.4,
        placed_root=True,
        units=("MM", "INCH", "M"),
    ),
    "empty-nodes": Features(parts=1, empty_nodes=2, group_colors=0.3),
    "geometry": Features(levels=1, parts=4, kinds=_EVERY_KIND, part_colors=0.3),
    "wires": Features(levels=1, parts=3, kinds=("wire",), part_colors=1.0, instance_colors=0.3),
    "lone-part": Features(levels=0, parts=1, part_colors=0.7, face_colors=True),
    "mirror-and-scale": Features(distorted=True),
    "several-roots": Features(roots=2, part_colors=0.5),
}


@dataclass(frozen=True)
class Case:
    """The submission exports one assembly and imports another, so neither tells of the other."""

    family: str
    name: str
    format: str
    exported: Recipe | None
    imported: Recipe

    @property
    def draw_number(self) -> int:
        return int(self.name.partition(".")[0].rpartition("-")[2])

    @property
    def must_warn(self) -> bool:
        return self.format == "step" and FAMILIES[self.family].distorted


def make_cases(seed: int, draws: int) -> list[Case]:
    """`draws` of each family in each format."""
    cases = []
    for family, features in FAMILIES.items():
        for number in range(1, draws + 1):
            for file_format in FORMATS:
                name = f"{family}-{number}.{file_format}"
                draw = random.Random(f"{seed} {name}")
                exported, imported = (Generator(draw, features).recipe() for _ in range(2))
                # An Assembly has one root, so several come only from a file.
                exportable = exported if features.roots == 1 else None
                cases.append(Case(family, name, file_format, exportable, imported))
    return cases
