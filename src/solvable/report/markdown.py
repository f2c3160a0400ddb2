"""Sheets as Markdown, such as a hosted CI shows beside a run."""

import re
from collections.abc import Iterator, Sequence

from solvable.kit.text import printable, printable_line
from solvable.report.sheet import Sheet, Table


def to_markdown(sheets: Sequence[Sheet]) -> str:
    return "\n\n".join(block for sheet in sheets for block in _blocks(sheet)) + "\n"


def _blocks(sheet: Sheet) -> Iterator[str]:
    verdict = f": {sheet.verdict}" if sheet.verdict else ""
    yield f"## {sheet.command} {_escaped(sheet.subject)}{verdict}"
    for table in sheet.tables:
        if table.rows:
            yield from (f"### {table.title}", "\n".join(_lines(table)))
    for detail in map(printable, sheet.details):
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", detail)))
        yield f"{fence}text\n{detail}\n{fence}"
    if sheet.notes:
        yield "\n".join(f"- {_escaped(note)}" for note in sheet.notes)
    yield _escaped(sheet.closing)


def _lines(table: Table) -> Iterator[str]:
    yield f"| {' | '.join(table.heading)} |"
    columns = range(len(table.heading))
    yield f"|{'|'.join('--:' if index in table.right_aligned else '---' for index in columns)}|"
    for row in table.rows:
        yield f"| {' | '.join(map(_escaped, row.cells))} |"


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~#$@!]|:(?=//)", r"\\\g<0>", printable_line(text))
