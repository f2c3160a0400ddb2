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

_RECIPES = ("sharing", "root-placement", "names", "unicode", "inheritance", "own-shape", "geometry")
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
