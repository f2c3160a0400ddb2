"""Reads a CSV file into named tuples, whose annotations say how each column is parsed."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, get_type_hints

MAX_FILE_BYTES = 8 << 20
_MAX_TITLE_LINES = 10
_DECIMAL_COMMA = re.compile(r"<?\s*-?\d+,\d+")
_DECIMAL_POINT = re.compile(r"<?\s*-?\d+\.\d+")
_POINT_FOR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class InputError(Exception):
    """Names the file, the place and the fix."""


class Table[Row](list[Row]):
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lines: list[int] = []

    def require(self, holds: Callable[[Row], object], message: str) -> None:
        for line, row in zip(self.lines, self, strict=True):
            if not holds(row):
                raise InputError(f"{self.path}: line {line}: {message}")

    def require_unique(self, *columns: str) -> None:
        first_lines: dict[object, int] = {}
        for line, row in zip(self.lines, self, strict=True):
            key = tuple(getattr(row, column) for column in columns)
            if (first := first_lines.setdefault(key, line)) != line:
                same = " and ".join(columns)
                raise InputError(f"{self.path}: line {line} repeats the {same} of line {first}")

    def require_rows(self, least: int, most: int) -> None:
        if not least <= len(self) <= most:
            wanted = f"{least} to {most}" if least < most else least
            raise InputError(f"{self.path}: has {len(self)} rows; give {wanted}")


def read_table[Row](path: Path, row_type: Callable[..., Row]) -> Table[Row]:
    """Columns may come in any order or letter case, and others are ignored."""
    hints = get_type_hints(row_type, include_extras=True)
    parsers: dict[str, Any] = {name: hint.__metadata__[0] for name, hint in hints.items()}
    lines = list(io.StringIO(_read_text(path), newline=""))
    start, separator, places = _find_header(path, lines, list(parsers))
    reader = csv.reader(lines[start:], delimiter=separator, strict=True)
    table: Table[Row] = Table(path)
    try:
        header, *rows = [(start + reader.line_num, [it.strip() for it in row]) for row in reader]
    except csv.Error as error:
        place = f"{path}: line {start + reader.line_num}"
        raise InputError(f"{place}: {error}; check its quotation marks") from None
    width = len(header[1])
    commas = separator != "," and _may_have_decimal_commas([it for _, row in rows for it in row])
    for line, cells in rows:
        if not any(cells):
            continue
        if any(cells[width:]):
            raise InputError(f"{path}: line {line} has more cells than the header; remove some")
        values = []
        for (column, parse), index in zip(parsers.items(), places, strict=True):
            text = cells[index] if index < len(cells) else ""
            try:
                values.append(parse(_with_decimal_point(text) if commas else text))
            except ValueError as error:
                place = f"{path}: line {line}, {column}"
                raise InputError(f"{place}: {text[:40]!r} {error}") from None
        table.append(row_type(*values))
        table.lines.append(line)
    return table


def write_table(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """A name that a spreadsheet would take for a formula is refused when it is read."""
    partial = path.with_name(f".{path.name}.partial")
    with partial.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
    partial.replace(path)


def name(text: str) -> str:
    if not text[:1].isalnum() or not text.isprintable() or len(text) > 60:
        raise ValueError("is no name; start with a letter or a digit, and use at most 60")
    return text


def number(least: float, most: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not least <= value <= most:
            raise ValueError(f"is no number from {least:g} to {most:g}; write one such as 12.5")
        return value

    return parse


def year(text: str) -> int:
    """Also of a date in any spelling: its day and month do not matter."""
    found = re.findall(r"(?<!\d)(?:1[89]|2[0-2])\d\d(?=(?:[01]\d[0-3]\d)?(?!\d))", text)
    if len(found) != 1:
        raise ValueError("has no year from 1800 to 2299; write it with four digits")
    return int(found[0])


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"is unknown; write one of {', '.join(choices)}")
        return text.lower()

    return parse


def yes_or_no(text: str) -> bool:
    yes, no = ("yes", "y", "true", "1"), ("no", "n", "false", "0")
    return one_of(*yes, *no)(text) in yes


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path}: is over {MAX_FILE_BYTES >> 20} MB; split the site")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; this file is needed") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line} is not UTF-8; save it as CSV UTF-8") from None


def _find_header(path: Path, lines: list[str], columns: list[str]) -> tuple[int, str, list[int]]:
    """Its line, its separator, and the place of each column."""
    missing = columns
    for start, line in enumerate(lines[:_MAX_TITLE_LINES]):
        for separator in ",;\t|":
            cells = line.lower().split(separator)
            names = ["_".join(cell.replace('"', "").split()) for cell in cells]
            lacking = [column for column in columns if names.count(column) != 1]
            if not lacking:
                return start, separator, [names.index(column) for column in columns]
            missing = min(missing, lacking, key=len)
    raise InputError(f"{path}: the header must have each of these once: {', '.join(missing)}")


def _may_have_decimal_commas(cells: list[str]) -> bool:
    """If one shows, or if no point shows that could only be a decimal one."""
    points = (it for it in cells if _DECIMAL_POINT.fullmatch(it))
    return any(map(_DECIMAL_COMMA.fullmatch, cells)) or all(
        map(_POINT_FOR_THOUSANDS.fullmatch, points)
    )


def _with_decimal_point(text: str) -> str:
    if _POINT_FOR_THOUSANDS.fullmatch(text):
        raise ValueError("is unclear; write no point for thousands, or a comma for decimals")
    return text.replace(",", ".") if _DECIMAL_COMMA.fullmatch(text) else text
