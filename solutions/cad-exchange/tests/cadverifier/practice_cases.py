"""Usage: python -m cadverifier.practice_cases FOLDER

Writes the starter's cases/ again, from a seed that grading never draws.
"""

import json
import random
import sys
from pathlib import Path

from cadharness import documents
from cadharness.recipe import Recipe
from cadverifier import author
from cadverifier.families import FAMILIES
from cadverifier.foreign import as_foreign
from cadverifier.generator import Generator

_RECIPES = (
    *("sharing", "root-placement", "names", "unicode", "inheritance", "own-shape", "geometry"),
    *("occurrence-colours", "edge-colours", "sub-shapes"),
)
_FILES = ("units.step", "several-roots.step", "face-colours.xml", "mirror-and-scale.xbf")


def _recipe(family: str) -> Recipe:
    return Generator(random.Random(f"practice {family}"), FAMILIES[family]).recipe()


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    documents.set_up()
    for name in _RECIPES:
        (folder / f"{name}.json").write_text(json.dumps(_recipe(name)) + "\n")
    for name in _FILES:
        family, file_format = name.split(".")
        author.write(as_foreign(_recipe(family), file_format), str(folder / name))
    # OpenCascade misreads these, so each has its truth beside it.
    (folder / "truth").mkdir(exist_ok=True)
    recipe = as_foreign(_recipe("occurrence-colours"), "step")
    for name, by_style_context in (("higher-usage.step", False), ("style-context.step", True)):
        author.write(recipe, str(folder / name), by_style_context)
        (folder / f"truth/{name}.json").write_text(json.dumps(recipe) + "\n")
