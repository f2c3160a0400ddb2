"""Runs from a CSV file, as people and spreadsheets save one."""

import csv
import functools
import io
import json
import re
import sys
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from solvable.errors import UsageError, suggest
from solvable.score.catalogue import Catalogue
from solvable.score.runs import AGENT_ERRORS, HUNG_VERIFIER, AgentRun, Setup, Skipped, amount

MAX_BYTES = 256 << 20
_REQUIRED = ("model", "task", "passed")
_NUMBERS = ("score", "tokens", "steps", "seconds", "limit_seconds", "cost_usd")
_COUNTS = ("tokens", "steps")
_SETTINGS = ("agent", "dataset", "reasoning_effort")
_COLUMNS = (*_REQUIRED, *_NUMBERS, *_SETTINGS, "task_version", "domain", "error")
_SYNONYMS = {"effort": "reasoning_effort", "task_checksum": "task_version"}
_HEADER_LINES, _MOST_PROBLEMS = 20, 10
_TRUTHS = {
    **dict.fromkeys(("1", "100%", "true", "t", "yes", "y", "pass", "passed", "wahr", "vrai"), True),
    **dict.fromkeys(
        ("0", "0%", "false", "f", "no", "n", "fail", "failed", "falsch", "faux"), False
    ),
}
_NOTHING = frozenset(("", "-", "na", "n/a", "#n/a", "nan", "none", "null"))
_NO_ERROR = frozenset(("ok", "success", "no error"))
# A word, or Harbor's message: "Verifier execution timed out after 600 seconds".
_TIMEOUT = re.compile(
    r"(?:agent|verifier)(?: execution)?[ _-]?timed?[ _-]?out.*|timed?[ _-]?out(?:error)?",
    re.IGNORECASE | re.DOTALL,
)
_UNITS = {
    "cost_usd": re.compile(r"^(?:US\$|\$|USD)\s*|\s*(?:\$|USD)$"),
    "score": re.compile(r"\s*%$"),
}
_CLOCK = re.compile(r"(\d{1,6}):([0-5]\d):([0-5]\d(?:[.,]\d+)?)")
# By decimal mark. Groups are of three digits, or of two before the last as in India.
_NUMBER = {
    mark: re.compile(
        rf"\+?(?P<whole>\d*|[1-9]\d{{0,2}}(?P<between>[{other}'\u2019\s])"
        r"(?:(?:\d{3}(?P=between))*|(?:\d\d(?P=between))+)\d{3})"
        rf"(?:[{mark}](?P<fraction>\d*))?(?P<exponent>[eE][+-]?\d+)?"
    )
    for mark, other in (".,", ",.")
}
_END = "\0end"  # A line after the last, which only an open quote swallows.


class NoHeaderError(UsageError):
    """The file is some other CSV file."""


@dataclass(frozen=True)
class _Sheet:
    """`body` is the text after the header, which is on `header_line`."""

    path: Path
    header: list[str]
    separator: str
    header_line: int
    body: str

    def is_row(self, line: str) -> bool:
        """Whether this line alone would be a run, with its quotes or without them."""
        column, line = self.header.index("passed"), line[:10_000].replace("\0", "")
        for cells in (line.split(self.separator), *csv.reader([line], delimiter=self.separator)):
            word = cells[column].strip(' "\r\n').lower() if column < len(cells) else None
            is_whole = len(cells) >= len(self.header) and any(c.strip() for c in cells[1:])
            if word is not None and (_truth(word) is not None or (is_whole and word in _NOTHING)):
                return True
        return False


