import os
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from mzverifier import families, flatzinc, judge
from mzverifier.case import CHECKER, MODEL, Case
from mzverifier.compiler import Compiler
from mzverifier.documentation import documentation_problems, documented_case
from mzverifier.markup import Template, read_templates, render
from mzverifier.models import Model
from mzverifier.overloading import Argument, Parameter, best_fits, offers_bool_to_enum
from mzverifier.sorts import GENERIC, SORTS
from solvable.kit.upstream import Runner

SORT = {str(sort): sort for sort in (*SORTS, GENERIC)}


def overload(text):
    parts = [part.replace(" =", ": =").split(": ") for part in text.split(", ")]
    return tuple(Parameter(name, SORT[sort], *default) for sort, name, *default in parts)


def argument(text):
    name, _, sort = text.rpartition(": ")
    return Argument(name or None, SORT[sort], "")


@pytest.mark.parametrize(
    ("overloads", "call", "left"),
    [
        (["float: x", "int: n"], "x: int", [0]),
        (["float: x", "int: x"], "x: int", [1]),
        (["float: x", "int: x, int: k = 1"], "int", [0]),
        (["var int: a, int: b = 1", "int: a, int: b = 2"], "int", [1]),
        (["int: a, int: b = 1", "int: a, string: c = 2"], "int", [0, 1]),
        (["$T: a", "float: a"], "int", [0]),
        (["$T: a", "int: a"], "int", [1]),
        (["int: a", "int: b"], "int", [0, 1]),
        (["int: a, int: b"], "int, a: int", []),
        (["int: a, int: b"], "b: int", []),
        (["int: a"], "var int", []),
    ],
)
def test_the_model_of_overloading_follows_the_instruction(overloads, call, left):
    declared = [overload(text) for text in overloads]
    fits = best_fits(declared, [argument(text) for text in call.split(", ")])
    assert [declared.index(fit.overload) for fit in fits] == left


def test_the_model_of_subtypes_agrees_with_the_unpatched_compiler(unpatched):
    for given, declared in product(SORTS, SORT.values()):
        text = (
            f"enum Colour = {{Red}}; function int: f({declared}: p) = 1;"
            f"function int: g({given}: p) = f(p);"
        )
        with unpatched.on({MODEL: text}) as folder:
            is_accepted = folder.minizinc("--model-check-only").status == 0
        is_avoided = offers_bool_to_enum([(Parameter("p", declared),)], [Argument(None, given, "")])
        assert is_avoided or is_accepted == given.is_subtype_of(declared), text


def test_markup_nests():
    [item] = Template("t", frozenset(), "f§(«a: ⟨#1¦#1⟩‖«x‖#1»»)").items(Random(0), "_9")
    model, twin = render(item, is_twin=False), render(item, is_twin=True)
    assert model == twin.replace("(", "(a: ")
    assert twin in [f"f_9({number})" for number in range(1, 6)]


@pytest.mark.parametrize("corner", read_templates("corners"), ids=lambda corner: corner.name)
def test_the_twin_of_each_corner_gives_a_truth(unpatched, corner):
    model = Model(Random(0))
    model.add(corner)
    truth = judge.solved_truth(unpatched, model.case("case"))
    assert isinstance(truth, judge.Truth), truth


def test_what_every_model_declares_lets_its_output_model_be_read_back(unpatched):
    assert judge.solved_truth(unpatched, Model(Random(0)).case("case")).can_replay


def test_a_checker_is_run_and_not_only_compiled(unpatched):
    def case(output, true_output):
        model = "var 0..2: x; var 0..2: y; var bool: q;"
        files, twin = (
            {MODEL: model, CHECKER: f"int: x; int: y; bool: q; output [show({it})];"}
            for it in (output, true_output)
        )
        return Case("case", files, twin)

    truth = judge.checker_truth(unpatched, case("y", "y"))
    assert truth.answer.solutions == {"2\n"}
    assert len([*judge.checker_problems(unpatched, case("x", "y"), truth)]) == 2


def test_a_seed_gives_the_same_models_and_another_gives_others():
    family = replace(families.SOLVED[1], count=5)
    assert family.cases(1) == family.cases(1) != family.cases(2)


def test_no_model_tells_the_compiler_what_is_expected():
    for family in (*families.SOLVED, *families.REJECTED):
        for case in family.cases(3):
            assert bool(case.twin) != bool(case.fault_lines)
            assert not set("".join(case.files.values())) & set("«»‖⟨⟩¦§⏎☠@%")


def test_the_starter_fails_each_kind_of_case(unpatched):
    case = families.SOLVED[2].cases(1)[0]
    truth = judge.solved_truth(unpatched, case)
    assert any(judge.solved_problems(unpatched, case, truth))
    assert not any(judge.twin_problems(unpatched, case, truth))
    assert any(judge.rejected_problems(unpatched, families.REJECTED[0].cases(1)[0]))
    assert any(documentation_problems(unpatched, documented_case(1, 0)))


@pytest.mark.parametrize(
    ("change", "aspects"),
    [("x > y + 0", []), ("x >= y", [None]), ("x > y /\\ x * y != 1", ["flatzinc"])],
)
def test_other_solutions_or_other_flatzinc_are_found(unpatched, change, aspects):
    text = "var 0..2: x; var 0..2: y; constraint {};"
    case = Case("case", {MODEL: text.format(change)}, {MODEL: text.format("x > y")})
    problems = judge.solved_problems(unpatched, case, judge.solved_truth(unpatched, case))
    assert [problem.aspect for problem in problems] == aspects


def test_flatzinc_is_compared_without_its_order_and_introduced_names():
    def model(first, second, bound):
        first, second = f"X_INTRODUCED_{first}_", f"X_INTRODUCED_{second}_"
        return [
            f"var 0..1: {first};",
            f"var 0..9: {second};",
            f"array [1..2] of var int: X_INTRODUCED_9_ ::var_is_introduced  = [{first},{second}];",
            "constraint all(X_INTRODUCED_9_);",
            f"constraint int_le({first if bound == 'first' else second},x);",
        ]

    original = "\n".join(model(1, 2, "first"))
    assert flatzinc.difference("\n".join(model(5, 3, "first")[::-1]), original) is None
    assert flatzinc.difference("\n".join(model(1, 2, "second")), original)


@pytest.mark.parametrize(
    "script",
    [
        'echo \'{"type": "error", "what": "type error", "location": 3}\'; exit 1',
        'echo \'{"type": "error", "what": "type error", "location": '
        '{"filename": "model.mzn", "firstLine": 1}}\'; kill -SEGV $$',
        "echo '[[['; exit 1",
    ],
)
def test_a_crash_or_a_malformed_error_is_no_rejection(tmp_path, script):
    (tmp_path / "minizinc").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "minizinc").chmod(0o755)
    case = Case("case", {MODEL: ""}, fault_lines=frozenset({1}))
    assert any(judge.rejected_problems(Compiler(Runner(), tmp_path), case))


def test_a_link_or_a_pipe_in_place_of_an_output_is_not_read(unpatched):
    with unpatched.on({MODEL: "secret"}) as folder:
        (folder.path / "link").symlink_to(MODEL)
        os.mkfifo(folder.path / "pipe")
        assert [folder.read(name) for name in (MODEL, "link", "pipe")] == ["secret", "", ""]
