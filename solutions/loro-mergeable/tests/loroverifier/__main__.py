"""Grades /app/loro: rebuild it, then run histories, workloads and Loro's own tests."""

import contextlib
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
from solvable.kit.upstream import Project, TimeAccount, rebuild

_MEMORY_MB = 3000
_DEBUG_HISTORIES_A_FAMILY = 15


def grade(verifier: Verifier) -> Iterator[Check]:
    project = Project.read()
    model = build_model(Path(tempfile.mkdtemp(prefix="model-")))
    if not (yield from rebuild(verifier, project)):
        return
    account = TimeAccount(verifier, "test-time", project.env)
    folder = verifier.sandbox.make_dir("driver")
    with account.turn() as runner:
        compiled = [compile_driver(runner, folder, profile) for profile in ("release", "debug")]
    problems = [finished.stderr[:3000] for finished in compiled if finished.status != 0]
    yield Check("interface", not problems, detail="".join(problems[:1]))
    if problems:
        return

    @contextlib.contextmanager
    def turn(profile: Profile) -> Iterator[Driver]:
        with account.turn(COMMAND_LIMIT_S) as runner:
            yield Driver(replace(runner, memory_mb=_MEMORY_MB), folder / profile)

    yield from _histories(
        verifier, Grader(model, turn, verifier.logs_dir / "failures", verifier.cpus)
    )

    verifier.progress("workloads")
    baseline = Baseline.measure(model, verifier.seed, verifier.cpus)
    with account.turn() as runner:
        checks = list(baseline.checks(verifier, Driver(runner, folder / "release")))
    yield from checks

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
    yield grader.contracts(verifier.seed)
    for family in FAMILIES:
        verifier.progress(f"histories: {family.name}")
        yield grader.generated(family.name, family.histories(verifier.seed), "release")
    numbers = range(-_DEBUG_HISTORIES_A_FAMILY, 0)
    others = [family.history(verifier.seed, number) for family in FAMILIES for number in numbers]
    yield grader.generated("debug-build", others, "debug")
    verifier.note(
        "{histories} histories of {steps} steps were graded. {cut} were cut short where unpatched "
        "Loro contradicts itself".format_map(grader.counts)
    )


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
