"""Reads the histories that a user gives as `DATA=`. As a program, it checks them."""

import re
import sys
from pathlib import Path

from solvable.kit.data import DataError, data_files, data_label, read_data_text, run_data_check
from wcverifier.grammar import GrammarError, canonical

_MAX_FILES, _MAX_BYTES, _MAX_OPERATIONS, _MAX_VALUE_BYTES = 20, 1_000_000, 1000, 50_000_000
_MAX_PROBLEMS = 10


def read_histories(folder: Path) -> dict[str, list[str]]:
    """By name. Raises DataError with the first problems of each file."""
    label, paths = data_label(folder), data_files(folder, ".txt")
    if not 0 < len(paths) <= _MAX_FILES:
        raise DataError(f"{label} has {len(paths)} .txt files; give 1 to {_MAX_FILES}")
    histories, problems = {}, []
    for number, path in enumerate(paths, start=1):
        name = re.sub(r"[^\w-]", "_", path.stem)[:60]
        try:
            histories[f"{number}-{name}"] = _read_file(path)
        except DataError as problem:
            problems += [f"{label}/{path.name}: {line}" for line in str(problem).splitlines()]
    if problems:
        raise DataError("\n".join(problems))
    return histories


def _read_file(path: Path) -> list[str]:
    if path.stat().st_size > _MAX_BYTES:
        raise DataError(f"is over {_MAX_BYTES} bytes; split it")
    return parse_history(read_data_text(path))


def parse_history(text: str) -> list[str]:
    """Comments become empty lines, so that a failure names the line of the user's file."""
    history, problems = [], []
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            history.append(canonical(line.partition("#")[0].split(), number))
        except GrammarError as error:
            problems.append(f"line {number}: {error}")
    if problems:
        raise DataError("\n".join(problems[:_MAX_PROBLEMS]))
    count = sum(map(bool, history))
    if not 0 < count <= _MAX_OPERATIONS:
        raise DataError(f"has {count} operations; give 1 to {_MAX_OPERATIONS}")
    value_bytes = sum(map(int, re.findall(r"[ =](\d+)@", " ".join(history))))
    if value_bytes > _MAX_VALUE_BYTES:
        raise DataError(f"writes {value_bytes} bytes of values; write {_MAX_VALUE_BYTES} at most")
    return history


if __name__ == "__main__":
    sys.exit(run_data_check(read_histories))
