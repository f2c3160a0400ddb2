"""Drive the plans of many tasks through one set of workers."""

import math
import time
from collections import Counter, deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from solvable.errors import InfrastructureError, OutageError, UsageError
from solvable.pool.jobs import Build, Images, Job
from solvable.pool.tally import Tally
from solvable.pool.workers import Ending, LostWorkerError, Workers
from solvable.progress import Progress

T = TypeVar("T")
# Yields one round of jobs after another, and is sent each round's values by key. A job that the
# budget left out has none.
Plan = Generator[Sequence[Job], Mapping[str, Any], T]

_MAX_LOSSES = 5
_TICK_S = 1.0


@dataclass(frozen=True)
class Budget:
    """`each_s` bounds each plan from its first trial, and so leaves out its builds."""

    total_s: float = math.inf
    each_s: float = math.inf


@dataclass(eq=False)
class _Run(Generic[T]):
    index: int
    plan: Plan[T]
    deadline: float
    has_begun: bool = False
    waiting: deque[Job] = field(default_factory=deque)
    running: dict[str, Job] = field(default_factory=dict)
    values: dict[str, Any] | None = None
    losses: Counter[str] = field(default_factory=Counter)
    error: UsageError | InfrastructureError | None = None


class Scheduler(Generic[T]):
    """Earlier plans go first, so that a budget leaves whole tasks out rather than parts of all."""

    def __init__(self, workers: Workers, budget: Budget, progress: Progress) -> None:
        self._workers, self._budget, self._progress = workers, budget, progress
        self._tally = Tally()
        self._owners: dict[int, _Run[T]] = {}

    def run(
        self, plans: Sequence[Plan[T]]
    ) -> Iterator[tuple[int, T | UsageError | InfrastructureError]]:
        """Each plan's index as it ends, with its value or the error that ended it."""
        deadline = time.monotonic() + self._budget.total_s
        runs = [_Run(index, plan, deadline) for index, plan in enumerate(plans)]
        shown = ""
        while runs:
            for run in list(runs):
                self._enforce_deadline(run)
                try:
                    self._advance(run)
                except StopIteration as end:
                    runs.remove(run)
                    yield run.index, end.value
                except OutageError:
                    raise
                except (UsageError, InfrastructureError) as error:
                    runs.remove(run)
                    yield run.index, error
            if shown != (shown := str(self._tally)):
                self._progress.count(shown)
            if self._owners or any(run.waiting for run in runs):
                for ending in self._workers.wait(_TICK_S):
                    self._finish(ending)

    def _advance(self, run: _Run[T]) -> None:
        """Start what there is room for, and ask for the next round once this one is over."""
        while True:
            self._start_waiting(run)
            if run.waiting or run.running:
                return
            if run.error:
                run.plan.close()
                raise run.error
            jobs = next(run.plan) if run.values is None else run.plan.send(run.values)
            run.values = {}
            for job in jobs:
                if isinstance(job, Build) and not self._workers.builds_ahead:
                    run.values[job.key] = Images()
                elif (stored := job.stored()) is not None:
                    run.values[job.key] = stored
                    self._tally.stored += 1
                else:
                    run.waiting.append(job)
                    self._tally.add(job)

    def _start_waiting(self, run: _Run[T]) -> None:
        while run.waiting:
            job, now = run.waiting[0], time.monotonic()
            if run.error or now + self._tally.expected_s(job) >= run.deadline:
                self._tally.drop(run.waiting.popleft())
                continue
            if not self._workers.start(job):
                return
            run.running[job.key] = run.waiting.popleft()
            self._owners[id(job)] = run
            self._tally.start(job)
            if not run.has_begun and not isinstance(job, Build):
                run.has_begun, run.deadline = True, min(run.deadline, now + self._budget.each_s)

    def _finish(self, ending: Ending) -> None:
        job, value = ending.job, ending.value
        run = self._owners.pop(id(job))
        del run.running[job.key]
        if isinstance(value, OutageError):
            raise value
        if isinstance(value, LostWorkerError) and run.losses[job.key] < _MAX_LOSSES:
            self._progress.notice(f"{job.subject.task.name} {job.key}: {value}; trying again.")
            run.losses[job.key] += 1
            run.waiting.appendleft(job)
        elif isinstance(value, UsageError | InfrastructureError):
            run.error = run.error or value
            self._tally.drop(job)
        else:
            assert run.values is not None
            run.values[job.key] = value
            self._tally.finish(job)

    def _enforce_deadline(self, run: _Run[T]) -> None:
        while run.running and time.monotonic() >= run.deadline:
            _, job = run.running.popitem()
            self._workers.cancel(job)
            del self._owners[id(job)]
            self._tally.drop(job)