def read_csv(path: Path, catalogue: Catalogue, skipped: list[Skipped]) -> list[AgentRun]:
    sheet = _find_header(path, unicodedata.normalize("NFC", _decode(path)))
    header = sheet.header
    if repeated := [name for name in _COLUMNS if header.count(name) > 1]:
        raise UsageError(f"{path}: line {sheet.header_line}: two columns are called {repeated[0]}")
    for name in header:
        if name and name not in _COLUMNS:
            skipped.append(
                Skipped(str(path), f"column {name} is ignored; {suggest(name, _COLUMNS)}")
            )
    rows = list(_rows(sheet))
    marks = _decimal_marks(sheet, [cells for _, cells in rows])
    # A separator may end every row. Any other cell beyond the header's has moved there.
    width = max(_named_width(header), min((len(cells) for _, cells in rows), default=0))
    spellings: dict[tuple[str, str], str] = {}
    runs, problems = [], []
    for number, cells in rows:
        place = f"{path}: line {number}"
        try:
            if any(cells[len(header) :]) or (len(cells) > width and _splits_a_number(sheet, cells)):
                raise ValueError(
                    f"has over {_named_width(header)} cells; quote those with {sheet.separator!r}"
                )
            row = dict(zip(header, cells, strict=False))
            runs.append(_run(row, place, marks, catalogue))
            _require_one_spelling(row, spellings)
        except ValueError as error:
            problems.append(f"{place}: {error}")
            if len(problems) == _MOST_PROBLEMS:
                break
    if problems:
        raise UsageError("\n".join(problems))
    _require_whole_last_row(sheet, rows)
    _require_one_scale(sheet, [cells for _, cells in rows], runs)
    return runs


def _require_whole_last_row(sheet: _Sheet, rows: Sequence[tuple[int, list[str]]]) -> None:
    """A copy that broke off may end in half a number."""
    if len(rows) < 2 or sheet.body.endswith(("\n", "\r")):
        return
    number, last = rows[-1]
    width = min(_named_width(sheet.header), *(len(cells) for _, cells in rows[:-1]))
    if len(last) < width and sheet.header[len(last) - 1] in _NUMBERS:
        raise UsageError(
            f"{sheet.path}: line {number}: ends after {len(last)} of {width} cells, as if the "
            "file were cut short; complete the row"
        )


def _require_one_scale(
    sheet: _Sheet, rows: Sequence[Sequence[str]], runs: Sequence[AgentRun]
) -> None:
    """A spreadsheet writes one number as 85% or as 0.85, by the cell's format."""
    if "score" not in sheet.header:
        return
    index = sheet.header.index("score")
    scored = [(run, cells[index]) for run, cells in zip(runs, rows, strict=True) if run.score]
    bare = [(run, cell) for run, cell in scored if not cell.endswith("%")]
    if 0 < len(bare) < len(scored) and all((run.score or 0) <= 1 for run, _ in bare):
        raise UsageError(
            f"{bare[0][0].source}: the column score is ambiguous: beside percentages, "
            f"{bare[0][1]!r} may be a share of 1 or of 100; give all its cells one format"
        )


def _named_width(header: Sequence[str]) -> int:
    return max(index for index, name in enumerate(header, 1) if name)


def _splits_a_number(sheet: _Sheet, cells: Sequence[str]) -> bool:
    """As 1,5 does between commas, if the row's last cell is empty."""
    pairs = zip(sheet.header, cells, cells[1:], strict=False)
    return sheet.separator == "," and any(
        name in _NUMBERS and re.fullmatch(r"\d+,\d[\d.]*", f"{cell},{following}")
        for name, cell, following in pairs
    )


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
    name = re.sub(r"[\s-]+", "_", cell.lstrip("\ufeff").strip().strip('"').lower())
    return _SYNONYMS.get(name, name)


def _truth(word: str) -> bool | None:
    return _TRUTHS.get(word if word in _TRUTHS else re.sub(r"[.,]0+(?=%?$)", "", word))


def _find_header(path: Path, text: str) -> _Sheet:
    """Titles and remarks may come before it."""
    lines, above = io.StringIO(text, newline=""), list[str]()
    nearest: set[str] = set()
    for number in range(1, _HEADER_LINES + 1):
        line = lines.readline()[:10_000].replace("\0", "")
        for separator in ",;\t|":
            header = [_column(cell) for cell in next(csv.reader([line], delimiter=separator), [])]
            if set(_REQUIRED) <= set(header):
                sheet = _Sheet(path, header, separator, number, lines.read())
                _refuse_runs_above(sheet, above)
                return sheet
            nearest = max(nearest, set(_REQUIRED) & set(header), key=len)
        above.append(line)
    missing = ", ".join(name for name in _REQUIRED if name not in nearest)
    raise NoHeaderError(f"{path}: no header names the column {missing}; add it")


