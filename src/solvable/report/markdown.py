"""Summaries as Markdown, such as a hosted CI shows beside a run."""

import re
from collections.abc import Iterator, Sequence

from solvable.kit.text import printable, printable_line
from solvable.report.summary import Summary, Table


def to_markdown(summaries: Sequence[Summary]) -> str:
    return "\n\n".join(block for summary in summaries for block in _blocks(summary)) + "\n"


def _blocks(summary: Summary) -> Iterator[str]:
    verdict = f": {summary.verdict}" if summary.verdict else ""
    yield f"## {summary.command} {_escaped(summary.subject)}{verdict}"
    for table in summary.tables:
        if table.rows:
            yield from (f"### {table.title}", "\n".join(_lines(table)))
    for detail in map(printable, summary.details):
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", detail)))
        yield f"{fence}text\n{detail}\n{fence}"
    if summary.notes:
        yield "\n".join(f"- {_escaped(note)}" for note in summary.notes)
    yield _escaped(summary.closing)


def _lines(table: Table) -> Iterator[str]:
    yield f"| {' | '.join(table.heading)} |"
    columns = range(len(table.heading))
    yield f"|{'|'.join('--:' if index in table.right_aligned else '---' for index in columns)}|"
    for row in table.rows:
        yield f"| {' | '.join(map(_escaped, row.cells))} |"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$@!]|:(?=//)", r"\\\g<0>", printable_line(text))
