"""CadQuery's own tests, and the unpatched package's answers where no report could be trusted.

The tests share a process with the submission, which could say that all passed. So each has a name
drawn afresh, and among them are twins with one assertion negated, which must fail.
"""

import ast
import copy
import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import TypeGuard

from cadverifier.isolated import IsolatedWorker

PRISTINE = Path("/opt/cadquery")
# All of those in the file, which pass on the starter.
TEST_COUNT = 93
_TWIN_SHARE = 0.4
_LEGACY_DRAWS = 3


def disguise(source: str, draw: random.Random) -> tuple[str, dict[str, str | None]]:
    """The new source, and the real name of each of its tests, or None for a twin."""
    module = ast.parse(source)
    # A later function of one name replaces an earlier one.
    tests = {node.name: node for node in module.body if _is_test(node)}
    functions: list[tuple[ast.FunctionDef, str | None]] = [(tests[name], name) for name in tests]
    for test in tests.values():
        twin = copy.deepcopy(test)
        assertions = [each for each in twin.body if isinstance(each, ast.Assert)]
        if assertions and draw.random() < _TWIN_SHARE:
            negated = draw.choice(assertions)
            negated.test = ast.UnaryOp(ast.Not(), negated.test)
            functions.append((twin, None))
    draw.shuffle(functions)
    names = {}
    for function, name in functions:
        function.name = f"test_{draw.getrandbits(48):012x}"
        names[function.name] = name
    others = [node for node in module.body if not _is_test(node)]
    module.body = [*others, *(function for function, _ in functions)]
    return ast.unparse(module), names


def _is_test(node: ast.stmt) -> TypeGuard[ast.FunctionDef]:
    return isinstance(node, ast.FunctionDef) and node.name.startswith("test_")


def check_upstream_tests(probe: IsolatedWorker) -> list[str]:
    source = (PRISTINE / "tests/test_assembly.py").read_text(encoding="utf-8")
    disguised, names = disguise(source, random.SystemRandom())
    folder = probe.give({"test_assembly.py": disguised.encode()})
    outcomes = probe.call("run_tests", path=str(folder / "test_assembly.py"))
    if not isinstance(outcomes, dict):
        return ["the tests did not run"]
    faults, count, failed_twins = [], 0, set()
    for case, failure in outcomes.items():
        token, bracket, parameters = case.partition("[")
        if name := names.get(token):
            count += 1
            faults += [f"{name}{bracket}{parameters}: {failure}"] if failure else []
        elif failure:
            failed_twins.add(token)
    if failed_twins != {token for token, name in names.items() if name is None}:
        return ["the tests did not run, or their report is false"]
    return faults or ([] if count == TEST_COUNT else [f"{count} tests ran"])


def check_old_behaviour(
    seed: int, pristine: IsolatedWorker, probe: IsolatedWorker
) -> Iterator[str]:
    """The answers depend on the seed, so they can be neither remembered nor claimed."""
    for number in range(_LEGACY_DRAWS):
        key = f"{random.Random(f'{seed} legacy {number}').getrandbits(64):x}"
        expected, observed = (
            each.call("legacy", seed=key, folder=str(each.folder)) for each in (pristine, probe)
        )
        for subject, value in expected.items():
            found = observed.get(subject) if isinstance(observed, dict) else None
            if not _agrees(value, found):
                yield f"{subject} gives {found!r:.300}, and in 2.5.2 {value!r:.300}"


def _agrees(expected: object, observed: object) -> bool:
    if isinstance(expected, list) and isinstance(observed, list):
        return len(expected) == len(observed) and all(map(_agrees, expected, observed))
    if isinstance(expected, float) and isinstance(observed, float):
        return math.isclose(expected, observed, rel_tol=1e-5, abs_tol=1e-4)
    return expected == observed