def _refuse_runs_above(sheet: _Sheet, lines: Sequence[str]) -> None:
    """As when a sheet was sorted with its header."""
    for number, line in enumerate(lines, 1):
        cells = next(csv.reader([line], delimiter=sheet.separator), [])
        row = dict(zip(sheet.header, cells, strict=False))
        is_named = all(row.get(name, "").strip() for name in _REQUIRED)
        if is_named and not line.startswith("#") and sheet.is_row(line):
            raise UsageError(f"{sheet.path}: line {number}: is a run above the header; move it")


def _rows(sheet: _Sheet) -> Iterator[tuple[int, list[str]]]:
    """With the line that each starts on."""
    lines = [*io.StringIO(f"{sheet.body}\n", newline=""), _END]
    reader = csv.reader(lines, delimiter=sheet.separator, skipinitialspace=True)
    start = 0
    try:
        for row in reader:
            own, number = lines[start : reader.line_num], sheet.header_line + start + 1
            if len(own) > 1 and (own[-1] == _END or sum(map(sheet.is_row, own)) > 1):
                raise csv.Error(_open_quote(sheet.header, row))
            start, cells = reader.line_num, [cell.strip() for cell in row]
            is_remark = bool(cells) and cells[0].startswith(("#", "```")) and not any(cells[1:])
            if not any(cells) or is_remark or own == [_END]:
                continue
            if "passed" not in own[0].lower() or not set(_REQUIRED) <= set(map(_column, cells)):
                yield number, cells
            elif list(map(_column, cells)) != sheet.header:  # Files were joined.
                raise UsageError(f"{sheet.path}: line {number}: is another header; split the file")
    except csv.Error as error:
        place = f"{sheet.path}: line {sheet.header_line + start + 1}"
        raise UsageError(f"{place}: {error}; close the quote") from error


def _open_quote(header: Sequence[str], row: Sequence[str]) -> str:
    name = next((n for n, cell in zip(header, row, strict=False) if {*cell} & {*"\r\n"}), "")
    if name in ("model", "task"):
        return f"{name} is empty or has a quote left open"
    return f"{name or 'a cell'} has a quote left open, which swallows what follows"


def _run(
    row: Mapping[str, str], place: str, marks: Mapping[str, str | None], catalogue: Catalogue
) -> AgentRun:
    for name in ("model", "task"):
        if not row.get(name) or "\n" in row[name]:
            raise ValueError(f"{name} is empty or has a quote left open; give a name")
    error, word = row.get("error", ""), row.get("passed", "").lower()
    if error.lower() in _NOTHING or error.lower() in _NO_ERROR or _truth(error.lower()) is False:
        error = ""
    if (passed := _truth(word)) is None and not (error and word in _NOTHING):
        raise ValueError(f"passed is {word[:40]!r}; write true or false, or 1 or 0")
    numbers = {name: _number(name, row.get(name, ""), marks.get(name)) for name in _NUMBERS}
    entry, seconds = catalogue[row["task"]], numbers["seconds"]
    limit_s = numbers["limit_seconds"] or entry.limit_s
    timeout = _TIMEOUT.fullmatch(error)
    has_hung = bool(timeout) and error.lower().startswith("verifier")
    is_lost = bool(error) and not timeout and error.partition(":")[0] not in AGENT_ERRORS
    is_late = bool(not is_lost and seconds and limit_s and seconds >= limit_s)
    settings = tuple((name, row[name]) for name in _SETTINGS if row.get(name))
    return AgentRun(
        *(sys.intern(row["model"]), sys.intern(row["task"]), place),
        state="lost" if is_lost else "graded",
        passed=bool(passed) and not has_hung,
        timed_out=is_late or (bool(timeout) and not has_hung),
        error=HUNG_VERIFIER if has_hung else error,
        domain=sys.intern(row.get("domain") or entry.domain),
        score=numbers["score"],
        tokens=numbers["tokens"],
        steps=numbers["steps"],
        cost_usd=numbers["cost_usd"],
        seconds=seconds,
        limit_s=limit_s,
        setup=Setup(settings),
        task_version=f"task_version {row['task_version']}" if row.get("task_version") else "",
    )


