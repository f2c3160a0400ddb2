"""How the generated JavaScript grows with a coroutine's source."""

import math
from collections.abc import Callable, Iterator

from hxbench.tools import REFERENCE, run
from hxverifier.batch import source_folder
from solvable.kit.bench import Figure

_SIZES = (25, 50, 100, 200, 400)
# Longer numbers of states and variables add a little.
_LINEAR_EXPONENT = 1.05
_PROGRAM = """import haxe.coro.Coroutine;
@:coroutine function wait(x:Int):Int return Coroutine.suspend(c -> c.resume(x));
@:coroutine function body(x:Int):Int {{ {body} return x; }}
function main() Coroutine.start(() -> body(1));
"""
_SHAPES: dict[str, Callable[[int], str]] = {
    "branches in a row": lambda n: "if (wait(x) > 2) x += wait(1); else x--;" * n,
    "nested loops": lambda n: "while (wait(x) > 2) { if (x == 7) break; " * n + "x--; }" * n,
    "nested catches": lambda n: "try { x += wait(x); " * n + "} catch (e:Int) { wait(e); }" * n,
    "short circuits": lambda n: f"if ({'wait(x) > 1 && x > 2 || ' * n} x > 3) x++;",
    "operands": lambda n: f"x += [{'x++, wait(x), ' * n}].length;",
}


def measure() -> Iterator[Figure]:
    print("Generated JavaScript in bytes, less white space and the runtime, by repetitions")
    print(f"  {'':20}{''.join(f'{size:9}' for size in _SIZES)}")
    empty_bytes = _compile("")
    for name, shape in _SHAPES.items():
        sizes_bytes = [_compile(shape(size)) - empty_bytes for size in _SIZES]
        exponent = math.log(sizes_bytes[-1] / sizes_bytes[0]) / math.log(_SIZES[-1] / _SIZES[0])
        print(f"  {name:20}{''.join(f'{size:9}' for size in sizes_bytes)}", flush=True)
        yield Figure(
            f"JavaScript's growth: {name}", exponent, target=_LINEAR_EXPONENT, note="exponent"
        )


def _compile(body: str) -> int:
    with source_folder({"Main": _PROGRAM.format(body=body)}) as folder:
        run(REFERENCE, folder, "haxe", "--main", "Main", "--js", "out.js", "-dce", "full")
        return len("".join((folder / "out.js").read_text().split()))
