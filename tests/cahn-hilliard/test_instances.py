"""Instance files, the rules of fairness, and the hidden suite."""

import math
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chharness.formula import FormulaError, compile_formula
from chharness.instance import InstanceError, make_instance, read_instance
from chharness.question import ask
from chverifier.inputs import read_instances
from chverifier.suite import CASES, draw_document, draw_instance


@pytest.fixture
def edited(task_folder, tmp_path):
    def write(change):
        text = change((task_folder / "starter/instances/parabola.toml").read_text())
        (tmp_path / "a.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "a.toml"

    return write


@pytest.mark.parametrize(
    "change",
    [lambda t: "\ufeff" + t, lambda t: t.replace("\n", "\r\n\r\n"), str.upper],
    ids=["bom", "crlf", "capitals"],
)
def test_files_as_people_save_them_read_the_same(edited, change):
    c = read_instance(edited(change)).solution(0.1, 0.5, 0.064)
    assert c == pytest.approx(math.tanh((0.1 + 0.2 - 0.2 - 0.075) / (math.sqrt(2) * 0.08)))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("epsilon = 0.08", "epsilon = 0,08", "line 7"),
        ("epsilon = 0.08", 'epsilon = "0.08"', "epsilon: is '0.08'; write a number"),
        ("epsilon = 0.08", "epsilon = nan", "epsilon: is nan"),
        ("epsilon = 0.08", "eps = 0.08", "eps: is no key"),
        ("mobility = 1", "mobility = 0", "mobility: is 0; make it positive"),
        ("hole_x = 0.3", "hole_x = 0.7", "the hole reaches the outer circle"),
        ("0.4 * s", "0.4 s", "define.distance: cannot be read near"),
        ("0.4 * s", "0.4 * z", "define.distance: uses z"),
        ("0.4 * s", "distance", "depends on itself"),
        ("0.4 * s", "\N{EN DASH}s", "(en dash); retype it"),
        ("0.4 * s", "abs(s)", "calls abs"),
        ("0.4 * s", "1 / 0", "no finite value"),
        ("0.4 * s", "x.real", "holds 'x.real'"),
        ("[define]", "[define]\nT = 1", "define.t: is a built-in name"),
    ],
)
def test_a_broken_file_is_refused_with_its_place(edited, old, new, message):
    with pytest.raises(InstanceError, match=r"a\.toml: ") as refusal:
        read_instance(edited(lambda text: text.replace(old, new)))
    assert message in str(refusal.value)


def test_another_encoding_is_named(edited):
    with pytest.raises(InstanceError, match="save it as UTF-8"):
        read_instance(edited(lambda text: text.encode("utf-16")))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"xt+-*/^(),.0 9\0", "sin(", "atan2(", "1e308", "not "])))
def test_any_text_compiles_or_is_refused_in_words(pieces):
    try:
        formula = compile_formula("".join(pieces), {}, {})
    except FormulaError as error:
        assert error.key == "solution"
    else:
        assert all(math.isfinite(step.number) for step in formula.operations)


def test_the_error_is_weighted_by_area(question):
    asked = question("1", hole_x=0.5, hole_y=0, hole_radius=0.4)
    area = math.pi * (1 - 0.4**2)
    # The integral of x^2 over the disc, less that over the hole.
    moment = math.pi / 4 - math.pi * 0.4**2 * (0.5**2 + 0.4**2 / 4)
    error = asked.error([1 + x for x, _ in asked.points])
    assert error == pytest.approx(math.sqrt(moment / area), rel=2e-3)


@pytest.mark.parametrize(
    ("solution", "changes", "objection"),
    [
        ("1", {"hole_radius": 0.01}, "hole_radius: "),
        ("1", {"hole_x": 0.63}, "narrowest gap"),
        ("1", {"final_time": 100}, "final_time: "),
        ("log(x)", {}, "not finite"),
        ("tanh(9 * hypot(x + 0.6, y) - 4)", {}, "singular near (-0.6"),
        ("3 + x", {}, "reaches 4"),
        ("1 - t / final_time", {}, "too small"),
        ("0.3 * atan2(y, x)", {}, "too rough in the radial direction"),
        ("0.3 * sin(350 * atan2(y, x))", {"hole_x": 0, "hole_y": 0}, "in the angular direction"),
        ("1 + 0.1 * sin(2.3e5 * t)", {}, "too rough in the time direction"),
        ("0.1", {"final_time": 0.2}, "amplifies errors"),
    ],
)
def test_an_unfair_instance_is_refused(survey, instance, solution, changes, objection):
    assert objection in survey.objections(instance(solution, **changes), 20)[0]


@pytest.mark.parametrize("mean", [0, 0.3, 0.9])
def test_amplification_is_that_of_the_fastest_spinodal_wave(survey, instance, mean):
    duration, depth = 12, max(0, 1 - 3 * mean**2)
    found = survey.amplification(instance(str(mean), final_time=duration * 0.1**2 / 2))
    assert found == pytest.approx(math.exp(duration * depth**2 / 4), rel=0.25)


def test_every_bad_file_of_a_folder_is_named(survey, tmp_path):
    with pytest.raises(InstanceError, match=r"holds 0 \.toml files"):
        read_instances(tmp_path, survey, 20)
    for name in ("a.toml", "b.TOML", "._a.toml"):
        (tmp_path / name).write_text("?")
    with pytest.raises(InstanceError, match=r"^\S*/a\.toml: .*\n\S*/b\.TOML: .*$"):
        read_instances(tmp_path, survey, 20)


@pytest.mark.parametrize("seed", [0, 2])
def test_most_instances_have_an_interface_that_moves_three_widths(seed):
    moved = 0
    for case in CASES:
        instance = make_instance(case.name, draw_document(case, Random(seed)), case.name)
        asked = ask(instance, Random(0))
        # Halfway between two places of an interface three widths apart, c goes from -x to x.
        changes = zip(asked.points, asked.truth, strict=True)
        swing = max(-instance.solution(*point, 0) * last for point, last in changes)
        moved += swing >= math.tanh(1.5) ** 2 and instance.duration >= 20
    assert moved == 14


@pytest.mark.nightly
def test_hidden_and_practice_instances_pass_the_rules_for_data(survey, task_folder, parameters):
    limit = parameters["amplification"]
    assert len(read_instances(task_folder / "starter/instances", survey, limit)) == 6
    for case in CASES:
        assert survey.objections(draw_instance(case, 1, survey, limit), limit) == []
