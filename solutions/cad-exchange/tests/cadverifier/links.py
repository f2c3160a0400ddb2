"""An assembly in several STEP files, each in a unit of its own."""

import random

from cadharness.compare import IN_CADQUERY, Mismatch, differences
from cadharness.recipe import UNITS_MM, Recipe
from cadverifier.bad_files import hollow_recipe, linking_to
from cadverifier.exchanges import Exchanges
from cadverifier.generator import Features, Generator
from cadverifier.isolated import IsolatedWorker


def check_linked_files(seed: int, exchanges: Exchanges, probe: IsolatedWorker) -> list[Mismatch]:
    draw = random.Random(f"{seed} links")
    features = Features(part_colors=1.0, route_colors=0.7, units=tuple(UNITS_MM))
    whole = Generator(draw, features).recipe()
    files = {"inner.step": exchanges.write(whole, "step")}
    for name, linked in (("middle.step", "inner.step"), ("top.step", "middle.step")):
        outer: Recipe = {**hollow_recipe(draw), "unit": draw.choice(features.units)}
        (hollow, top), (root,) = outer["definitions"], whole["roots"]
        hollow["name"] = root["name"]
        files[name] = linking_to(linked, exchanges.write(outer, "step"))
        for use in top["uses"]:
            use["definition"] = root["definition"]
        outer["roots"][0]["definition"] = len(whole["definitions"])
        whole = {**outer, "definitions": [*whole["definitions"], top]}
    probe.call("load", path=str(probe.give(files) / "top.step"))
    return differences(
        exchanges.judge.tree("describe", recipe=whole), probe.tree("look"), IN_CADQUERY
    )
