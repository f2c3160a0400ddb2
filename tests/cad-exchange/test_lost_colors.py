"""A STEP file for import holds the colour of each instance of a group, as its recipe does."""

import random
import re
from pathlib import Path
from typing import Any

import pytest

from cadharness import documents, judge
from cadharness.compare import View, differences
from cadharness.recipe import Recipe
from cadharness.tree import parse
from cadverifier import author
from cadverifier.families import make_cases
from cadverifier.foreign import as_foreign
from cadverifier.generator import Features, Generator


def written(recipe: Recipe, folder: Path) -> Path:
    documents.set_up()
    author.write(as_foreign(recipe, "step"), str(folder / "model.step"))
    return folder / "model.step"


def srgb(linear: float) -> float:
    """IEC 61966-2-1, above its linear toe."""
    return float(1.055 * linear ** (1 / 2.4) - 0.055)


def test_a_face_inherits_the_colour_of_a_group_of_groups(cq: Any, tmp_path: Path) -> None:
    (case,) = (each for each in make_cases(836986530, 3) if each.name == "inheritance-2.step")
    color = (0.406732421, 0.727315683, 0.491317964, 1)
    assert case.imported["definitions"][4]["color"] == pytest.approx(color)
    path = written(case.imported, tmp_path)

    in_text = re.findall(r"COLOUR_RGB\('',([^)]*)\)", path.read_text())
    stored = [[float(value) for value in each.split(",")] for each in in_text]
    assert pytest.approx([srgb(value) for value in color[:3]], abs=1e-6) in stored

    group = cq.Assembly.load(path).children[2]
    assert group.color.toTuple() == pytest.approx(color, abs=1e-6)
    assert group.children[1].color is None and group.children[1].children[2].color is None


@pytest.mark.parametrize("alpha", [1.0, 0.3])
@pytest.mark.parametrize("name", ["twin1", "", "it's #1;"])
@pytest.mark.parametrize("levels", [2, 3])
def test_groups_whose_only_part_was_written_before_keep_their_colours(
    tmp_path: Path, levels: int, name: str, alpha: float
) -> None:
    generator = Generator(random.Random(1), Features())
    group = part = generator.part()
    for _ in range(levels):
        group = generator.group([generator.use(group)])
    uses = [generator.use(each) for each in (part, group, group, group)]
    for use, color in zip(uses[1:3], ([0.1, 0.2, 0.3, alpha], [0.9, 0, 1, alpha]), strict=True):
        use["name"], use["color"] = name, color
    recipe = generator.finish([generator.bare_root(generator.group(uses))])

    path = written(recipe, tmp_path)
    stored = parse(judge.read(str(path), foreign=True))
    view = View(in_file=True, own_colors=True)
    assert differences(parse(judge.describe(recipe)), stored, view) == []
    assert not re.search(r"PRESENTATION_REPRESENTATION\(\s*'',\s*\(\s*\)", path.read_text())
