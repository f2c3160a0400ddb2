"""Progress on standard error: a live display on a terminal, plain lines when piped."""

import contextlib
import sys
import time
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Self

from solvable.kit.text import printable, printable_line
from solvable.report.text import is_terminal
from solvable.support.progress import Progress, RunStatus

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress as LiveLine

_PIPED_INTERVAL_S = 5.0
_PIPED_RUN_INTERVAL_S = 30.0


def _run_cells(run: str, status: RunStatus) -> tuple[str, ...]:
    minutes, seconds = divmod(int(status.left_s), 60)
    return (
        printable_line(run),
        f"step {status.step}",
        f"{minutes // 60}:{minutes % 60:02}:{seconds:02} left",
        "" if status.tokens is None else f"{status.tokens:,} tokens",
        printable_line(" ".join(status.activity.split())),
    )


def _run_table(runs: Mapping[str, RunStatus], height: int) -> Iterable["RenderableType"]:
    """A row for each run, as far as the screen has room."""
    from rich.table import Column, Table
    from rich.text import Text

    rows = sorted(dict(runs).items(), key=lambda row: (len(row[0]), row[0]))
    shown = rows[: max(1, height - 3)]
    figures = [Column(no_wrap=True, justify="right") for _ in range(3)]
    activity = Column(no_wrap=True, overflow="ellipsis", ratio=1, style="dim")
    table = Table.grid(Column(no_wrap=True), *figures, activity, padding=(0, 2), expand=True)
    for run, status in shown:
        table.add_row(*map(Text, _run_cells(run, status)))
    if shown:
        yield table
    if len(rows) > len(shown):
        yield Text(f"… and {len(rows) - len(shown)} more")


def _live_line(runs: Mapping[str, RunStatus], *, ticks: bool) -> "LiveLine":
    from rich import progress
    from rich.console import Console
    from rich.table import Column

    console = Console(stderr=True)

    class WithRuns(progress.Progress):
        def get_renderables(self) -> Iterable["RenderableType"]:
            yield from super().get_renderables()
            yield from _run_table(runs, console.height)

    text = progress.TextColumn(
        "{task.description}  {task.fields[detail]}",
        markup=False,
        table_column=Column(no_wrap=True, overflow="ellipsis", ratio=1),
    )
    return WithRuns(
        *(progress.SpinnerColumn(), progress.TimeElapsedColumn(), text),
        console=console,
        auto_refresh=ticks,
        transient=True,
        expand=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )


class TerminalProgress(Progress):
    """Without `ticks` it starts no thread, and so leaves the process free to fork."""

    def __init__(self, *, ticks: bool = True) -> None:
        self._runs: dict[str, RunStatus] = {}
        self._runs_shown: dict[str, float] = {}
        self._line = _live_line(self._runs, ticks=ticks) if is_terminal(sys.stderr) else None
        self._count = self._counted = ""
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

    def status(self, run: str, status: RunStatus | None) -> None:
        if status is None:
            self._runs.pop(run, None)
        elif self._line is not None:
            if not self._runs and self._line.task_ids:  # The build's last words are stale.
                self._line.update(self._line.task_ids[0], detail="")
            self._runs[run] = status
            if not self._line.task_ids:  # A notice took the display down.
                self.step(self._count)
        elif status.activity and time.monotonic() >= self._runs_shown.get(run, 0):
            self._runs_shown[run] = time.monotonic() + _PIPED_RUN_INTERVAL_S
            _write("  ".join(filter(None, _run_cells(run, status)))[:200])

    def count(self, text: str) -> None:
        self._count = text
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
