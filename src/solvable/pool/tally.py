"""Count jobs, and estimate the time that the rest will take."""

import time
from collections import Counter, defaultdict
from pathlib import Path

from solvable.pool.jobs import Job, Trial

_Kind = tuple[Path, str]


class Tally:
    """Only trials count. A later round of a task is known once its earlier one has ended."""

    def __init__(self) -> None:
        self.done = self.stored = self.tasks_to_come = 0
        self._waiting: Counter[_Kind] = Counter()
        self._spent: dict[_Kind, tuple[float, int]] = defaultdict(lambda: (0.0, 0))
        self._all_spent_s = 0.0
        self._started: dict[int, float] = {}
        self._most_at_once = 1

    def add(self, job: Job) -> None:
        if isinstance(job, Trial):
            self._waiting[_kind(job)] += 1

    def start(self, job: Job) -> None:
        self._started[id(job)] = time.monotonic()
        self._most_at_once = max(self._most_at_once, len(self._started))

    def drop(self, job: Job) -> None:
        if isinstance(job, Trial):
            self._waiting -= Counter([_kind(job)])  # Forgets a kind once none is left.
        self._started.pop(id(job), None)

    def finish(self, job: Job) -> None:
        if isinstance(job, Trial):
            total_s, count = self._spent[_kind(job)]
            took_s = time.monotonic() - self._started[id(job)]
            self._spent[_kind(job)] = (total_s + took_s, count + 1)
            self._all_spent_s += took_s
            self.done += 1
        self.drop(job)

    def expected_s(self, job: Job) -> float:
        """0 until one like it has finished."""
        total_s, count = self._spent.get(_kind(job), (0.0, 0))
        return total_s / max(count, 1)

    def __str__(self) -> str:
        finished = self.done + self.stored
        text = f"{finished} of {finished + self._waiting.total()} trials done"
        if not finished and not self._waiting.total():
            return "Preparing the images"
        if self.stored:
            text += f" ({self.stored} earlier)"
        if self.tasks_to_come:
            return f"{text}, {self.tasks_to_come} more tasks to come"
        if not self.done or not self._waiting.total():
            return text
        usual = (self._all_spent_s, self.done)
        means_s = {kind: s / n for kind in self._waiting for s, n in [self._spent.get(kind, usual)]}
        work_s = sum(count * means_s[kind] for kind, count in self._waiting.items())
        work_s -= sum(time.monotonic() - started for started in self._started.values())
        left_s = max(1.0, work_s / self._most_at_once)
        return (
            f"{text}, about {f'{left_s:.0f} s' if left_s < 90 else f'{left_s / 60:.0f} min'} left"
        )


def _kind(job: Job) -> _Kind:
    return job.assembled.task.folder, job.kind
