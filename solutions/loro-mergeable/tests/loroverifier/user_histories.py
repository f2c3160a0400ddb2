"""A user's own histories. Run as a program, it is the hook that refuses a bad folder."""

import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from loroverifier import steps
from loroverifier.steps import History
from solvable.kit.data import DataError, data_files, data_label, read_data_text, run_data_check

MAX_FILES = 300
MAX_STEPS = 2000
MAX_FILE_BYTES = 1 << 20


def read_histories(folder: Path) -> list[History]:
    label, paths = data_label(folder), data_files(folder, ".history")
    if not paths:
        raise DataError(f"{label}: no history; put NAME.history directly in it")
    if len(paths) > MAX_FILES:
        raise DataError(f"{label}: over {MAX_FILES} histories; split the folder")
    histories, problems = [], []
    for path in paths:
        try:
            histories.append(History(path.stem, tuple(_read_steps(path))))
        except DataError as error:
            problems.append(f"{label}/{path.name}: {error}")
    if problems:
        raise DataError("\n".join(problems))
    return histories


def _read_steps(path: Path) -> Iterator[str]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise DataError(f"over {MAX_FILE_BYTES >> 20} MB; split it")
    text = read_data_text(path)
    lines = [(n, line.partition(";")[0].split()) for n, line in enumerate(text.split("\n"), 1)]
    lines = [(number, words) for number, words in lines if words]
    if not 0 < len(lines) <= MAX_STEPS:
        raise DataError(f"has {len(lines)} steps; write from 1 to {MAX_STEPS}")
    for number, words in lines:
        try:
            yield _step(words)
        except DataError as error:
            raise DataError(f"line {number}: {error}") from None
    # So that a history with no `look` still checks something.
    yield "0 sync"
    yield from (f"{replica} look" for replica in sorted({words[0] for _, words in lines}))


def _step(words: list[str]) -> str:
    verb = "".join(words[1:2]).lower()
    grammar = (steps.REPLICA, steps.one_of(*steps.ARGUMENTS), *steps.ARGUMENTS.get(verb, ()))
    words = [
        word if expected in (steps.KEY, steps.TARGET) else word.lower()
        for word, expected in zip(words, [*grammar, *[None] * len(words)], strict=False)
    ]
    for place, expected in enumerate(grammar):
        word = "".join(words[place : place + 1])
        if not expected.accepts(word) or "\ufffd" in unquote(word):
            raise DataError(f"word {place + 1} is {word[:40]!r}; write {expected.label}")
    if len(words) > len(grammar):
        raise DataError(f"`{verb}` ends after word {len(grammar)}; start a comment with ;")
    return " ".join(words)


if __name__ == "__main__":
    sys.exit(run_data_check(read_histories))
