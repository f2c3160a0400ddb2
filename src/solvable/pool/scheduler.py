"""Drive the plans of many tasks through one set of workers."""

import math
import os
import time
from collections import Counter, deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Protocol, TypeVar

from solvable.errors import InfrastructureError, OutageError, UsageError
from solvable.pool.jobs import Build, Job
from solvable.pool.tally import Tally
from solvable.support.progress import Progress
from solvable.trial.context import Images


class LostWorkerError(InfrastructureError):
    """A worker died. Its job is not at fault, and runs again."""


@dataclass(frozen=True)
class Ending:
    """`value` is what the job returned, or the error that it raised."""

    job: Job
    value: object


class Workers(Protocol):
    @property
    def builds_ahead(self) -> bool:
        """Whether one Build job serves all later jobs."""

    def start(self, job: Job) -> bool:
        """False if there is no room for it now."""

    def wait(self, timeout_s: float) -> list[Ending]:
        """The jobs that have ended; none if the time ran out first."""

    def cancel(self, job: Job) -> None:
        """Stop a running job, which then has no ending."""

    def close(self) -> None:
        """Stop every job, and leave no container."""


T = TypeVar("T")
# Yields one round of jobs after another, and is sent each round's values by key. A job that the
# budget left out has none.
Plan = Generator[Sequence[Job], Mapping[str, Any], T]

_MAX_LOSSES = 5
_MOST_HELD_UP = 8  # Enough for small jobs to fill the room that a large one cannot use.
_TICK_S = 1.0


@dataclass(frozen=True)
class Budget:
    """`each_s` bounds each plan from its first trial, and so leaves out its builds."""

    total_s: float = math.inf
    each_s: float = math.inf


@dataclass(eq=False)
class _ActivePlan(Generic[T]):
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
    """Earlier plans go first, so that a budget leaves whole tasks out rather than parts of all.

    A plan holds a bundle and a descriptor, so it is opened only when its turn is near.
    """

    def __init__(self, workers: Workers, budget: Budget, progress: Progress) -> None:
        self._workers, self._budget, self._progress = workers, budget, progress
        self._tally = Tally()
        self._owners: dict[int, _ActivePlan[T]] = {}
        # The rest are for the workers' pipes, and for whatever a plan reads.
        self._most_open = max(1, os.sysconf("SC_OPEN_MAX") // 4)

    def run(
        self, plans: Sequence[Plan[T]]
    ) -> Iterator[tuple[int, T | UsageError | InfrastructureError]]:
        """Each plan's index as it ends, with its value or the error that ended it."""
        deadline = time.monotonic() + self._budget.total_s
        unopened = deque(enumerate(plans))
        opened: list[_ActivePlan[T]] = []
        shown = ""
        while opened or unopened:
            if unopened and self._has_room_beside(opened):
                opened.append(_ActivePlan(*unopened.popleft(), deadline))
            for active in list(opened):
                self._enforce_deadline(active)
                try:
                    self._advance(active)
                except StopIteration as end:
                    opened.remove(active)
                    yield active.index, end.value
                except OutageError:
                    raise
                except (UsageError, InfrastructureError) as error:
                    opened.remove(active)
                    yield active.index, error
            self._tally.tasks_to_come = len(unopened)
            if shown != (shown := str(self._tally)):
                self._progress.count(shown)
            if opened:
                patience_s = 0 if unopened and self._has_room_beside(opened) else _TICK_S
                for ending in self._workers.wait(patience_s):
                    self._finish(ending)

    def _has_room_beside(self, opened: Sequence[_ActivePlan[T]]) -> bool:
        held_up = sum(bool(active.waiting) for active in opened)
        return held_up < _MOST_HELD_UP and len(opened) < self._most_open

    def _advance(self, active: _ActivePlan[T]) -> None:
        """Start what there is room for, and ask for the next round once this one is over."""
        while True:
            self._start_waiting(active)
            if active.waiting or active.running:
                return
            if active.error:
                active.plan.close()
                raise active.error
            jobs = next(active.plan) if active.values is None else active.plan.send(active.values)
            active.values = {}
            for job in jobs:
                if isinstance(job, Build) and not self._workers.builds_ahead:
                    active.values[job.key] = Images()
                elif (stored := job.stored()) is not None:
                    active.values[job.key] = stored
                    self._tally.stored += 1
                else:
                    active.waiting.append(job)
                    self._tally.add(job)

    def _start_waiting(self, active: _ActivePlan[T]) -> None:
        while active.waiting:
            job, now = active.waiting[0], time.monotonic()
            if active.error or now + self._tally.expected_s(job) >= active.deadline:
                self._tally.drop(active.waiting.popleft())
                continue
            if not self._workers.start(job):
                return
            active.running[job.key] = active.waiting.popleft()
            self._owners[id(job)] = active
            self._tally.start(job)
            if not active.has_begun and not isinstance(job, Build):
                active.has_begun, active.deadline = (
                    True,
                    min(active.deadline, now + self._budget.each_s),
                )

    def _finish(self, ending: Ending) -> None:
        job, value = ending.job, ending.value
        active = self._owners.pop(id(job))
        del active.running[job.key]
        if isinstance(value, OutageError):
            raise value
        if isinstance(value, LostWorkerError) and active.losses[job.key] < _MAX_LOSSES:
            self._progress.notice(f"{job.assembled.task.name} {job.key}: {value}; trying again.")
            active.losses[job.key] += 1
            active.waiting.appendleft(job)
        elif isinstance(value, UsageError | InfrastructureError):
            active.error = active.error or value
            self._tally.drop(job)
        else:
            assert active.values is not None
            active.values[job.key] = value
            self._tally.finish(job)

    def _enforce_deadline(self, active: _ActivePlan[T]) -> None:
        while active.running and time.monotonic() >= active.deadline:
            _, job = active.running.popitem()
            self._workers.cancel(job)
            del self._owners[id(job)]
            self._tally.drop(job)
