"""The twins and the judge, against answers that follow from the instruction."""

import contextlib
import json
from dataclasses import replace
from typing import get_args

import pytest

from mlverifier import corners, forward_uses, programs, real_code, relations
from mlverifier.case import (
    BOOTSTRAPPED_WAYS,
    FIRST_STAGE_WAYS,
    LIBRARY,
    MAIN,
    Case,
    Outcome,
    Way,
    in_ways,
)
from mlverifier.compiler import Compiler
from mlverifier.grading import Grader, first_problem, truths
from mlverifier.ml_types import BOOL, INT, Arrow, Poly, Records, Var, matches, show, with_methods

A, B = Var("a"), Var("b")


def test_polytypes_that_could_unify_share_a_record():
    records = Records()
    first = records.encode(Poly(("a", "b"), Arrow("", A, Arrow("", INT, B))))
    second = records.encode(Poly(("a", "b"), Arrow("", B, Arrow("", Var("x"), A))))
    third = records.encode(Poly(("a",), Arrow("", A, Arrow("", INT, A))))
    assert list(map(show, (first, second, third))) == ["(int) p0", "('x) p0", "(int) p1"]


def test_every_parameter_of_a_twin_is_a_method():
    ty = Arrow("l", Poly(("a",), Arrow("", A, A)), INT)
    assert show(with_methods(ty)) == "(l:< m : 'a. (< m : 'a > -> 'a) > -> int)"


@pytest.mark.parametrize(("result", "expected"), [(BOOL, True), (B, False)])
def test_a_flexible_variable_never_takes_a_quantified_one(result, expected):
    general, target = Poly(("a",), Arrow("", A, Var("x"))), Poly(("b",), Arrow("", B, result))
    assert matches(general, target, ("x",), {}) == expected


@pytest.mark.parametrize("way", ["bytecode", "native", "principal", "toplevel", "reprinted"])
def test_each_way_runs_a_program(unpatched, way):
    assert unpatched.outcome({MAIN: "let () = print_int 42"}, (), way) == Outcome.prints("42")


def test_the_printed_interface_stands_between_the_files(unpatched):
    files = {LIBRARY: "let n = 6", MAIN: "let () = print_int (Lib.n * 7)"}
    assert unpatched.outcome(files, (), "interface") == Outcome.prints("42")


@pytest.mark.parametrize(
    ("text", "options", "line"),
    [
        ("let a = 1\nlet b = a ^\n a", (), 2),
        ("\n\nlet (", (), 3),
        ("let a [x] = x\nlet b = a 1", (), 2),
        ("let a [x] = x\nlet b = a 1", ("-w", "+8"), 2),
        ("let a [x] = x\nlet b = a 1", ("-w", "+8", "-warn-error", "+8"), 1),
    ],
)
def test_a_rejection_has_the_line_of_the_first_error(unpatched, text, options, line):
    assert unpatched.outcome({MAIN: text}, options, "typing") == Outcome.rejected(MAIN, line)


@pytest.mark.parametrize("ending", ["exit 3", "kill -SEGV $$", "echo Fatal error >&2; exit 2"])
def test_a_crash_is_no_rejection(unpatched, tmp_path, ending):
    error = """printf 'File "main.ml", line 1, characters 0-1:\\nError: no\\n' >&2"""
    (tmp_path / "ocamlc.opt").write_text(f"#!/bin/sh\n{error}\n{ending}\n")
    (tmp_path / "ocamlc.opt").chmod(0o755)
    assert replace(unpatched, tree=tmp_path).outcome({MAIN: ""}, (), "typing").is_crash


@pytest.mark.parametrize(
    ("generate", "least", "most"),
    [
        (programs.program, 0, 0),
        (forward_uses.program, 0, 0),
        (programs.faulty_program, 0.4, 0.95),
        (relations.relation, 0.2, 0.8),
    ],
)
def test_twins_are_accepted_and_rejected_in_fair_shares(generate, least, most):
    cases = [replace(generate(1, number), ways=("typing",)) for number in range(45)]
    rejected = sum(truths(case)["typing"].is_rejection for case in cases)
    assert least <= rejected / len(cases) <= most


def test_cases_come_from_the_seed():
    assert programs.program(1, 0) == programs.program(1, 0)
    assert programs.program(1, 0).files != programs.program(2, 0).files


