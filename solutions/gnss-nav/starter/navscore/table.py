"""Reads a numeric CSV file the way people really save one, remembering each row's number."""

import csv
import gzip
import io
import json
import math
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from navscore.drive import DriveError, Floats

MAX_FILE_BYTES = 64 << 20
MAX_ROWS = 400_000
HEADER_SEARCH_ROWS = 20
SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Column:
    low: float
    high: float
    unit: str
    required: bool = True
    """A required column must be in the header, and a row that leaves it empty is no sample."""


@dataclass(frozen=True)
class Table:
    label: str
    rows: NDArray[np.int64]
    columns: Mapping[str, Floats]

    def __getitem__(self, name: str) -> Floats:
        return self.columns[name]

    def error(self, index: int | np.integer, problem: str) -> DriveError:
        return DriveError(f"{self.label}, row {self.rows[index]}: {problem}")


def read_text(path: Path, label: str) -> str:
    """The text of a plain or gzipped file."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise DriveError(f"{label}: cannot be read ({reason}); copy or compress it again") from None
    if len(data) > MAX_FILE_BYTES:
        raise DriveError(f"{label}: larger than {MAX_FILE_BYTES >> 20} MiB; split the drive")
    # Only numbers and ASCII names matter, so text in another encoding may be garbled.
    return data.decode(json.detect_encoding(data), errors="replace")


def read_table(path: Path, label: str, columns: Mapping[str, Column]) -> Table:
    """The samples of a file whose first column, `t`, is time. A repeated time counts once."""
    lines = io.StringIO(read_text(path, label), newline=None).readlines()
    if len(lines) > MAX_ROWS:
        raise DriveError(f"{label}: more than {MAX_ROWS:,} rows; split the drive")
    header_row, separator, names = _find_header(lines, label, columns)
    places = [names.index(name) if name in names else None for name in columns]

    rows, values = [], []
    for row, cells in _records(lines, header_row, separator, label):
        if len(cells) < len(names) or any(cell.strip() for cell in cells[len(names) :]):
            raise DriveError(
                f"{label}, row {row}: {len(cells)} cells under a header of {len(names)}; "
                "complete or remove the row"
            )
        try:
            values.append([_number(cells, place, separator) for place in places])
        except ValueError as error:
            raise DriveError(
                f"{label}, row {row}: {names[error.args[0]]} is {cells[error.args[0]][:40]!r}, "
                "not a number; write one like -1.25, or leave the cell empty if it is unknown"
            ) from None
        rows.append(row)

    by_column = np.array(values, dtype=np.float64).reshape(-1, len(columns)).T
    table = Table(label, np.array(rows, dtype=np.int64), dict(zip(columns, by_column, strict=True)))
    _check_values(table, columns)
    return _samples(table, columns)


def _find_header(
    lines: list[str], label: str, columns: Mapping[str, Column]
) -> tuple[int, str, list[str]]:
    required = [name for name, column in columns.items() if column.required]
    candidates = [
        (row, separator, [cell.strip().strip('"').lower() for cell in line.split(separator)])
        for row, line in enumerate(lines[:HEADER_SEARCH_ROWS], start=1)
        for separator in SEPARATORS
    ]
    if not candidates:
        raise DriveError(f"{label}, row 1: the file is empty; it needs {','.join(columns)}")
    row, separator, names = max(candidates, key=lambda found: len(set(found[2]) & set(columns)))
    if missing := [name for name in required if name not in names]:
        raise DriveError(
            f"{label}, row {row}: the header lacks {', '.join(missing)}; "
            f"it should be {','.join(columns)}"
        )
    if repeated := [name for name in columns if names.count(name) > 1]:
        raise DriveError(f"{label}, row {row}: the header has {repeated[0]} twice; remove one")
    while not names[-1]:
        names.pop()
    return row, separator, names


def _records(
    lines: list[str], header_row: int, separator: str, label: str
) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(lines[header_row:], delimiter=separator, skipinitialspace=True, strict=True)
    row = header_row
    try:
        for cells in reader:
            row = header_row + reader.line_num
            # The space tells a comment from a spreadsheet's #N/A.
            if "".join(cells).strip() and not cells[0].startswith("# "):
                yield row, cells
    except csv.Error as error:
        raise DriveError(f"{label}, row {row + 1}: not CSV ({error}); check its quotes") from None


def _number(cells: list[str], place: int | None, separator: str) -> float:
    if place is None or not (text := cells[place].strip()):
        return math.nan
    try:
        # Where the separator is not a comma, a comma is a decimal mark.
        number = float(text if separator == "," else text.replace(",", "."))
    except ValueError:
        raise ValueError(place) from None
    if not math.isfinite(number):
        raise ValueError(place)
    return number


def _check_values(table: Table, columns: Mapping[str, Column]) -> None:
    for name, column in columns.items():
        for index in np.flatnonzero((table[name] < column.low) | (table[name] > column.high)):
            raise table.error(
                index,
                f"{name} is {table[name][index]:g}, outside {column.low:g} to {column.high:g}; "
                f"it should be in {column.unit}",
            )
    time_s = table["t"]
    for index in np.flatnonzero(np.isnan(time_s)):
        raise table.error(index, "t is empty; give the time or remove the row")
    for index in np.flatnonzero(np.diff(time_s) < 0):
        raise table.error(
            index + 1, f"t goes back from {time_s[index]} to {time_s[index + 1]}; sort the rows"
        )


def _samples(table: Table, columns: Mapping[str, Column]) -> Table:
    required = [table[name] for name, column in columns.items() if column.required]
    known = np.flatnonzero(~np.isnan(required).any(axis=0))
    kept = known[np.diff(table["t"][known], prepend=-np.inf) > 0]
    if len(kept) < 2:
        raise DriveError(f"{table.label}: fewer than two complete rows; a drive needs its samples")
    return Table(table.label, table.rows[kept], {name: table[name][kept] for name in columns})
