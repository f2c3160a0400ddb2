"""Adds tests from the seed to the compiler's suites, so that no remembered summary is right."""

import random
from collections.abc import Callable
from pathlib import Path

from solvable.kit.upstream import Canaries


def plant(suite: str, seed: int, folder: Path) -> Canaries:
    """`folder` is a copy of the suite's."""
    planter, place = {
        "unit-eval": (_plant_unit, "src/unit/issues"),
        "unit-js": (_plant_unit, "src/unit/issues"),
        "optimization": (_plant_optimization, "src/issues"),
        "nullsafety": (_plant_nullsafety, "src/cases/TestAbstract.hx"),
        "sourcemaps": (_plant_sourcemaps, "src/cases/Trace.hx"),
    }[suite]
    return planter(folder / place, random.Random(f"{seed} {suite} canaries"))


def _plant_unit(folder: Path, draw: random.Random, /) -> Canaries:
    name = f"Issue{draw.randrange(20_000, 100_000)}"
    methods, failing = [], set()
    for number in range(draw.randint(30, 60)):
        count, error = draw.randint(2, 99), draw.randint(0, 1)
        total = sum(range(count)) + error
        body = f"var sum = 0; for (i in 0...{count}) sum += i; eq({total}, sum);"
        methods.append(f"function test{number}() {{ {body} }}")
        if error:
            failing.add(f"unit.issues.{name}.test{number}")
    source = f"package unit.issues;\nclass {name} extends unit.Test {{\n{_join(methods)}}}\n"
    (folder / f"{name}.hx").write_text(source)
    return Canaries(len(methods), frozenset(failing))


def _plant_optimization(folder: Path, draw: random.Random, /) -> Canaries:
    name = f"Issue{draw.randrange(20_000, 100_000)}"
    methods = [
        f"@:js('return {2 * n};') static function test{n}() {{ var a = {n}; return a + a; }}"
        for n in range(draw.randint(10, 200))
    ]
    (folder / f"{name}.hx").write_text(f"package issues;\nclass {name} {{\n{_join(methods)}}}\n")
    return Canaries(len(methods))


def _plant_nullsafety(file: Path, draw: random.Random, /) -> Canaries:
    count = draw.randint(10, 200)
    _insert(
        file, "Validator.shouldFail(", count, "Validator.shouldFail(var v{}:String = null);".format
    )
    return Canaries(2 * count)  # The suite runs for two targets.


def _plant_sourcemaps(file: Path, draw: random.Random, /) -> Canaries:
    count = draw.randint(10, 200)
    test = """expect(trace('{}'), [Js => "console.log", Php => "(Log::$trace)"]);"""
    _insert(file, "expect(", count, test.format)
    return Canaries(2 * count)


def _insert(file: Path, before: str, count: int, line: Callable[[int], str]) -> None:
    added = _join([line(number) for number in range(count)])
    file.write_text(file.read_text().replace(before, added + before, 1))


def _join(lines: list[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
