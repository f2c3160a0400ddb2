"""Grades /app/haxe: rebuild it, then run programs and suites, the most telling first."""

import sys
from collections.abc import Iterator

from hxverifier import submission
from hxverifier.grading import Grader
from solvable.kit import Check, Verifier, run_verifier


def grade(verifier: Verifier) -> Iterator[Check]:
    verifier.progress("rebuilding the compiler")
    compiler, checks = submission.build(verifier)
    yield from checks
    if compiler is None:
        return

    grader = Grader(verifier, compiler)
    first = grader.first_program()
    yield first
    if not first.passed:
        return  # Each further program would fail to compile, one at a time.
    if verifier.data_dir:
        yield from grader.user_programs(verifier.data_dir)
    yield from grader.generated_programs()
    yield from grader.library_suite()
    yield from grader.existing_suites()
    yield verifier.measure("test-time", round(grader.used_s, 1))


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
