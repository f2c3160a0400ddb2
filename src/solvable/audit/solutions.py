"""The reference and the accepted solutions must pass; the starter and the wrong ones must not."""

from collections import Counter
from collections.abc import Sequence

from solvable.audit.context import AuditContext
from solvable.audit.records import AuditCheck, Status
from solvable.pool.batch import Batch
from solvable.pool.scheduler import Plan
from solvable.task.solutions import REFERENCE, STARTER, catchers, solution_folders, solution_in
from solvable.trial.result import Result, Verdict
from solvable.trial.solvers import ScriptSolver

_REPEATING_S = 60
_LEAST_REPEATS, _MOST_REPEATS = 2, 20


def ending(result: Result) -> str:
    outcome = result.outcome
    if outcome.verdict is Verdict.FAIL and outcome.failed_checks:
        return f"failed on {', '.join(outcome.failed_checks)}"
    if outcome.passed:
        return "passed"
    return f"ended in {outcome.verdict}: {outcome.reason}".rstrip(": ")


def misses_its_checks(result: Result, checks: Sequence[str]) -> bool:
    """Whether it names checks, and failed on none of them."""
    return bool(checks) and not set(checks) & set(result.outcome.failed_checks)


def must_pass(name: str, result: Result | None) -> AuditCheck:
    if result is None:
        return AuditCheck("solutions", name, "left out")
    if result.outcome.passed:
        return AuditCheck("solutions", name, "ok", "passed")
    fix = "Mend the solution or the verifier; a task that nothing solves measures nothing."
    return AuditCheck("solutions", name, "finding", ending(result), fix, result.folder)


def must_fail(name: str, result: Result | None, checks: list[str]) -> AuditCheck:
    if result is None:
        return AuditCheck("solutions", name, "left out")
    outcome, evidence = result.outcome, ending(result)
    if outcome.passed:
        fix = "Add a check or an input that this solution gets wrong."
    elif outcome.verdict is Verdict.ERROR:
        fix = "Make the verifier write a reward of 0 whatever the submission does."
    elif misses_its_checks(result, checks):
        evidence += f", but it names {' or '.join(checks)}"
        fix = (
            "Mend the solution so that only its stated fault is left, or the check that missed it."
        )
    else:
        return AuditCheck("solutions", name, "ok", evidence)
    return AuditCheck("solutions", name, "finding", evidence, fix, result.folder)


def check_shipped_solutions(batch: Batch) -> Plan[list[AuditCheck]]:
    folders = solution_folders(batch.task)
    solutions = {name: ScriptSolver(solution_in(folder, name)) for name, folder in folders.items()}
    named = {n: catchers(folder) for n, folder in folders.items() if n.startswith("wrong/")}
    timed = batch.task.is_timed
    quick = yield [batch.trial(n, s, timed=timed, fail_fast=True) for n, s in solutions.items()]
    # The first check to fail need not be the one that a solution names.
    whole = yield [
        batch.trial(f"{name} whole", solutions[name], timed=timed)
        for name, checks in named.items()
        if name in quick and _stopped_early(quick[name], checks)
    ]

    def result(name: str) -> Result | None:
        first: Result | None = quick.get(name)
        again = first and _stopped_early(first, named.get(name, []))
        return whole.get(f"{name} whole") if again else first

    return [
        must_fail(name, result(name), named[name])
        if name in named
        else must_pass(name, result(name))
        for name in solutions
    ]


def _stopped_early(result: Result, checks: list[str]) -> bool:
    stopped = any(note.startswith("Stopped at the first") for note in result.outcome.notes)
    return stopped and misses_its_checks(result, checks)


def check_flakiness(
    audit: AuditContext, starter: Result | None, repeats: int | None
) -> Plan[list[AuditCheck]]:
    """By default as many repeats as fit in a minute, from 2 to 20, and half that of the starter."""
    if repeats is None:
        fitting = int(_REPEATING_S / max(audit.reference.wall_s, 1))
        repeats = min(max(fitting, _LEAST_REPEATS), _MOST_REPEATS)
    batch = audit.batch
    subjects = [(REFERENCE, audit.reference, repeats), (STARTER, starter, repeats // 2)]
    trials = {
        solution.name: [
            batch.trial(
                f"{solution.name} again {number + 1}",
                ScriptSolver(solution),
                timed=batch.task.is_timed,
                fail_fast=True,
            )
            for number in range(count)
        ]
        for solution, _, count in subjects
    }
    values = yield [trial for group in trials.values() for trial in group]
    checks = []
    for solution, first, count in subjects:
        results = [values[trial.key] for trial in trials[solution.name] if trial.key in values]
        if first and count:
            checks.append(_steadiness(solution.name, [first, *results]))
    return checks


def _steadiness(name: str, results: list[Result]) -> AuditCheck:
    verdicts = Counter(result.outcome.verdict.value for result in results)
    verdicts["error"] += sum(r.attempts - 1 for r in results)
    evidence = ", ".join(f"{count} {verdict}" for verdict, count in (+verdicts).items())
    if len(+verdicts) == 1:
        status: Status = "ok" if len(results) > 1 else "left out"
        return AuditCheck("flakiness", name, status, evidence)
    odd = min(results, key=lambda r: (r.attempts == 1, verdicts[r.outcome.verdict.value]))
    fix = "Take every random choice from the seed, and wait for events rather than for a time."
    return AuditCheck(
        "flakiness", name, "finding", f"one submission got {evidence}", fix, odd.folder
    )
