"""Progress on standard error: one line that ticks on a terminal, plain lines when piped."""

import contextlib
import sys
import time
from typing import TYPE_CHECKING, Self

from solvable.kit.text import printable, printable_line
from solvable.report.text import is_terminal
from solvable.support.progress import Progress

if TYPE_CHECKING:
    from rich.progress import Progress as LiveLine

_PIPED_INTERVAL_S = 5.0


def _live_line(*, ticks: bool) -> "LiveLine":
    from rich import progress
    from rich.console import Console
    from rich.table import Column

    text = progress.TextColumn(
        "{task.description}  {task.fields[detail]}",
        markup=False,
        table_column=Column(no_wrap=True, overflow="ellipsis", ratio=1),
    )
    return progress.Progress(
        *(progress.SpinnerColumn(), progress.TimeElapsedColumn(), text),
        console=Console(stderr=True),
        auto_refresh=ticks,
        transient=True,
        expand=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )


class TerminalProgress(Progress):
    """Without `ticks` it starts no thread, and so leaves the process free to fork."""

    def __init__(self, *, ticks: bool = True) -> None:
        self._line = _live_line(ticks=ticks) if is_terminal(sys.stderr) else None
        self._counted = ""
        self._detail_shown = self._count_shown = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def step(self, text: str) -> None:
        self._detail_shown = 0.0
        if self._line is None:
            _write(printable_line(text))
            return
        self.clear()
        self._line.add_task(printable_line(text), total=None, detail="")
        self._line.start()

    def detail(self, text: str) -> None:
        if self._line is not None:
            for task in self._line.task_ids:
                self._line.update(task, detail=printable_line(text[:200]))
        elif time.monotonic() - self._detail_shown >= _PIPED_INTERVAL_S:
            self._detail_shown = time.monotonic()
            _write(f"  {printable_line(text[:200])}")

    def count(self, text: str) -> None:
        if self._line is not None and self._line.task_ids:
            self._line.update(self._line.task_ids[0], description=text, detail="")
        elif self._line is not None:
            self.step(text)
        elif time.monotonic() - self._count_shown >= _PIPED_INTERVAL_S:
            if (done := text.partition(",")[0]) != self._counted:
                self._count_shown = time.monotonic()
                _write(text)
            self._counted = done

    def notice(self, text: str) -> None:
        self.clear()
        _write(printable(text))

    def clear(self) -> None:
        """End the current step, leaving the terminal to other output."""
        if self._line is not None and self._line.task_ids:
            with contextlib.suppress(OSError):  # The terminal may be gone, with work still to save.
                self._line.stop()
            self._line.remove_task(self._line.task_ids[0])


def _write(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
