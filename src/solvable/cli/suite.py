"""What `verify`, `calibrate` and `audit` share: run the pool, show each task, sum up."""

import contextlib
import math
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from solvable.cli import exit_codes
from solvable.cli.outputs import Outputs
from solvable.cli.terminal import TerminalProgress
from solvable.pool.scheduler import Budget
from solvable.pool.suite import Entry, PoolSettings, Procedure, run_suite
from solvable.report.summary import Summary
from solvable.report.task_summaries import not_run_summary
from solvable.report.text import closing_line, to_text
from solvable.trial.options import Options, PassRule

_EXIT_CODES = {
    **dict.fromkeys(("pass", "unchanged"), exit_codes.PASSED),
    **dict.fromkeys(("error", "incomplete", "left out"), exit_codes.INFRASTRUCTURE),
    **dict.fromkeys(("invalid", "unsupported"), exit_codes.USAGE),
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
    namesakes = Counter(folder.resolve().name for folder in folders)
    with TerminalProgress() as progress:
        entries = run_suite(folders, procedure, options_from(arguments), settings, progress)
        with contextlib.closing(entries):
            while entry := _next_aside(entries):
                if len(folders) == 1 and isinstance(entry.value, Exception):
                    raise entry.value
                summary, document = _present(arguments.command, entry, summary_of)
                if namesakes[entry.task] > 1:
                    closing = f"{summary.closing} (the task in {entry.folder})"
                    summary = replace(summary, subject=str(entry.folder), closing=closing)
                summaries.append(summary)
                documents.append(document)
                progress.clear()
                if outputs.shows_table:
                    is_brief = len(folders) > 1 and arguments.command == "verify"
                    shown = closing_line if is_brief and not exit_code(summary) else to_text
                    print(shown(summary), end="\n\n" if len(folders) > 1 and not is_brief else "\n")
    # Several attempts at one task are a suite already, and suites do not nest.
    results = [
        each for d in documents for each in (d["tasks"] if d.get("kind") == "suite" else [d])
    ]
    suite = {"schema": 1, "kind": "suite", "tasks": results}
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
    if entry.not_run:
        return not_run_summary(command, entry.not_run), entry.not_run.document()
    result: Any = entry.value
    return summary_of(result), result.document()
