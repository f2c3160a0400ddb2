"""What the reference does beyond the instruction. Building it takes a minute."""

import socket
import subprocess
import time
from pathlib import Path

import pytest

from hxsuites.compiler import with_compiler
from hxverifier import library
from hxverifier.batch import compile_and_run, run_batch, source_folder
from hxverifier.program import SETUPS, Setup

pytestmark = pytest.mark.nightly

COUNTING = """import haxe.coro.*;
class Counter {
	public function new() {}
	@:coroutine public function next(value:Int):Int { Coro.delay(1); return value + 1; }
}
class Twice extends Counter {
	@:coroutine override public function next(value:Int):Int return super.next(super.next(value));
}
@:coroutine inline function step(value:Int):Int return new Twice().next(value);
"""


@pytest.fixture(scope="module")
def reference(task):
    subprocess.run(["sh", task / "hooks/build-reference.sh"], check=True)
    return with_compiler(Path("/app/haxe"))


def language_tests():
    modules = ("Declaring", "Constructs", "Generating", "Failing")
    return [test for test in library.read_tests() if test.name.startswith(modules)]


@pytest.mark.parametrize("flags", ["--no-inline", "--no-opt", "-D keep-inline-positions --debug"])
@pytest.mark.parametrize("is_js", [False, True])
def test_other_flags_change_nothing(reference, flags, is_js):
    results = run_batch(reference, language_tests(), Setup("", is_js, tuple(flags.split())))
    assert [(test.name, out) for test, out in results if out.text != test.expected] == []


def test_a_third_target_needs_no_code_of_its_own(reference):
    main = "function main() Sys.print(haxe.coro.Coro.run(_ -> Counting.step(1)));"
    with source_folder({"Counting": COUNTING, "Main": main}) as folder:
        reference.run(["haxe", "--main", "Main", "--neko", "out.n"], folder)
        assert reference.run(["neko", "out.n"], folder).stdout == "3"


def test_macros_can_run_coroutines_and_retype_their_calls(reference):
    macros = """import haxe.macro.*;
    macro function three() return macro $v{haxe.coro.Coro.run(_ -> Counting.step(1))};
    macro function retyped(e:Expr) return Context.getTypedExpr(Context.typeExpr(e));"""
    main = """import Counting;
    function main() Sys.print(haxe.coro.Coro.run(_ -> Macros.retyped(new Counter().next(4)))
        + Macros.three());"""
    modules = {"Counting": COUNTING, "Macros": macros, "Main": main}
    finished = compile_and_run(reference, modules, "Main", SETUPS[0])
    assert (finished.stdout, finished.stderr) == ("8", "")


@pytest.mark.parametrize("setup", SETUPS[:2])
def test_the_timer_scheduler_runs_tasks_in_real_time(reference, setup):
    main = """import haxe.coro.*;
    function main() Coro.launch(new TimerScheduler(), scope -> {
        scope.async(_ -> { Coro.delay(60); trace(Coro.now() >= 50); });
        for (i in 0...2) scope.async(_ -> { Coro.yield(); trace(i); });
        scope.async(_ -> Coro.delay(1000000)).cancel();
    });"""
    lines = compile_and_run(reference, {"Main": main}, "Main", setup).stdout.splitlines()
    assert [line.split()[-1] for line in lines] == ["0", "1", "true"]


def test_the_compilation_server_reuses_transformed_modules(reference):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    server = subprocess.Popen(["/app/haxe/haxe", "--wait", port])
    try:
        with source_folder({"Counting": COUNTING}) as folder:
            for start in (1, 10, 100):
                time.sleep(1.1)  # The server tells changes by whole seconds.
                main = f"function main() trace(haxe.coro.Coro.run(_ -> Counting.step({start})));"
                (folder / "Main.hx").write_text(main)
                command = ["haxe", "--connect", port, "--main", "Main", "--js", "out.js"]
                assert reference.run(command, folder).stderr == ""
                assert reference.run(["node", "out.js"], folder).stdout.endswith(f" {start + 2}\n")
    finally:
        server.kill()
        server.wait()


@pytest.mark.parametrize("setup", SETUPS)
def test_dynamic_calls_do_what_they_do_without_suspensions(reference, unpatched, setup):
    main = """@:keep class Box {
        var n = 10;
        public function new() {}
        public dynamic function add(x:Int) return x + n;
        public function twice(x:Int) return 2 * x + n;
    }
    CO function one(?change:() -> Void):Int { if (change != null) change(); return 1; }
    CO function calls():String {
        final loose:Dynamic = new Box(), shaped:{add:Int->Int} = new Box();
        return [
            loose.add(one(() -> loose.add = x -> -1)),
            #if js loose[untyped "twice"](one()), #end
            shaped.add(one()),
            shaped.add(one(() -> shaped.add = x -> -1)),
        ].join(" ");
    }
    """
    plain = main.replace("CO", "") + "function main() trace(calls());"
    suspending = main.replace("CO", "@:coroutine")
    suspending += "function main() haxe.coro.Coroutine.start(calls, text -> trace(text));"
    expected = compile_and_run(unpatched, {"Main": plain}, "Main", setup)
    assert (expected.status, expected.stderr) == (0, "")
    assert compile_and_run(reference, {"Main": suspending}, "Main", setup) == expected


def test_a_lambda_is_a_coroutine_where_an_abstract_over_one_is_expected(reference):
    main = """import haxe.coro.*;
    @:callable abstract Step(Coroutine<Int->Int>) from Coroutine<Int->Int> {}
    function main() {
        final step:Step = x -> { Coro.yield(); x + 1; };
        Sys.print(Coro.run(_ -> step(1)));
    }"""
    assert compile_and_run(reference, {"Main": main}, "Main", SETUPS[0]).stdout == "2"


@pytest.mark.parametrize("setup", SETUPS)
def test_a_write_runs_before_a_later_operand_reads_its_variable(reference, setup):
    main = """class Box { public var item:Int; public function new(item) this.item = item; }
    function pair(first:Int, second:Array<Int>) return '$first$second';
    @:coroutine function run(x:Int):String {
        final sum = x++ + new Box(x).item;
        return '$sum ' + pair(x++, [x]) + ' ' + pair(-(--x), [x]) + ' ' + (-x + x++)
            + ' ' + pair(-(x += 2), [x]);
    }
    function main() haxe.coro.Coroutine.start(run.bind(1), text -> trace(text));"""
    assert compile_and_run(reference, {"Main": main}, "Main", setup).stdout.endswith(
        " 3 2[3] -2[2] 0 -5[5]\n"
    )


@pytest.mark.parametrize("name", ["Countdown", "Pipeline"])
def test_an_example_prints_exactly_its_output(reference, task, name):
    folder = task / "starter/examples"
    printed = reference.run(["haxe", "--main", name, "--interp"], folder).stdout
    assert printed == (folder / f"{name}.out").read_text()