@pytest.mark.parametrize("polytype", corners.POLYTYPES[:-1], ids=lambda it: it.poly)
def test_a_record_field_agrees_with_what_a_polytype_says_of_its_values(unpatched, polytype):
    """The last has a polymorphic parameter of its own, which no record can show."""
    prelude = "type _ tag = Int : int tag | Text : string tag type r = { f : $poly }\n"
    good = "let { f } = { f = $good } let _ : $mono = $less let () = print_int $use(f)"
    outcomes = [
        unpatched.outcome({MAIN: polytype.fill(prelude + text)}, (), "bytecode")
        for text in (good, "let _ = { f = $less }", "let a (f : $mono) = $use(f)")
    ]
    assert outcomes == [Outcome.prints(str(polytype.result)), *[Outcome.rejected(MAIN, 2)] * 2]


def test_no_written_case_is_passed_by_a_compiler_without_the_feature(unpatched):
    cases = [case for topic in corners.topics() for case in corners.corners(topic, 1)]
    assert len({case.name for case in cases}) == len(cases) > 200
    assert all(first_problem(unpatched, case, truths(case)) for case in cases)


def test_a_failure_is_saved_with_its_twin_and_what_was_expected(unpatched, tmp_path):
    case = Case.twinned("c", {MAIN: "let () = print_int «1‖2»"}, ("bytecode",))
    check = Grader(lambda: contextlib.nullcontext(unpatched), tmp_path, 1).check("x", [case])
    assert not check.passed
    assert (tmp_path / "c/twin/main.ml").read_text() == "let () = print_int 2"
    assert "expected: it prints '2'" in (tmp_path / "c/problem.txt").read_text()


@pytest.mark.parametrize(
    ("text", "passes"), [("let n = 1", True), ("let n = 1 +. 1", True), (None, False)]
)
def test_where_a_twin_crashes_the_compiler_any_verdict_will_do(unpatched, text, passes):
    crashing = (
        "type (_, _) eq = Refl : ('a, 'a) eq let f : type t. "
        "([ `A of < m : 'r. ([> `A ] as 'r) -> int > ], t) eq -> int = fun Refl -> 1"
    )
    case = Case("c", {MAIN: text or crashing}, {MAIN: crashing}, ("typing",))
    assert (first_problem(unpatched, case, truths(case)) is None) == passes


def test_the_two_stages_share_out_every_way():
    assert sorted([*FIRST_STAGE_WAYS, *BOOTSTRAPPED_WAYS]) == sorted(get_args(Way))
    case = Case("c", {}, Outcome.prints(""), ("bytecode", "native"))
    assert in_ways([case], BOOTSTRAPPED_WAYS) == [replace(case, ways=("native",))]
    assert in_ways([case], ("toplevel",)) == []


def test_a_twins_records_are_older_than_the_cell_that_they_can_leak_into():
    cases = [programs.faulty_program(1, number) for number in range(5)]
    lines = [case.truth[MAIN].splitlines() for case in cases]
    assert all(it[0].startswith("type") and it[1].startswith("let leak") for it in lines)


class Unsafe(Compiler):
    def run(self, folder, program, *arguments):
        return super().run(folder, program, "-unsafe", *arguments)


@pytest.mark.parametrize(("kind", "passes"), [(Compiler, True), (Unsafe, False)])
def test_real_code_must_compile_to_the_same_code(unpatched, tmp_path, monkeypatch, kind, passes):
    library = tmp_path / "projects/project/library"
    library.mkdir(parents=True)
    (library / "first.ml").write_text("let first (items : int array) = items.(0)")
    (library / "build.json").write_text(json.dumps({"first.ml": []}))
    monkeypatch.setattr(real_code, "PROJECTS", tmp_path / "projects")
    compiler = kind(unpatched.runner, unpatched.tree)
    check = real_code.check_real_code(lambda: contextlib.nullcontext(compiler), tmp_path, 1)
    assert (check.passed, "unsafe_get" in check.detail) == (passes, not passes)


def test_a_generated_call_never_puts_a_polytype_for_a_variable():
    general, identity = Arrow("", Var("x"), INT), Arrow("", Var("a"), Var("a"))
    assert not matches(general, Arrow("", Poly(("a",), identity), INT), ("x",), {})
    assert matches(general, Arrow("", identity, INT), ("x",), {})
