"""The reference, with its new files built under -Wall -Wextra -Werror, ASan and UBSan."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random

import pytest

from mzverifier import judge
from mzverifier.case import MODEL
from mzverifier.compiler import SUBMITTED, Answer, Compiler
from mzverifier.markup import read_templates
from mzverifier.models import Model
from solvable.kit.upstream import Runner

TREE = Path("/app/minizinc")
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
# MiniZinc packs numbers into pointers, and casts those.
SANITIZERS.append("-fno-sanitize=alignment")


@pytest.fixture(scope="session")
def reference(task):
    subprocess.run(["sh", task / "hooks/build-reference.sh"], check=True)
    checked = TREE / "checked"
    checked.mkdir()
    headers = ["-I", task / "solution/minizinc/include", "-isystem", TREE / "include"]
    flags = [*headers, "-isystem", SUBMITTED / "include", "-std=c++11", "-DNDEBUG", *SANITIZERS]

    def compile_file(source):
        command = ["g++", *flags, "-Wall", "-Wextra", "-Werror", "-c", source]
        subprocess.run(command, cwd=checked, check=True)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(compile_file, (task / "solution/minizinc/lib").glob("*.cpp")))
    rest = [SUBMITTED / "CMakeFiles/minizinc.dir/minizinc.cpp.o", SUBMITTED / "libmzn.a"]
    link = ["g++", *SANITIZERS, *checked.glob("*.o"), *rest, "-o", checked / "minizinc"]
    subprocess.run(link, check=True)
    # Its garbage collector leaves its pages to the end of the process.
    return Compiler(Runner({"ASAN_OPTIONS": "detect_leaks=0"}), checked)


def run(compiler, text):
    with compiler.on({MODEL: text}) as folder:
        return folder.run("minizinc", "--solver", "gecode", "-a", MODEL)


@pytest.mark.parametrize("corner", read_templates("corners"), ids=lambda corner: corner.name)
def test_a_corner_agrees_with_its_twin(reference, unpatched, corner):
    model = Model(Random(1))
    model.add(corner)
    case = model.case("case")
    assert not [*judge.solved_problems(reference, case, judge.solved_truth(unpatched, case))]


@pytest.mark.parametrize("fault", read_templates("faults"), ids=lambda fault: fault.name)
def test_a_fault_is_rejected_on_its_line(reference, fault):
    model = Model(Random(1))
    model.add(fault)
    assert not [*judge.rejected_problems(reference, model.rejected_case("case"))]


@pytest.mark.parametrize(
    ("text", "solutions"),
    [
        # MiniZinc 2.10.0 crashes on this.
        ("function int: f(opt int: a = <>) = a default 4; output [show(f())];", {"4\n"}),
        # And refuses these overloads, which 2.9.2 accepts.
        (
            "test t(int: a) = true; predicate t(var int: b) = false; output [show(t(1))];",
            {"true\n"},
        ),
        # 2.9.2 crashes on `<>` in a type-inst.
        ("function int: f(opt int: a = <>) = 1; var 1..f(): x; output [show(x)];", {"1\n"}),
        # And takes the generator's x for the global.
        (
            "var 0..0: x; var 1..2: y; var int: r = sum(x in [y, 2 * y])(x);output [show(x + r)];",
            {"3\n", "6\n"},
        ),
    ],
)
def test_what_another_release_gets_wrong(reference, text, solutions):
    assert Answer.of(run(reference, text)).solutions == solutions


@pytest.mark.parametrize(
    ("text", "message"),
    [
        # MiniZinc 2.10.0 crashes on the first, and accepts the second.
        ("enum E = C(1..3); E: e = C(x: 2);", "has no parameter `x'"),
        ('function int: f(int: a = "s") = a;', "default value of `a' has invalid type-inst"),
        ("test f(int: a, int: b) = true; bool: r = f(b: 1);", "argument `a' is missing"),
        ("test f(int: a) = true; bool: r = f(1, a: 1);", "both by position and by name"),
        ('test f(int: a) = true; bool: r = f(a: "");', "`a' expects type int, but type string"),
        ("predicate p(int: a); constraint p(a: 1);", "has no body"),
        (
            "test f(int: a) = true; test f(int: b) = true; bool: r = f(1);",
            "f(int: b)\n    (defined",
        ),
    ],
)
def test_an_error_says_what_is_wrong(reference, text, message):
    finished = run(reference, text)
    assert finished.status == 1
    assert message in finished.stderr


@pytest.mark.parametrize(
    ("chosen", "other", "arguments"),
    [
        ("var int: a, int: b", "int: c, float: d", "a: 1, b: 1"),
        ("array[int] of tuple(int, int): a", "array[int] of tuple(bool, bool): b", "a: []"),
        ("tuple(opt int, int): a = (<>, 1)", "tuple(opt bool, int): b", ""),
        ("record(opt int: u): a", "record(opt bool: u): b", "a: (u: <>)"),
        ("tuple(set of float, int): a", "tuple(set of int, int): b", "a: ({}, 1)"),
        ("array[int] of $T: a", "set of int: b", "a: {1}"),
        ("$T: a, $T: b", "int: c, float: d", "a: 1, b: 2.0"),
        ("var int: a", "$T: b", "a: 1"),
        ("int: 'a,b', int: c", "int: a, int: 'b,c'", "1, c: 1"),
    ],
)
def test_the_chosen_overload_runs_where_types_alone_lead_to_another(
    reference, chosen, other, arguments
):
    text = f"function int: f({chosen}) = 1; function int: f({other}) = 2;"
    # 2.9.2 cannot type a record in a type-inst, even in a positional call.
    bound = "1" if "record" in chosen else f"f({arguments})"
    text += f"var 1..{bound}: x; output [show(fix(x) * f({arguments}))];"
    assert Answer.of(run(reference, text)).solutions == {"1\n"}


@pytest.mark.parametrize("options", [(), ("--two-pass",)])
def test_an_empty_argument_stays_with_its_overload_when_others_are_variables(reference, options):
    text = """
        var 0..2: x; var bool: q; var 0..100: s; int: four = 4;
        function var int: f(var int: a, var opt bool: d, array[int] of bool: e) = a;
        function var int: f(var int: a, var opt int: b = <>, array[int] of int: c = []) = four * a;
        function var int: g(var int: a, int: k, var opt bool: c) = 0;
        function var int: g(var int: a, int: k, var opt int: b = <>) =
            if k = 0 then a else 2 * g(a, k - 1) endif;
        predicate p(var int: a, var opt bool: d) = a = 0;
        predicate p(var int: a, var opt int: b = <>) = a = 1;
        predicate p_reif(var int: a, var opt bool: d, var bool: r) = r <-> a = 0;
        predicate p_reif(var int: a, var opt int: b, var bool: r) = r <-> a = 2;
        constraint s = f(x) + g(x, 2) /\\ (q <-> p(x));
        output [show([x, s, q, f(fix(x))])];
    """
    expected = {f"{[x, 8 * x, int(x == 2), 4 * x]}\n" for x in range(3)}
    with reference.on({MODEL: text}) as folder:
        assert folder.solve(*options).solutions == folder.replay().solutions == expected


def test_the_garbage_collector_survives_calls_that_grow_twice(reference):
    calls = ", ".join(f"f({number}, 1)" for number in range(3000))
    text = 'function int: f(int: a, int: b, int: c = 2) :: mzn_deprecated("2.1", "") = b + c;'
    answer = Answer.of(run(reference, f"{text} output [show(sum([{calls}]))];"))
    assert answer.solutions == {"9000\n"}
