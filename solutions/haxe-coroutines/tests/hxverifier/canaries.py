"""Adds tests from the seed to the compiler's suites, so that no remembered summary is right."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

from solvable.kit.upstream import Canaries


def plant(suite: str, seed: int, folder: Path) -> Canaries:
    """`folder` is a copy of the suite's."""
    planters: dict[str, tuple[Callable[[Path, random.Random], Canaries], str]] = {
        "unit": (partial(_plant_case, "unit.issues", "unit.Test"), "src/unit/issues"),
        "optimization": (_plant_optimization, "src/issues"),
        "nullsafety": (_plant_nullsafety, "src/cases/TestAbstract.hx"),
        "sourcemaps": (_plant_sourcemaps, "src/cases/Trace.hx"),
    }
    for name in ("display", "server", "threads"):
        planters[name] = (partial(_plant_case, "cases", "utest.Test"), "src/cases")
    if (kind := suite.partition("-")[0]) not in planters:
        return Canaries()  # The suite lists its tests, and so would not find more.
    planter, place = planters[kind]
    return planter(folder / place, random.Random(f"{seed} {suite} canaries"))


def _plant_case(package: str, parent: str, folder: Path, draw: random.Random, /) -> Canaries:
    name = f"Issue{draw.randrange(20_000, 100_000)}"
    methods, failing = [], set()
    for number in range(draw.randint(30, 60)):
        count, error = draw.randint(2, 99), draw.randint(0, 1)
        total = sum(range(count)) + error
        body = f"var sum = 0; for (i in 0...{count}) sum += i; utest.Assert.equals({total}, sum);"
        methods.append(f"function test{number}() {{ {body} }}")
        if error:
            failing.add(f"{package}.{name}.test{number}")
    source = f"package {package};\nclass {name} extends {parent} {{\n{_join(methods)}}}\n"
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
