from dataclasses import replace

import pytest

from hxverifier.batch import compile_and_run, run_batch
from hxverifier.compare import find_mismatches
from hxverifier.program import SETUPS, Program

EVAL, JS = SETUPS[:2]


def program(name, body='Out.line("fine");'):
    return Program(name, {name: f"function main() {{ {body} }}"}, f"{name}.main", "fine\n")


@pytest.mark.parametrize(
    ("body", "problem"),
    [("missing();", "Unknown identifier"), ("Sys.exit(0);", "exited with 0")],
)
def test_a_broken_program_does_not_fail_its_batch(unpatched, body, problem):
    programs = [program("A"), program("B", body), program("C")]
    first, second, third = (output for _, output in run_batch(unpatched, programs, EVAL))
    assert (first.text, first.problem, third.text, third.problem) == ("fine\n", "", "fine\n", "")
    assert problem in second.problem


def test_a_hang_is_a_problem_of_that_program(fake_compiler):
    runner = replace(fake_compiler("echo '#begin A'; sleep 60 & sleep 60"), command_limit_s=0.2)
    ((_, output),) = run_batch(runner, [program("A")], EVAL)
    assert output.problem.startswith("ran out of time")


def test_a_mismatch_on_one_target_is_saved_with_both_outputs(unpatched, tmp_path):
    one_sided = program("A", 'Out.line(#if js "wrong" #else "fine" #end);')
    mismatches = find_mismatches(unpatched, [one_sided], 2, 0)
    assert [mismatch.setup.name for mismatch in mismatches] == ["js", "js-optimized"]
    assert mismatches[0].describe() == "A on js: line 1 is 'wrong', not 'fine'"
    mismatches[0].save(tmp_path)
    assert (tmp_path / "A/expected.txt").read_text() == "fine\n"
    assert (tmp_path / "A/actual-js.txt").read_text() == "wrong\n"
    assert (tmp_path / "A/A.hx").read_text() == one_sided.modules["A"]


@pytest.mark.parametrize(
    "script",
    [
        "(function * () {})().next()",
        "[...({*g() {}}).g()]",
        "(new (class { static async *g() {} })).constructor.g().next()",
        'eval("(function" + "*(){})")().next()',
        'require("vm").runInNewContext("1")',
        'new (require("worker_threads").Worker)("", {eval: true})',
    ],
)
def test_native_ways_to_suspend_are_refused(fake_compiler, script):
    finished = compile_and_run(fake_compiler(f"echo '{script}' >out.js"), {}, "A", JS)
    assert finished.status == 1
    assert "generators, threads" in finished.stderr


def test_text_that_only_looks_like_a_generator_is_not(unpatched):
    talking = program("A", 'Out.line("function* async function");')
    ((_, output),) = run_batch(unpatched, [talking], JS)
    assert (output.text, output.problem) == ("function* async function\n", "")


@pytest.mark.parametrize(
    "script",
    ["mkdir out.js", "ln -s /nowhere out.js", "true", "printf '\\377\\0'; kill -SEGV $$"],
)
def test_whatever_a_compiler_leaves_is_a_problem_and_no_crash(fake_compiler, script):
    ((_, output),) = run_batch(fake_compiler(script), [program("A")], JS)
    assert output.problem
