"""Colour, tables and progress, for terminals and for pipes."""

import os
import shutil
import sys
import threading
import time
from collections.abc import Collection, Sequence
from typing import Self, TextIO

from solvable.kit.text import printable, printable_line
from solvable.progress import Progress

GREEN, RED, YELLOW = 32, 31, 33
_ERASE_LINE = "\r\x1b[K"
_PIPED_DETAIL_INTERVAL_S = 5.0


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def paint(text: str, colour: int) -> str:
    """For standard output."""
    if _is_terminal(sys.stdout) and not os.environ.get("NO_COLOR"):
        return f"\x1b[{colour}m{text}\x1b[0m"
    return text


def table(rows: Sequence[Sequence[str]], right_aligned: Collection[int] = ()) -> list[str]:
    cells = [[printable_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [
        "  ".join(
            cell.rjust(width) if index in right_aligned else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in cells
    ]


class TerminalProgress(Progress):
    """On standard error: one line that ticks on a terminal, plain lines when piped."""

    def __init__(self) -> None:
        self._live = _is_terminal(sys.stderr)
        self._step = self._detail = self._counted = ""
        self._step_started = self._detail_shown = self._count_shown = 0.0
        self._lock = threading.RLock()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        if self._live:
            threading.Thread(target=self._tick, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self.clear()

    def step(self, text: str) -> None:
        with self._lock:
            self._step, self._detail = printable_line(text), ""
            self._step_started, self._detail_shown = time.monotonic(), 0.0
            if self._live:
                self._draw()
            else:
                self._write(f"{self._step}\n")

    def detail(self, text: str) -> None:
        self._detail = printable_line(text[:200])
        if not self._live and time.monotonic() - self._detail_shown >= _PIPED_DETAIL_INTERVAL_S:
            self._detail_shown = time.monotonic()
            self._write(f"  {self._detail}\n")

    def count(self, text: str) -> None:
        with self._lock:
            if self._live:
                self._step_started = self._step_started or time.monotonic()
                self._step, self._detail = text, ""
            elif time.monotonic() - self._count_shown >= _PIPED_DETAIL_INTERVAL_S:
                if (done := text.partition(",")[0]) != self._counted:
                    self._count_shown = time.monotonic()
                    self._write(f"{text}\n")
                self._counted = done

    def notice(self, text: str) -> None:
        self.clear()
        self._write(f"{printable(text)}\n")

    def clear(self) -> None:
        """End the current step, leaving the terminal to other output."""
        with self._lock:
            if self._live and self._step:
                self._write(_ERASE_LINE)
            self._step = ""

    def _tick(self) -> None:
        while not self._closed.wait(0.2):
            self._draw()

    def _draw(self) -> None:
        with self._lock:
            if self._step:
                elapsed_s = time.monotonic() - self._step_started
                line = f"{self._step} ({elapsed_s:.0f} s)  {self._detail}"
                self._write(_ERASE_LINE + line[: shutil.get_terminal_size().columns - 1])

    def _write(self, text: str) -> None:
        print(text, end="", file=sys.stderr, flush=True)
