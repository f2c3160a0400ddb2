"""An assembly in two STEP files."""

import random

from cadharness.compare import Mismatch, differences
from cadharness.recipe import Recipe
from cadverifier.bad_files import hollow_recipe, linking_to
from cadverifier.exchanges import IN_CADQUERY, Exchanges
from cadverifier.generator import Features, Generator
from cadverifier.isolated import IsolatedWorker


def check_linked_files(seed: int, exchanges: Exchanges, probe: IsolatedWorker) -> list[Mismatch]:
    draw = random.Random(f"{seed} links")
    inner, outer = Generator(draw, Features(part_colors=1.0)).recipe(), hollow_recipe(draw)
    hollow, top = outer["definitions"]
    (linked,) = inner["roots"]
    hollow["name"] = linked["name"]
    files = {
        "top.step": linking_to("inner.step", exchanges.write(outer, "step")),
        "inner.step": exchanges.write(inner, "step"),
    }
    for use in top["uses"]:
        use["definition"] = linked["definition"]
    outer["roots"][0]["definition"] = len(inner["definitions"])
    whole: Recipe = {**outer, "definitions": [*inner["definitions"], top]}
    probe.call("load", path=str(probe.give(files) / "top.step"))
    return differences(
        exchanges.judge.tree("describe", recipe=whole), probe.tree("look"), IN_CADQUERY
    )
