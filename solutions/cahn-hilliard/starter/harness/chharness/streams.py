"""A solver's standard input, output and error, as nameless files."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from chharness.question import Question

SHOWN_BYTES = 2000


@dataclass(frozen=True)
class Streams:
    problem: IO[bytes]
    answer: IO[bytes]
    complaints: IO[bytes]

    def read_answer(self, limit_bytes: int = -1) -> bytes:
        self.answer.seek(0)
        return self.answer.read(limit_bytes)

    def last_complaints(self) -> str:
        self.complaints.seek(max(0, self.complaints.seek(0, os.SEEK_END) - SHOWN_BYTES))
        return self.complaints.read(SHOWN_BYTES).decode(errors="replace").strip()


@contextmanager
def open_streams(question: Question) -> Iterator[Streams]:
    with (
        tempfile.TemporaryFile() as problem,
        tempfile.TemporaryFile() as answer,
        tempfile.TemporaryFile() as complaints,
    ):
        problem.write(question.text())
        problem.seek(0)
        yield Streams(problem, answer, complaints)
