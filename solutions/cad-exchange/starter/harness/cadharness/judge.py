"""The worker that says what a recipe describes and what a file holds. It never loads CadQuery."""

import os
import time
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from cadharness import bare, documents, shapes
from cadharness.inspection import Inspection
from cadharness.recipe import Definition, Recipe, Use
from cadharness.serve import serve
from cadharness.survey import Note, survey
from cadharness.tree import Colors, Report, colors_below


def describe(recipe: Recipe) -> dict[str, Any]:
    report, definitions = Report(), recipe["definitions"]
    parts = [_part(report, definition) for definition in definitions]

    def visit(use: Use, depth: int, outer: Colors) -> None:
        index = use["definition"]
        definition = definitions[index]
        names, color = (use["name"], definition["name"]), use["color"] or definition["color"]
        report.add_node(depth, names, use["matrix"], outer.get((), color), parts[index], index)
        colors = {tuple(each["path"]): each["color"] for each in definition.get("routes", [])}
        for step, child in enumerate(definition["uses"]):
            visit(child, depth + 1, colors_below(colors | outer, step))

    for root in recipe["roots"]:
        visit(root, 0, {})
    return report.json()


def read(path: str, foreign: bool = False) -> dict[str, Any]:
    return _inspect(path, foreign, os.stat(path).st_mtime_ns)[0]


def heal(path: str, part: int, foreign: bool = False) -> dict[str, Any]:
    """A report with just that part of the file, after OpenCascade's own trip through STEP."""
    report, shape = Report(), _inspect(path, foreign, os.stat(path).st_mtime_ns)[1][part]
    report.add_part(survey(documents.through_step(shape), []))
    return report.json()


@lru_cache(maxsize=4)
def _inspect(path: str, foreign: bool, _version: int) -> tuple[dict[str, Any], list[Any]]:
    is_step = not path.endswith((".xml", ".xbf"))
    document = documents.open_step(path, True, foreign) if is_step else documents.open_native(path)
    inspection = Inspection(document, is_step)
    return inspection.report(), inspection.part_shapes


def operations() -> dict[str, Callable[..., Any]]:
    documents.set_up()
    return {
        "describe": describe,
        "read": read,
        "heal": heal,
        "units_mm": documents.units_mm,
        "write_plain": bare.write_plain,
        "open": lambda path: bool(bare.open_bare(path)),
        "cpu_s": time.process_time,
    }


def _part(report: Report, definition: Definition) -> int | None:
    if definition["geometry"] is None:
        return None
    shape = shapes.build(definition["geometry"])
    notes = [
        Note(shapes.marked(shape, mark), mark["name"], mark["color"], mark["layers"])
        for mark in definition["marks"]
    ]
    return report.add_part(survey(shape, notes))


if __name__ == "__main__":
    serve(operations)
