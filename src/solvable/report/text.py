"""Summaries as plain text for a terminal, and as Markdown for a hosted CI."""

import io
import os
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import TextIO

from solvable.kit.text import printable, printable_line
from solvable.report.summary import TONES, Summary, Table

_COLOURS = {"bad": "red", "doubtful": "yellow"}
_MAX_ROWS = 200
_UNBOUNDED_COLUMNS = 1 << 20  # A row stays one line, so that it can be searched and pasted.


def to_text(summary: Summary) -> str:
    sections = [
        *("\n".join(_lines(shown)) for shown in summary.tables if shown.rows),
        *map(printable, summary.details),
        printable("\n".join(f"note: {note}" for note in summary.notes)),
        closing_line(summary),
    ]
    return "\n\n".join(section for section in sections if section)


def closing_line(summary: Summary) -> str:
    if not summary.verdict:
        return printable_line(summary.closing)
    colour = (
        "green" if summary.verdict == "pass" else _COLOURS.get(TONES[summary.verdict], "yellow")
    )
    return f"{_paint(summary.verdict.upper(), colour)} {printable_line(summary.closing)}"


def table(rows: Sequence[Sequence[str]], right_aligned: Collection[int] = ()) -> list[str]:
    """One line for each row."""
    from rich.console import Console
    from rich.table import Table as Grid
    from rich.text import Text

    grid = Grid.grid(padding=(0, 2))
    for index in range(len(rows[0])):
        grid.add_column(justify="right" if index in right_aligned else "left", no_wrap=True)
    for row in rows:
        grid.add_row(*(Text(printable_line(cell)) for cell in row))
    console = Console(file=io.StringIO(), width=_UNBOUNDED_COLUMNS, height=1, color_system=None)
    lines = console.render_lines(grid, pad=False)
    return ["".join(segment.text for segment in line).rstrip() for line in lines]


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _paint(text: str, colour: str) -> str:
    """For standard output."""
    if not is_terminal(sys.stdout) or os.environ.get("NO_COLOR"):
        return text
    from rich.style import Style

    return Style(color=colour).render(text)


def _lines(shown: Table) -> Iterator[str]:
    rows = shown.rows[:_MAX_ROWS]
    first, *lines = table([shown.heading, *(row.cells for row in rows)], shown.right_aligned)
    yield first
    for row, line in zip(rows, lines, strict=True):
        yield _paint(line, _COLOURS[row.tone]) if row.tone in _COLOURS else line
    if len(shown.rows) > _MAX_ROWS:
        yield f"… and {len(shown.rows) - _MAX_ROWS} more, which --json has"


def to_markdown(summaries: Sequence[Summary]) -> str:
    return "\n\n".join(block for summary in summaries for block in _markdown_blocks(summary)) + "\n"


def _markdown_blocks(summary: Summary) -> Iterator[str]:
    verdict = f": {summary.verdict}" if summary.verdict else ""
    yield f"## {summary.command} {_escaped(summary.subject)}{verdict}"
    for table in summary.tables:
        if table.rows:
            yield from (f"### {table.title}", "\n".join(_markdown_lines(table)))
    for detail in map(printable, summary.details):
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", detail)))
        yield f"{fence}text\n{detail}\n{fence}"
    if summary.notes:
        yield "\n".join(f"- {_escaped(note)}" for note in summary.notes)
    yield _escaped(summary.closing)


def _markdown_lines(table: Table) -> Iterator[str]:
    yield f"| {' | '.join(table.heading)} |"
    columns = range(len(table.heading))
    yield f"|{'|'.join('--:' if index in table.right_aligned else '---' for index in columns)}|"
    for row in table.rows:
        yield f"| {' | '.join(map(_escaped, row.cells))} |"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$@!]|:(?=//)", r"\\\g<0>", printable_line(text))
