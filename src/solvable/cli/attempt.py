"""The command `attempt`."""

import sys
from argparse import Namespace
from collections import Counter
from dataclasses import fields, replace
from typing import TYPE_CHECKING

from solvable.cli.suite import run_on_tasks
from solvable.harness import needing_extra
from solvable.report.summary import TONES, Row, Summary, Table, duration, quantity
from solvable.report.task_summaries import verify_summary
from solvable.task.finding import find_tasks
from solvable.trial.result import Verdict

if TYPE_CHECKING:
    from solvable.pool.attempting import Attempted, Attempts

_HEADING = ("run", "result", "score", "ended by", "steps", "time", "tokens", "cached", "cost")


def run_attempt(arguments: Namespace) -> int:
    folders = find_tasks(arguments.tasks)
    with needing_extra():
        from solvable.pool.attempting import AttemptRequest, attempting
    request = AttemptRequest(**{f.name: getattr(arguments, f.name) for f in fields(AttemptRequest)})
    if request.overcommit > 1:  # The usual cap of four a core would undo it.
        arguments.jobs = arguments.jobs or sys.maxsize
    procedure = attempting(request, is_local=not arguments.ray)
    return run_on_tasks(arguments, folders, procedure, _summary)


def _summary(attempts: "Attempts") -> Summary:
    """One run is shown with its gates, as `verify` shows it; several, by what failed in each."""
    runs = attempts.runs
    rows = [_row(run, is_alone=len(runs) == 1) for run in runs]
    table = Table("Runs", _HEADING, rows, (2, 4, 5, 6, 7, 8))
    if len(runs) == 1 and not attempts.left_out:
        alone = verify_summary(runs[0].result)
        return replace(alone, command="attempt", tables=[*alone.tables, table])
    counts = Counter(run.result.outcome.verdict for run in runs)
    graded, passed = len(runs) - counts[Verdict.ERROR], counts[Verdict.PASS]
    verdict = "pass" if passed == graded else "fail"
    facts = [attempts.model, f"{passed} of {graded} passed"]
    if unscored := counts[Verdict.ERROR] + attempts.left_out:
        verdict = "error" if counts[Verdict.ERROR] else "incomplete"
        facts.append(f"{unscored} more to run with --resume")
    notes = dict.fromkeys(note for run in runs for note in run.result.outcome.notes)
    closing = f"{attempts.task} ({', '.join(facts)}). Job: {attempts.folder}"
    return Summary("attempt", attempts.task, verdict, closing, [table], list(notes))


def _row(run: "Attempted", *, is_alone: bool) -> Row:
    outcome, totals, works = run.result.outcome, run.totals, run.works.values()
    number = run.result.folder.rpartition("__")[2]
    cells = (
        number,
        outcome.verdict.value,
        quantity(outcome.score),
        ", ".join(dict.fromkeys(work.ended_by or "" for work in works)),
        str(totals.steps),
        duration(sum(work.used_s for work in works)),
        "" if totals.tokens is None else f"{totals.tokens:,}",
        "" if totals.cached_tokens is None else f"{totals.cached_tokens:,}",
        "" if totals.cost_usd is None else f"${totals.cost_usd:,.2f}",
    )
    cause = outcome.reason or f"failed {', '.join(outcome.failed_checks)}"
    detail = "" if is_alone or outcome.passed else f"run {number}: {cause}"
    return Row(cells, TONES[outcome.verdict.value], detail)
