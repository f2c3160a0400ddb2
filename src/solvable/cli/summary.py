"""A sheet, as a terminal shows it: tables, what needs explaining, and one closing line."""

from collections.abc import Iterator

from solvable.cli.terminal import GREEN, RED, YELLOW, paint, table
from solvable.kit.text import printable, printable_line
from solvable.report.sheet import TONES, Sheet, Table

_COLOURS = {"bad": RED, "doubtful": YELLOW}
_MAX_ROWS = 200


def summarise(sheet: Sheet) -> str:
    sections = [
        *("\n".join(_lines(shown)) for shown in sheet.tables if shown.rows),
        *map(printable, sheet.details),
        printable("\n".join(f"note: {note}" for note in sheet.notes)),
        closing_line(sheet),
    ]
    return "\n\n".join(section for section in sections if section)


def closing_line(sheet: Sheet) -> str:
    if not sheet.verdict:
        return printable_line(sheet.closing)
    colour = GREEN if sheet.verdict == "pass" else _COLOURS.get(TONES[sheet.verdict], YELLOW)
    return f"{paint(sheet.verdict.upper(), colour)} {printable_line(sheet.closing)}"


def _lines(shown: Table) -> Iterator[str]:
    rows = shown.rows[:_MAX_ROWS]
    first, *lines = table([shown.heading, *(row.cells for row in rows)], shown.right_aligned)
    yield first
    for row, line in zip(rows, lines, strict=True):
        yield paint(line, _COLOURS[row.tone]) if row.tone in _COLOURS else line
    if len(shown.rows) > _MAX_ROWS:
        yield f"… and {len(shown.rows) - _MAX_ROWS} more, which --json has"
