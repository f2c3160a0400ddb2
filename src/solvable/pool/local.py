"""Workers on this machine: one process for each job that fits into its cores and memory."""

import contextlib
import math
import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from pathlib import Path

import solvable
from solvable.engine.client import Engine
from solvable.engine.process import uninterrupted
from solvable.errors import InfrastructureError, SilentEngineError
from solvable.pool.jobs import Build, Demand, Job
from solvable.pool.scheduler import Ending, LostWorkerError
from solvable.pool.worker import Report, RunReport
from solvable.support.progress import Progress

# Isolated from the current folder, which may be a task with a module of any name.
_SERVE = (
    "import sys; sys.path.insert(0, sys.argv[1]); from solvable.pool.worker import *; "
    "serve(Connection(int(sys.argv[2])))"
)
_JOBS_PER_CORE = 4
_CLEAN_UP_S = 60.0
_WHOLE = 1000  # Shares of a core are counted in thousandths, so that they add up exactly.


@dataclass(frozen=True)
class Slot:
    cores: tuple[int, ...]
    share: int
    memory_mb: int


class Packer:
    """A job that asks for more than the machine has gets all of it."""

    def __init__(self, cores: Sequence[int], memory_mb: int) -> None:
        self._free = dict.fromkeys(cores, _WHOLE)
        self._memory_mb = self._free_mb = memory_mb

    def claim(self, demand: Demand) -> Slot | None:
        count = min(math.ceil(demand.cpus), len(self._free))
        share = _WHOLE if demand.exclusive else min(_WHOLE, int(_WHOLE * demand.cpus / count))
        memory_mb = min(demand.memory_mb, self._memory_mb)
        # The fullest that fit, so that whole cores stay free for those who need them.
        fitting = sorted((free, core) for core, free in self._free.items() if free >= share)
        if len(fitting) < count or memory_mb > self._free_mb:
            return None
        slot = Slot(tuple(sorted(core for _, core in fitting[:count])), share, memory_mb)
        self._book(slot, -1)
        return slot

    def release(self, slot: Slot) -> None:
        self._book(slot, +1)

    def _book(self, slot: Slot, sign: int) -> None:
        self._free_mb += sign * slot.memory_mb
        for core in slot.cores:
            self._free[core] += sign * slot.share


@dataclass(frozen=True)
class _Worker:
    process: subprocess.Popen[bytes]
    connection: Connection


class LocalWorkers:
    """Once a timed job has come, every job is held to the cores that it was given."""

    builds_ahead = True

    def __init__(self, engine: Engine, progress: Progress, most_jobs: int | None = None) -> None:
        self._engine, self._progress = engine, progress
        self._cores = usable_cores(engine)
        self._packer = Packer(self._cores, engine.memory_mb)
        self._most_jobs = most_jobs or _JOBS_PER_CORE * len(self._cores)
        self._idle: list[_Worker] = []
        self._busy: dict[_Worker, tuple[Job, Slot]] = {}
        self._pins = self._engine_is_silent = False
        engine.remove_orphans()

    def start(self, job: Job) -> bool:
        if job.timed and not self._pins and self._busy:
            return False
        demand = job.demand
        if isinstance(job, Build) and (job.timed or self._pins):  # Nothing holds a build to cores.
            demand = Demand(len(self._cores), demand.memory_mb, exclusive=True)
        if len(self._busy) >= self._most_jobs or not (slot := self._packer.claim(demand)):
            return False
        self._pins |= job.timed
        worker = self._idle.pop() if self._idle else _start_worker()
        self._busy[worker] = (job, slot)
        options = replace(job.options, cores=slot.cores if self._pins else ())
        with contextlib.suppress(ConnectionError):  # It has died, which `wait` reports.
            worker.connection.send((replace(job, options=options), self._engine))
        return True

    def wait(self, timeout_s: float) -> list[Ending]:
        ready = wait([worker.connection for worker in self._busy], timeout_s)
        endings = (self._hear(w) for w in list(self._busy) if w.connection in ready)
        return [ending for ending in endings if ending]

    def _hear(self, worker: _Worker) -> Ending | None:
        try:
            message = worker.connection.recv()
        except (EOFError, OSError):
            _stop([worker])
            self._engine.remove_orphans()
            return Ending(self._release(worker), LostWorkerError("a worker process was killed"))
        if isinstance(message, RunReport):
            self._progress.status(message.run, message.status)
            return None
        if isinstance(message, Report):
            if message.lasting:
                self._progress.notice(message.text)
            elif isinstance(self._busy[worker][0], Build):
                self._progress.detail(message.text)
            return None
        self._engine_is_silent |= isinstance(message, SilentEngineError)
        self._idle.append(worker)
        return Ending(self._release(worker), message)

    def _release(self, worker: _Worker) -> Job:
        job, slot = self._busy.pop(worker)
        self._packer.release(slot)
        return job

    def cancel(self, job: Job) -> None:
        worker = next(w for w, (running, _) in self._busy.items() if running is job)
        _stop([worker])
        self._release(worker)

    def close(self) -> None:
        with uninterrupted():
            _stop([*self._idle, *self._busy], 1.0 if self._engine_is_silent else _CLEAN_UP_S)
            if not self._engine_is_silent:
                # A killed run's container may have come into being after our first look.
                with contextlib.suppress(InfrastructureError):
                    self._engine.remove_orphans()


def usable_cores(engine: Engine) -> list[int]:
    """Those that this process may use, unless the engine has others, as in a VM."""
    if hasattr(os, "sched_getaffinity") and os.cpu_count() == engine.cpus:
        return sorted(os.sched_getaffinity(0))
    return list(range(engine.cpus))


def _start_worker() -> _Worker:
    ours, theirs = Pipe()
    with theirs:
        source = str(Path(solvable.__file__).parent.parent)
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE, source, str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
        )
    return _Worker(process, ours)


def _stop(workers: list[_Worker], patience_s: float = _CLEAN_UP_S) -> None:
    for worker in workers:
        worker.connection.close()
    for worker in workers:
        try:
            worker.process.wait(patience_s)
        except subprocess.TimeoutExpired:
            worker.process.kill()
            worker.process.wait()
