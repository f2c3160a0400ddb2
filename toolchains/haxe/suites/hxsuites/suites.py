"""How to run each suite, and how to read what it prints."""

import re
from collections.abc import Callable

from hxsuites.launcher import Finished
from hxsuites.outcome import Outcome
from hxsuites.projects import run_projects
from hxsuites.workspace import Workspace

_UNIT_RESULT = re.compile(r"^utest (passed|failed) (\S+) (\d{1,9})$", re.MULTILINE)
_SOURCE_MAP_TARGETS = (("--js", "bin/test.js"), ("--php", "bin/php"))
_SOURCE_MAP_FLAGS = "-cp src -lib sourcemap -D source-map -D analyzer-optimize -dce full"


def optimization(workspace: Workspace) -> Outcome:
    finished = workspace.run("optimization", "haxe", "run.hxml")
    return _count(r"Done (\d{1,9}) tests \(0 failures\)", {"run.hxml": finished})


def nullsafety(workspace: Workspace) -> Outcome:
    files = ("test.hxml", "test-js-es6.hxml")
    runs = {file: workspace.run("nullsafety", "haxe", file) for file in files}
    return _count(r"(\d{1,9}) expected errors spotted", runs)


def sourcemaps(workspace: Workspace) -> Outcome:
    """As its Test.hx does, which would first try to install a library."""
    flags = [*_SOURCE_MAP_FLAGS.split(), "-main", "cases.Trace"]
    runs = {
        target[0]: workspace.run("sourcemaps", "haxe", *target, *flags)
        for target in _SOURCE_MAP_TARGETS
    }
    no_failures = r'"summary": \{(?=[^{}]{0,99}"failures": 0\s)[^{}]{0,99}"assertions": (\d{1,9})'
    return _count(no_failures, runs)


def unit_eval(workspace: Workspace) -> Outcome:
    return _read_unit(workspace.run("unit", "haxe", "compile-macro.hxml"))


def unit_js(workspace: Workspace) -> Outcome:
    compiled = workspace.run("unit", "haxe", "compile-js.hxml")
    if compiled.status != 0:
        return Outcome(0, {"compile-js.hxml": compiled.describe()})
    start = "require('./bin/unit.js').unit.TestMain.main()"
    return _read_unit(workspace.run("unit", "node", "-e", start))


def misc(workspace: Workspace) -> Outcome:
    return run_projects(workspace, "misc/projects")


def misc_extra(workspace: Workspace) -> Outcome:
    return run_projects(workspace, "misc/resolution/projects", "misc/js/projects")


def _count(pattern: str, runs: dict[str, Finished]) -> Outcome:
    tests = sum(int(n) for run in runs.values() for n in re.findall(pattern, run.stdout))
    return Outcome(tests, {name: run.describe() for name, run in runs.items() if run.status != 0})


def _read_unit(finished: Finished) -> Outcome:
    tests, start = 0, 0
    failures: dict[str, str] = {}
    assertions: dict[str, int] = {}
    for match in _UNIT_RESULT.finditer(finished.stdout):
        verdict, name, count = match.groups()
        tests += 1
        assertions[name] = assertions.get(name, 0) + int(count)
        if verdict == "failed":
            failures[name] = finished.stdout[start : match.start()].strip()[:500]
        start = match.end()
    if finished.status != (1 if failures else 0):
        failures["the run"] = finished.describe()
    return Outcome(tests, failures, assertions)


# The quickest first.
SUITES: dict[str, Callable[[Workspace], Outcome]] = {
    "sourcemaps": sourcemaps,
    "nullsafety": nullsafety,
    "optimization": optimization,
    "unit-eval": unit_eval,
    "unit-js": unit_js,
    "misc-extra": misc_extra,
    "misc": misc,
}