def _number(name: str, cell: str, mark: str | None) -> float | None:
    """`mark` is the column's decimal one, if that is known."""
    if cell.lower() in _NOTHING:
        return None
    readings = _readings(name, cell)
    if not readings:
        raise ValueError(
            f"{name} is {cell[:40]!r}; give a plain number from 0 up, or leave it empty"
        )
    if len(values := sorted(set(readings.values()))) == 1:
        return values[0]
    if mark is None or (name in _COUNTS and not readings[mark].is_integer()):
        raise ValueError(
            f"the column {name} is ambiguous: {cell!r} may be {values[0]:g} or {values[1]:g}; "
            "save it with no thousands separator, and with other than three decimals"
        )
    return readings[mark]


@functools.lru_cache(4096)
def _readings(name: str, cell: str) -> dict[str, float]:
    """The cell's value under each decimal mark with which it is a number."""
    if name.endswith("seconds") and (clock := _CLOCK.fullmatch(cell)):
        hours, minutes, seconds = (float(part.replace(",", ".")) for part in clock.groups())
        return dict.fromkeys(".,", 3600 * hours + 60 * minutes + seconds)
    text = cell.removeprefix("'")  # How a spreadsheet marks a number that it holds as text.
    text = _UNITS[name].sub("", text) if name in _UNITS else text
    text = "0" if text == "-" else text  # As the accounting format writes it, after its $.
    readings = {}
    for mark, pattern in _NUMBER.items():
        if (found := pattern.fullmatch(text)) and (found["whole"] or found["fraction"]):
            whole, exponent = re.sub(r"\D", "", found["whole"]), found["exponent"] or ""
            number = amount(float(f"{whole}.{found['fraction'] or 0}{exponent}"))
            if number is not None and not (exponent and found["between"]):
                readings[mark] = number
    return readings


def _decimal_marks(sheet: _Sheet, rows: Sequence[Sequence[str]]) -> dict[str, str | None]:
    """By column, for cells such as 1,125. None where nothing tells, or the signs disagree.

    The column's other cells decide, or else the other columns, or else the kind of file.
    """
    columns = {
        name: {cells[index] for cells in rows if index < len(cells)}
        for index, name in enumerate(sheet.header)
        if name in _NUMBERS
    }
    shown, doubtful, bare_digits = {}, {}, {}
    for name, cells in columns.items():
        readings = {cell: _readings(name, cell) for cell in cells}
        shown[name] = {mark for one in readings.values() if len(one) == 1 for mark in one}
        doubtful[name] = {cell for cell, two in readings.items() if len(set(two.values())) > 1}
        bare_digits[name] = max((len(c.lstrip("0")) for c in cells if c.isdigit()), default=0)
    in_file = set().union(*shown.values())
    usual = {
        name: {_usual_mark(name, cell, bare_digits[name], sheet.separator) for cell in cells}
        for name, cells in doubtful.items()
    }
    in_counts = {mark for name in _COUNTS for mark in usual.get(name, ()) if mark}
    marks = {}
    for name in columns:
        signs = shown[name] or in_file or in_counts or usual[name]
        # Between commas, a decimal comma elsewhere does not show what a program's point means.
        if sheet.separator == "," and name not in _COUNTS and not shown[name]:
            signs = {*signs, *(usual[name] & {"."})}
        marks[name] = next(iter(signs)) if len(signs) == 1 else None
    return marks


def _usual_mark(name: str, cell: str, bare_digits: int, separator: str) -> str | None:
    """The decimal mark that a cell such as 1,125 suggests by itself.

    `bare_digits` are those of its column's longest plain whole number: 3 for 900.
    """
    own, other = ",." if "," in cell else ".,"
    # Only a fixed format keeps a last 0, and that would not write a whole number bare. People
    # do type 1,250 beside 2, though, and no score runs to thousands.
    looks_grouped = cell.endswith("0") and bare_digits == 3 and name != "score"
    if own == "." and separator == ",":  # Even in a count, as in 25.000 steps.
        return None if name in _COUNTS and bare_digits else own
    if name in _COUNTS or looks_grouped:
        return other
    if re.match(r"\$\d", cell):
        return "."
    return own if (own == ",") == (separator == ";") else None
