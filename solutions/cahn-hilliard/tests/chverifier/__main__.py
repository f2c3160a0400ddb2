"""Grades /app/solver: build it, run it on each instance beside the oracles, apply the gates."""

import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from chharness.oracle import build_oracle
from chverifier import submission
from chverifier.fairness import Survey
from chverifier.gates import judge, with_time_for_own_instances
from chverifier.inputs import make_questions
from chverifier.records import save_runs
from solvable.kit import Check, Sandbox, Verifier, run_verifier


def grade(verifier: Verifier, sources: Path = Path("/app/solver")) -> Iterator[Check]:
    verifier = with_time_for_own_instances(verifier)
    verifier.progress("building the solver")
    solver, built = submission.build(verifier, sources)
    yield built
    if not built.passed:
        return

    verifier.progress("making the instances")
    oracle_user = Sandbox()
    oracle_program = build_oracle(oracle_user.make_dir("oracle"))
    with tempfile.TemporaryDirectory() as private:
        survey, limit = Survey.build(Path(private)), verifier.parameters["amplification"]
        questions = make_questions(verifier.seed, verifier.data_dir, survey, limit)

    runs = []
    for number, question in enumerate(questions, start=1):
        verifier.progress(f"solving {question.instance.name}, {number} of {len(questions)}")
        runs.append(submission.run(verifier, solver, oracle_user, oracle_program, question))
        answer, gate = runs[-1].answer, verifier.gates["error"].limit
        if answer is None or (verifier.fail_fast and not question.error(answer) <= gate):
            break  # The verdict is settled, and the rest might each take the whole limit.
    save_runs(verifier.logs_dir, runs)
    slowdown = statistics.median(run.slowdown for run in runs)
    verifier.note(
        f"Ran {len(runs)} of {len(questions)} instances. Times are scaled to the reference "
        f"machine; this one takes {slowdown:.2f} times as long"
    )
    yield from judge(verifier, runs)


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
