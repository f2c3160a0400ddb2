"""Grades /app/haxe: rebuild it, then run programs and suites, the most telling first."""

import sys
from collections.abc import Iterator

from hxverifier.grading import Grader
from solvable.kit import Check, Verifier, run_verifier
from solvable.kit.upstream import Project, rebuild


def grade(verifier: Verifier) -> Iterator[Check]:
    project = Project.read()
    if not (yield from rebuild(verifier, project)):
        return

    grader = Grader(verifier, project)
    first = grader.first_program()
    yield first
    if not first.passed:
        return  # Each further program would fail to compile, one at a time.
    if verifier.data_dir:
        yield from grader.user_programs(verifier.data_dir)
    yield from grader.generated_programs()
    yield from grader.library_suite()
    yield grader.work()
    yield from grader.existing_suites()
    yield grader.account.check()


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
