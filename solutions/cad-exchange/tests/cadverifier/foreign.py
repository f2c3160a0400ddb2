"""Restate a recipe as another program would store it, with none of a submission's conventions."""

import copy

from cadharness.recipe import IDENTITY, Definition, Recipe, Use


def as_foreign(original: Recipe, file_format: str) -> Recipe:
    recipe = copy.deepcopy(original)
    definitions = recipe["definitions"]
    with_both = [each for each in definitions if each["geometry"] and each["uses"]]
    for definition in definitions:
        for route in definition.get("routes", []):
            _make_room_for_own_shapes(route["path"], definition, definitions)
    for group in with_both:
        body: Definition = {**group, "name": f"{group['name']}_part", "color": None, "uses": []}
        body["routes"] = []
        definitions.append(body)
        use: Use = {
            "definition": len(definitions) - 1,
            "name": body["name"],
            "matrix": IDENTITY,
            "color": None,
        }
        group.update({"geometry": None, "marks": [], "uses": [use, *group["uses"]]})
    if file_format == "step":
        _fit_step(recipe)
    if file_format == "xml":  # OpenCascade's parser drops leading spaces, and overflows.
        for named in (*definitions, *recipe["roots"], *_uses(recipe)):
            named["name"] = named["name"].lstrip()[: 9 if named["name"].isdigit() else None]
    return recipe


def _make_room_for_own_shapes(
    path: list[int], group: Definition, definitions: list[Definition]
) -> None:
    for level, step in enumerate(path):
        path[level] += group["geometry"] is not None
        group = definitions[group["uses"][step]["definition"]]


def _fit_step(recipe: Recipe) -> None:
    """Leave out what OpenCascade's writer would lose."""
    definitions = recipe["definitions"]
    for root in recipe["roots"]:
        root["matrix"], root["name"] = IDENTITY, definitions[root["definition"]]["name"]
    for use in _uses(recipe):
        definition = definitions[use["definition"]]
        use["color"] = use["color"] or (None if _holds_color(definition) else definition["color"])
        if not _has_simple_leaves(definition, definitions):
            use["color"] = None
        if not _is_rigid(use["matrix"]):
            use["matrix"] = IDENTITY
    for definition in definitions:
        if definition["geometry"] and definition["geometry"]["kind"] == "prism":
            definition["geometry"]["kind"] = "box"  # It takes a prism's ends for one face.
        if _has_two_solids(definition) and definition["color"]:
            definition["marks"][:0] = [
                {
                    "kind": "solid",
                    "index": i,
                    "name": None,
                    "color": definition["color"],
                    "layers": [],
                }
                for i in (0, 1)
            ]
        if not _holds_color(definition):
            definition["color"] = None


def _holds_color(definition: Definition) -> bool:
    return definition["geometry"] is not None and not _has_two_solids(definition)


def _has_simple_leaves(definition: Definition, definitions: list[Definition]) -> bool:
    """The writer hangs an instance's colour on a solid below it, and must find just one."""
    below = [definitions[use["definition"]] for use in definition["uses"]]
    if not below:
        return _holds_color(definition)
    return all(_has_simple_leaves(each, definitions) for each in below)


def _has_two_solids(definition: Definition) -> bool:
    return definition["geometry"] is not None and definition["geometry"]["kind"] == "two-solids"


def _uses(recipe: Recipe) -> list[Use]:
    return [use for definition in recipe["definitions"] for use in definition["uses"]]


def _is_rigid(matrix: list[float]) -> bool:
    a, b, c, _, d, e, f, _, g, h, i, _ = matrix
    determinant = a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)
    return abs(determinant - 1) < 1e-9
