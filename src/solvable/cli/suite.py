"""What `verify`, `calibrate` and `audit` share: run the pool, show each task, sum up."""

import contextlib
import math
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from solvable.cli import exit_codes
from solvable.cli.outputs import Outputs
from solvable.cli.terminal import TerminalProgress
from solvable.errors import InfrastructureError, UsageError
from solvable.pool.scheduler import Budget
from solvable.pool.suite import Entry, PoolSettings, Procedure, Unchanged, run_suite
from solvable.report.summary import Summary
from solvable.report.text import closing_line, to_text
from solvable.trial.options import Options, PassRule

_EXIT_CODES = {
    **dict.fromkeys(("pass", "unchanged"), exit_codes.PASSED),
    **dict.fromkeys(("error", "incomplete", "left out"), exit_codes.INFRASTRUCTURE),
    "invalid": exit_codes.USAGE,
}


def exit_code(summary: Summary) -> int:
    return _EXIT_CODES.get(summary.verdict, exit_codes.FAILED)


def options_from(arguments: Namespace) -> Options:
    return Options(
        data=arguments.data,
        seed=arguments.seed,
        base=arguments.base,
        bases=arguments.bases,
        rule=PassRule(arguments.reward, arguments.threshold),
        fail_fast=getattr(arguments, "fail_fast", False),
    )


def run_on_tasks(
    arguments: Namespace,
    folders: Sequence[Path],
    procedure: Procedure[Any],
    summary_of: Callable[[Any], Summary],
    default_budget_s: float = math.inf,
) -> int:
    outputs = Outputs(arguments)
    budget = Budget(60 * arguments.budget) if arguments.budget else Budget(each_s=default_budget_s)
    settings = PoolSettings(
        arguments.engine, arguments.jobs, arguments.resume, arguments.changed, budget, arguments.ray
    )
    summaries, documents = [], []
    with TerminalProgress() as progress:
        entries = run_suite(folders, procedure, options_from(arguments), settings, progress)
        with contextlib.closing(entries):
            while entry := _next_aside(entries):
                if len(folders) == 1 and isinstance(entry.value, Exception):
                    raise entry.value
                summary, document = _present(arguments.command, entry, summary_of)
                summaries.append(summary)
                documents.append(document)
                progress.clear()
                if outputs.shows_table:
                    is_brief = len(folders) > 1 and arguments.command == "verify"
                    shown = closing_line if is_brief and not exit_code(summary) else to_text
                    print(shown(summary), end="\n\n" if len(folders) > 1 and not is_brief else "\n")
    suite = {"schema": 1, "kind": "suite", "tasks": documents}
    outputs.write(suite if len(folders) > 1 else documents[0], summaries)
    if len(folders) > 1 and outputs.shows_table:
        counts = Counter(summary.verdict for summary in summaries)
        print(f"{len(summaries)} tasks: {', '.join(f'{n} {word}' for word, n in counts.items())}")
    return max(map(exit_code, summaries))


def _next_aside(entries: Iterator[Entry[Any]]) -> Entry[Any] | None:
    """Ray prints its warnings to standard output, which is for results."""
    with contextlib.redirect_stdout(sys.stderr):
        return next(entries, None)


def _present(
    command: str, entry: Entry[Any], summary_of: Callable[[Any], Summary]
) -> tuple[Summary, dict[str, Any]]:
    value, notes = entry.value, []
    if isinstance(value, Unchanged):
        verdict, reason = "unchanged", f"skipped, since it passed as it is in {value.folder}"
    elif value is None:
        verdict, reason = "left out", "the budget ran out; add --resume to go on"
    elif isinstance(value, UsageError | InfrastructureError):
        verdict = "invalid" if isinstance(value, UsageError) else "error"
        reason, notes = "not run", [str(value)]
    else:
        return summary_of(value), value.document()
    document = {"task": entry.task, "verdict": verdict, "reason": notes[0] if notes else reason}
    summary = Summary(command, entry.task, verdict, f"{entry.task}: {reason}", notes=notes)
    return summary, {"schema": 1, "kind": "not-run", **document}
