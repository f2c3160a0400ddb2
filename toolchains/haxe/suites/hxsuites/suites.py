"""How to run each suite that task.toml declares, and how to read what it prints."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from hxsuites.projects import run_projects
from solvable.kit.upstream import Canaries, Finished, Runner, Suite, SuiteResult

_UNIT_RESULT = re.compile(r"^utest (passed|failed) (\S+) (\d{1,9})$", re.MULTILINE)
_SOURCE_MAPS = r'"summary": \{(?=[^{}]{0,99}"failures": 0\s)[^{}]{0,99}"assertions": (\d{1,9})'
# These suites have their own answers, beside the build files in these folders.
_EXTRAS = ("resolution", "js", "neko", "python", "compiler_loops")
_PROJECTS = {"misc": ("projects",), "misc-extra": [f"{name}/projects" for name in _EXTRAS]}
_TARGETS = ("eval", "neko", "python")
# These depend on clocks, so a busy machine can fail a test. A broken compiler fails it each time.
_TRIES = {"server": 2} | {f"threads-{target}": 3 for target in _TARGETS}


def run_suite(
    suite: Suite,
    runner: Runner,
    jobs: int,
    plant: Callable[[Path], Canaries] = lambda _: Canaries(),
) -> SuiteResult:
    if suite.name in _PROJECTS:
        return run_projects(suite, _PROJECTS[suite.name], runner, jobs)
    read = READERS[suite.name]
    for _ in range(_TRIES.get(suite.name, 1)):
        result = suite.run(runner, read, plant)
        if not result.regressions(suite.baseline(read)):
            break
    return result


def _read_counts(pattern: str, runs: Sequence[Finished]) -> SuiteResult:
    tests = sum(int(count) for run in runs for count in re.findall(pattern, run.stdout))
    return SuiteResult(tests, _failed_commands(runs))


def _failed_commands(runs: Sequence[Finished]) -> dict[str, str]:
    return {f"command {n}": run.describe() for n, run in enumerate(runs, 1) if run.status != 0}


def _read_unit(runs: Sequence[Finished]) -> SuiteResult:
    """The last command runs the tests; any before it compile them."""
    *compilations, finished = runs
    if failed := [run for run in compilations if run.status != 0]:
        return SuiteResult(0, {"compiling": failed[0].describe()})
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
    return SuiteResult(tests, failures, assertions)


def _read_verdicts(runs: Sequence[Finished]) -> SuiteResult:
    """For tests whose number of assertions depends on timing or on the machine."""
    return replace(_read_unit(runs), assertions={})


def _read_status(runs: Sequence[Finished]) -> SuiteResult:
    return SuiteResult(len(runs), _failed_commands(runs))


READERS: dict[str, Callable[[Sequence[Finished]], SuiteResult]] = {
    "sourcemaps": partial(_read_counts, _SOURCE_MAPS),
    "nullsafety": partial(_read_counts, r"(\d{1,9}) expected errors spotted"),
    "optimization": partial(_read_counts, r"Done (\d{1,9}) tests \(0 failures\)"),
    "es6": _read_status,
    **{f"unit-{target}": _read_unit for target in ("js", *_TARGETS)},
    **dict.fromkeys(("python-import", "display", "server"), _read_verdicts),
    **{f"{name}-{target}": _read_verdicts for name in ("sys", "threads") for target in _TARGETS},
}
