"""Grades /app/ocaml. Its first stage takes most programs, so a wrong one is told before the
bootstrap. The bootstrapped compiler takes the rest, real libraries and OCaml's own tests."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from mlverifier import canaries
from mlverifier.case import BOOTSTRAPPED_WAYS, FIRST_STAGE_WAYS, in_ways
from mlverifier.compiler import SUBMITTED, Compiler
from mlverifier.grading import COMMAND_LIMIT_S, Grader, families
from mlverifier.real_code import check_real_code
from mlverifier.user_programs import read_programs
from solvable.kit import Check, Verifier, run_verifier
from solvable.kit.upstream import Project, TimeAccount, build, rebuild

_MEMORY_MB = 1500


def grade(verifier: Verifier) -> Iterator[Check]:
    project = Project.read()
    first_stage = replace(project, build_command="ocaml-rebuild --first-stage")
    if not (yield from rebuild(verifier, first_stage)):
        return
    account = TimeAccount(verifier, "test-time", project.env)

    @contextlib.contextmanager
    def submitted(ocamlc: str = "ocamlc.opt") -> Iterator[Compiler]:
        with account.turn(COMMAND_LIMIT_S) as runner:
            yield Compiler(replace(runner, memory_mb=_MEMORY_MB), SUBMITTED, ocamlc)

    grader = Grader(partial(submitted, "ocamlc"), verifier.logs_dir / "failures", verifier.cpus)
    all_cases = []
    for name, cases in families(verifier.seed):
        verifier.progress(f"programs: {name}")
        yield grader.check(name, in_ways(cases, FIRST_STAGE_WAYS))
        all_cases += cases

    verifier.progress("bootstrapping")
    second_stage = replace(project, build_command="ocaml-rebuild --bootstrap")
    bootstrapped, bootstrap_time = build(verifier, second_stage, "bootstrap")
    yield from (bootstrapped, bootstrap_time)
    if not bootstrapped.passed:
        return

    grader = replace(grader, turn=submitted)
    if verifier.data_dir:
        yield grader.check("your-programs", read_programs(verifier.data_dir))
    for way in BOOTSTRAPPED_WAYS:
        verifier.progress(f"programs: {way}")
        yield grader.check(way, in_ways(all_cases, (way,)))

    verifier.progress("real libraries")
    yield check_real_code(submitted, grader.failures_dir, verifier.cpus)

    verifier.progress("OCaml's tests")
    suite = project.suites["front-end"]
    with account.turn() as runner:
        result = suite.run(runner, plant=partial(canaries.plant, verifier.seed))
    yield suite.check(result)
    yield account.check()


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
