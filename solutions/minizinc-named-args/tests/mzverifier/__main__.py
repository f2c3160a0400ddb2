"""Grades /app/minizinc: rebuild it, then run models and MiniZinc's own specs."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from mzverifier import canaries
from mzverifier.compiler import SUBMITTED, Compiler
from mzverifier.grading import COMMAND_LIMIT_S, Grader
from mzverifier.user_models import read_cases
from solvable.kit import Check, Verifier, run_verifier
from solvable.kit.upstream import Project, TimeAccount, rebuild

_MEMORY_MB = 1500


def grade(verifier: Verifier) -> Iterator[Check]:
    project = Project.read()
    if not (yield from rebuild(verifier, project)):
        return
    account = TimeAccount(verifier, "test-time", project.env)

    @contextlib.contextmanager
    def turn() -> Iterator[Compiler]:
        with account.turn(COMMAND_LIMIT_S) as runner:
            yield Compiler(replace(runner, memory_mb=_MEMORY_MB), SUBMITTED)

    grader = Grader(turn, verifier.logs_dir / "failures", verifier.cpus)
    if verifier.data_dir:
        verifier.progress("your models")
        yield grader.own_models("your-models", read_cases(verifier.data_dir))
    verifier.progress("generated models")
    yield from grader.generated(verifier.seed)
    verifier.note(
        f"{grader.case_count} models were graded. {len(grader.unusable)} more were left out, "
        "since the unpatched compiler fails on their twins"
    )

    verifier.progress("MiniZinc's specs")
    suite = project.suites["specs"]
    with account.turn() as runner:
        limited = replace(runner, memory_mb=_MEMORY_MB)
        result = suite.run(limited, plant=partial(canaries.plant, verifier.seed))
    yield suite.check(result)
    yield account.check()


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
