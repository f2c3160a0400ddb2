"""Runs from a CSV file, as people and spreadsheets save one."""

import csv
import functools
import io
import json
import re
import sys
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path

from solvable.errors import UsageError, suggest
from solvable.score.catalogue import Catalogue
from solvable.score.runs import AGENT_ERRORS, AgentRun, Skipped, amount

MAX_BYTES = 256 << 20
_REQUIRED = ("model", "task", "passed")
_NUMBERS = ("score", "tokens", "steps", "seconds", "limit_seconds", "cost_usd")
_COLUMNS = (*_REQUIRED, *_NUMBERS, "domain", "error")
_HEADER_LINES, _MOST_PROBLEMS = 20, 10
_TRUTHS = {
    **dict.fromkeys(("1", "1.0", "1,0", "1.00", "true", "t", "yes", "y", "pass", "passed"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "0.00", "false", "f", "no", "n", "fail", "failed"), False),
}
_NOTHING = frozenset(("", "-", "na", "n/a", "nan", "none", "null"))
_TIMEOUT = re.compile(r"(?:agent)?[ _-]?timed?[ _-]?out(?:error)?", re.IGNORECASE)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([,.' \xa0\u202f])\d{3})(?:\1\d{3})*")


class NoHeaderError(UsageError):
    """The file is some other CSV file."""


def read_csv(path: Path, catalogue: Catalogue, skipped: list[Skipped]) -> list[AgentRun]:
    text = unicodedata.normalize("NFC", _decode(path))
    lines = io.StringIO(text, newline="")
    header, separator, header_line = _find_header(path, lines)
    if repeated := [name for name in _COLUMNS if header.count(name) > 1]:
        raise UsageError(f"{path}: line {header_line}: two columns are called {repeated[0]}")
    for name in header:
        if name and name not in _COLUMNS:
            skipped.append(
                Skipped(str(path), f"column {name} is ignored; {suggest(name, _COLUMNS)}")
            )
    point = _decimal_mark(text, separator)
    spellings: dict[tuple[str, str], str] = {}
    runs, problems = [], []
    for number, cells in _rows(path, lines, separator, header_line):
        place = f"{path}: line {number}"
        try:
            if any(cells[len(header) :]):
                raise ValueError(f"has over {len(header)} cells; quote those with {separator!r}")
            row = dict(zip(header, cells, strict=False))
            runs.append(_run(row, place, separator, point, catalogue))
            _require_one_spelling(row, spellings)
        except ValueError as error:
            problems.append(f"{place}: {error}")
            if len(problems) == _MOST_PROBLEMS:
                break
    if problems:
        raise UsageError("\n".join(problems))
    return runs


def _decimal_mark(text: str, separator: str) -> str | None:
    """None if the file does not show it, and its separator allows either."""
    if separator == ",":
        return "."
    cell = rf"(?:^|{re.escape(separator)}) *\d[\d.]*,\d{{1,2}} *(?:$|[\r{re.escape(separator)}])"
    return "," if re.search(cell, text, re.MULTILINE) else None if separator == ";" else "."


def _require_one_spelling(row: Mapping[str, str], spellings: dict[tuple[str, str], str]) -> None:
    """A slip in a name would otherwise split its runs in two."""
    for column in ("model", "task", "domain"):
        name = row.get(column, "")
        if name and (first := spellings.setdefault((column, _folded(name)), name)) != name:
            raise ValueError(f"{column} is {name!r} here and {first!r} above; spell them alike")


@functools.lru_cache(4096)
def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().rstrip(".").split())


def _decode(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path}: is over {MAX_BYTES >> 20} MB; split it")
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        raise NoHeaderError(f"{path}: is a workbook or an archive; save it as CSV")
    try:
        # A bad byte in UTF-8 means another encoding. In UTF-16 it is only half of an emoji.
        encoding = json.detect_encoding(content)
        return content.decode(encoding, "strict" if "utf-8" in encoding else "replace")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise NoHeaderError(f"{path}: line {line}: is not UTF-8; save it as CSV UTF-8") from error


def _column(cell: str) -> str:
    return re.sub(r"[\s-]+", "_", cell.strip().strip('"').lower())


def _find_header(path: Path, lines: io.StringIO) -> tuple[list[str], str, int]:
    """Titles and remarks may come before it."""
    nearest: set[str] = set()
    for number in range(1, _HEADER_LINES + 1):
        line = lines.readline(10_000).replace("\0", "")
        for separator in ",;\t|":
            header = [_column(cell) for cell in next(csv.reader([line], delimiter=separator), [])]
            if set(_REQUIRED) <= set(header):
                return header, separator, number
            nearest = max(nearest, set(_REQUIRED) & set(header), key=len)
    missing = ", ".join(name for name in _REQUIRED if name not in nearest)
    raise NoHeaderError(f"{path}: no header names the column {missing}; add it")


def _rows(
    path: Path, lines: io.StringIO, separator: str, header_line: int
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    first_line = header_line + 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            is_remark = bool(cells) and cells[0].startswith(("#", "```")) and not any(cells[1:])
            if any(cells) and not is_remark:
                yield first_line, cells
            first_line = header_line + reader.line_num + 1
    except csv.Error as error:
        raise UsageError(f"{path}: line {first_line}: {error}; is a quote left open?") from error


def _run(
    row: Mapping[str, str], place: str, separator: str, point: str | None, catalogue: Catalogue
) -> AgentRun:
    for name in ("model", "task"):
        if not row.get(name) or "\n" in row[name]:
            raise ValueError(f"{name} is empty or has a quote left open; give a name")
    error, word = row.get("error", ""), row.get("passed", "").lower()
    error = "" if error.lower() in _NOTHING or _TRUTHS.get(error.lower()) is False else error
    if word not in _TRUTHS and not (error and word in _NOTHING):
        raise ValueError(f"passed is {word[:40]!r}; write true or false, or 1 or 0")
    numbers = {name: _number(name, row.get(name, ""), separator, point) for name in _NUMBERS}
    entry, seconds = catalogue[row["task"]], numbers["seconds"]
    limit_s = numbers["limit_seconds"] or entry.limit_s
    said_timeout = bool(_TIMEOUT.fullmatch(error))
    is_lost = bool(error) and not said_timeout and error not in AGENT_ERRORS
    return AgentRun(
        *(sys.intern(row["model"]), sys.intern(row["task"]), place),
        state="lost" if is_lost else "graded",
        passed=_TRUTHS.get(word, False),
        timed_out=said_timeout or bool(not is_lost and seconds and limit_s and seconds >= limit_s),
        error=error,
        domain=sys.intern(row.get("domain") or entry.domain),
        score=numbers["score"],
        tokens=numbers["tokens"],
        steps=numbers["steps"],
        cost_usd=numbers["cost_usd"],
        seconds=seconds,
        limit_s=limit_s,
    )


def _number(name: str, cell: str, separator: str, point: str | None) -> float | None:
    if cell.lower() in _NOTHING:
        return None
    digits = cell
    if grouped := _GROUPED.fullmatch(cell):
        mark, is_count = grouped[1], name in ("tokens", "steps")
        is_point = mark == point or (point is None and mark in ".,")
        # Between commas a point is a decimal one even in a count, as in 25.000 steps.
        if (is_count and separator != ",") or not is_point or cell.count(mark) > 1:
            digits = cell.replace(mark, "")
    try:
        number = amount(float(digits.replace(",", ".")))
    except ValueError:
        number = None
    if number is None:
        raise ValueError(
            f"{name} is {cell[:40]!r}; give a plain number from 0 up, or leave it empty"
        )
    return number
