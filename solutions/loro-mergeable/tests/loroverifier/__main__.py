"""Grades /app/loro: rebuild it, then run histories, workloads and Loro's own tests."""

import contextlib
import math
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from loroverifier import canaries
from loroverifier.costs import Baseline
from loroverifier.driver import Driver, Profile, build_model, compile_driver
from loroverifier.families import FAMILIES
from loroverifier.grading import COMMAND_LIMIT_S, Grader
from loroverifier.user_histories import read_histories
from solvable.kit import Check, Verifier, run_verifier
from solvable.kit.upstream import Project, TimeAccount, build, lay_over

_MEMORY_MB = 3000
_DEBUG_HISTORIES_A_FAMILY = 15
_RELEASE_BUILD = "cargo build --frozen --features loro/jsonpath -j $JOBS -p loro --release"


def grade(verifier: Verifier) -> Iterator[Check]:
    """The debug profile takes most of the build, so it waits until a check needs it."""
    project = Project.read()
    model = build_model(Path(tempfile.mkdtemp(prefix="model-")))
    verifier.progress("rebuilding the release profile")
    lay_over(verifier, project)
    built, release_time = build(verifier, replace(project, build_command=_RELEASE_BUILD))
    yield built
    if not built.passed:
        yield release_time
        return
    account = TimeAccount(verifier, "test-time", project.env)
    folder = verifier.sandbox.make_dir("driver")

    def problem_compiling(profile: Profile) -> str:
        with account.turn() as runner:
            finished = compile_driver(runner, folder, profile)
        return "" if finished.status == 0 else f"rustc {finished.ending}\n{finished.stderr[:3000]}"

    @contextlib.contextmanager
    def turn(profile: Profile, command_limit_s: float = COMMAND_LIMIT_S) -> Iterator[Driver]:
        with account.turn(command_limit_s) as runner:
            yield Driver(replace(runner, memory_mb=_MEMORY_MB), folder / profile)

    problem = problem_compiling("release")
    yield Check("interface", not problem, detail=problem)
    if problem:
        return
    grader = Grader(model, turn, verifier.logs_dir / "failures", verifier.cpus)
    yield from _histories(verifier, grader)
    yield grader.contracts(verifier.seed)

    verifier.progress("workloads")
    baseline = Baseline.measure(model, verifier.seed, verifier.cpus)
    with turn("release", math.inf) as submission:
        checks = list(baseline.checks(verifier, submission))
    yield from checks

    verifier.progress("rebuilding the debug profile")
    built, debug_time = build(verifier, project)
    problem = problem_compiling("debug") if built.passed else built.detail
    yield Check("debug-build", not problem, detail=problem)
    yield verifier.measure("build-time", sum(it.value or 0 for it in (release_time, debug_time)))
    if problem:
        return
    numbers = range(-_DEBUG_HISTORIES_A_FAMILY, 0)
    others = [family.history(verifier.seed, number) for family in FAMILIES for number in numbers]
    yield grader.generated("assertions", others, "debug")
    verifier.note(
        "{histories} histories of {steps} steps were graded. {cut} were cut short, where the model "
        "gives no single answer".format_map(grader.counts)
    )

    verifier.progress("Loro's tests")
    suite = project.suites["integration"]
    with account.turn() as runner:
        result = suite.run(runner, plant=partial(canaries.plant, verifier.seed))
    yield suite.check(result)
    yield account.check()


def _histories(verifier: Verifier, grader: Grader) -> Iterator[Check]:
    if verifier.data_dir:
        truths = grader.truths(read_histories(verifier.data_dir))
        for truth in (truth for truth in truths if truth.fault):
            step = len(truth.history.steps) + 1
            verifier.note(f"{truth.history.name} ends before step {step}: {truth.fault}")
        yield grader.judge("your-histories", truths, "release")
    for family in FAMILIES:
        verifier.progress(f"histories: {family.name}")
        yield grader.generated(family.name, family.histories(verifier.seed), "release")


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
