"""The judge agrees with its own files, and notices each kind of change."""

import copy
import random

import pytest

from cadharness import documents, judge
from cadharness.compare import View, differences, unit_differences
from cadharness.tree import parse
from cadverifier import author
from cadverifier.families import make_cases
from cadverifier.foreign import as_foreign
from cadverifier.generator import Features, Generator


@pytest.mark.parametrize(
    "seeds, draws", [([1], 1), pytest.param(range(2, 12), 3, marks=pytest.mark.nightly)]
)
def test_the_files_for_import_hold_what_is_expected_of_them(tmp_path, seeds, draws):
    documents.set_up()
    for case in (case for seed in seeds for case in make_cases(seed, draws)):
        recipe, path = as_foreign(case.imported, case.format), str(tmp_path / case.name)
        if case.format == "step":  # OpenCascade would give their colours to whole parts.
            for definition in recipe["definitions"]:
                definition["routes"] = []
        author.write(recipe, path)
        stored = parse(judge.read(path, foreign=True))
        # Each node's own colour too, since one that is lost seldom shows on a face.
        # STEP holds a sheet's colour on its face.
        kinds = {each["geometry"]["kind"] for each in recipe["definitions"] if each["geometry"]}
        view = View(in_file=True, own_colors=case.format != "step" or "sheet" not in kinds)
        assert differences(parse(judge.describe(recipe)), stored, view) == []


def test_cases_follow_the_seed():
    assert len(make_cases(1, 3)) >= 150
    assert make_cases(1, 1) == make_cases(1, 1) != make_cases(2, 1)


def part(recipe):
    return recipe["definitions"][0]


def use(recipe):
    return next(u for d in recipe["definitions"] for u in d["uses"] if u["definition"] == 0)


def copy_the_part(recipe):
    recipe["definitions"].append(part(recipe))
    use(recipe)["definition"] = len(recipe["definitions"]) - 1


CHANGES = [
    ("tree", lambda r: r["definitions"][-1]["uses"].pop()),
    ("sharing", copy_the_part),
    ("placements", lambda r: use(r).update(matrix=[x + 1e-5 for x in use(r)["matrix"]])),
    ("names", lambda r: use(r).update(name="other")),
    ("names", lambda r: part(r).update(name="other")),
    ("colours", lambda r: use(r).update(color=[*part(r)["color"][:3], 0.01])),
    ("colours", lambda r: part(r)["marks"][0].update(color=None)),
    ("sub-shapes", lambda r: part(r)["marks"][0]["layers"].append("other")),
    ("sub-shapes", lambda r: part(r)["marks"][-1].update(name=None)),
    (
        "geometry",
        lambda r: part(r)["geometry"]["size"].append(part(r)["geometry"]["size"].pop() + 1e-3),
    ),
]


@pytest.mark.parametrize("aspect, change", CHANGES)
def test_a_change_is_reported_with_its_path_and_both_values(aspect, change):
    features = Features(parts=1, part_colors=1, face_colors=True, labelled_subshapes=True)
    recipe = Generator(random.Random(3), features).recipe()
    change(changed := copy.deepcopy(recipe))
    trees = (parse(judge.describe(each)) for each in (recipe, changed))
    found = next(each for each in differences(*trees, View(in_file=True)) if each.aspect == aspect)
    assert found.expected != found.observed
    assert str(found).startswith(f"/0:{recipe['roots'][0]['name']}")


def test_only_what_opencascade_itself_changes_is_excused():
    def tree(height):
        recipe = Generator(random.Random(1), Features(levels=0, parts=1, kinds=("box",))).recipe()
        part(recipe)["geometry"]["size"][2] = height
        return parse(judge.describe(recipe))

    view = View(in_file=True, real=True, healed=lambda _: tree(6).parts[0])
    assert differences(tree(5), tree(6), view) == []
    assert {each.aspect for each in differences(tree(5), tree(7), view)} == {"geometry"}


def test_an_excused_face_must_keep_its_colour():
    def tree(height, color):
        recipe = Generator(random.Random(1), Features(levels=0, parts=1, kinds=("box",))).recipe()
        part(recipe)["geometry"]["size"][2] = height
        side = {"kind": "face", "index": 0, "name": None, "color": color, "layers": []}
        part(recipe)["marks"] = [side]
        return parse(judge.describe(recipe))

    red, blue = [1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 1.0]
    view = View(in_file=True, real=True, healed=lambda _: tree(6, None).parts[0])
    assert differences(tree(5, red), tree(6, red), view) == []
    assert {each.aspect for each in differences(tree(5, red), tree(6, blue), view)} == {"colours"}


@pytest.mark.parametrize("unit", ["CM", "M", "INCH", "FT", "UM"])
def test_a_file_in_another_unit_than_was_asked_for(pair, tmp_path, extension, unit):
    path = str(tmp_path / f"a.{extension}")
    pair.export(path, outputUnit=unit)
    assert unit_differences(unit, documents.units_mm(path)) == []
    pair.export(path)
    assert [each.observed for each in unit_differences(unit, documents.units_mm(path))] == [[1.0]]


@pytest.mark.parametrize(
    "report",
    [
        None,
        {"parts": [[1]], "nodes": []},
        {"parts": [], "nodes": [[3, "a", "a", [0] * 12, None, None, 0]]},
        {"parts": [], "nodes": [[0, "a", "a", [0] * 12, None, -1, 0]]},
        {"parts": [], "nodes": [[0, "a", "a", [float("nan")] * 12, None, None, 0]]},
        {"parts": [], "nodes": [[0, None, "a", [10**400] * 12, None, None, 0]]},
    ],
)
def test_a_malformed_report_is_refused(report):
    with pytest.raises(ValueError, match="wrong kind"):
        parse(report)
