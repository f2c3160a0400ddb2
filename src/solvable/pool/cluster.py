"""Workers on a Ray cluster."""

import contextlib
import logging
import math
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from solvable.errors import InfrastructureError, OutageError
from solvable.pool.jobs import Job
from solvable.pool.scheduler import Ending, LostWorkerError
from solvable.pool.shipping import make_parcel, pack, run_parcel, store

_PATIENCE_S = 300.0  # With no node at all, as while a cluster scales up.
_CLEAN_UP_S = 30.0


@dataclass(frozen=True)
class _Sent:
    job: Job
    cpus: float


class RayWorkers:
    """Ray retries nothing: the pool does, so that each trial is counted once."""

    builds_ahead = False

    def __init__(self, address: str, engine: str | None, most_jobs: int | None) -> None:
        # Ray would otherwise try a wrong address for a quarter of an hour, in silence.
        os.environ.setdefault("RAY_gcs_server_port_wait_time_s", "1")
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError, RuntimeError, RayError) as error:
            raise InfrastructureError(f"--ray {address}: no cluster answers: {error}") from error
        self._engine, self._most_jobs = engine, most_jobs or math.inf
        self._remote: Any = ray.remote(max_retries=0)(run_parcel)
        self._bundles: dict[Path, Any] = {}
        self._sent: dict[Any, _Sent] = {}
        self._nodes: list[dict[str, float]] = []
        self._last_node_seen = time.monotonic()
        self._look_at_nodes()

    def _look_at_nodes(self) -> None:
        nodes = ray.nodes()  # type: ignore[no-untyped-call, unused-ignore]
        self._nodes = [n["Resources"] for n in nodes if n["Alive"] and n["Resources"].get("CPU")]
        if self._nodes:
            self._last_node_seen = time.monotonic()
        elif time.monotonic() - self._last_node_seen > _PATIENCE_S:
            raise OutageError(f"the Ray cluster has had no CPU for {_PATIENCE_S:g} s; add a node")

    def start(self, job: Job) -> bool:
        if not self._nodes or len(self._sent) >= self._most_jobs:
            return False
        demand = job.demand
        # No more than the smallest node has, so that losing a node strands no job.
        whole = demand.exclusive or demand.cpus > 1
        cpus = min(
            math.ceil(demand.cpus) if whole else demand.cpus, *(n["CPU"] for n in self._nodes)
        )
        memory = min(demand.memory_mb << 20, *(node.get("memory", 0) for node in self._nodes))
        if cpus + sum(s.cpus for s in self._sent.values()) > sum(n["CPU"] for n in self._nodes):
            return False
        bundle = job.assembled.bundle
        if bundle not in self._bundles:
            self._bundles[bundle] = ray.put(pack(bundle))
        remote = self._remote.options(num_cpus=cpus, memory=int(memory))
        reference = remote.remote(make_parcel(job, self._engine), self._bundles[bundle])
        self._sent[reference] = _Sent(job, cpus)
        return True

    def wait(self, timeout_s: float) -> list[Ending]:
        if not self._sent:
            time.sleep(timeout_s)
        ready, _ = ray.wait(list(self._sent), timeout=timeout_s) if self._sent else ([], [])
        self._look_at_nodes()
        return [self._receive(reference) for reference in ready]

    def _receive(self, reference: Any) -> Ending:
        job = self._sent.pop(reference).job
        try:
            value, files = ray.get(reference)
        except RayTaskError as error:
            return Ending(job, InfrastructureError(f"a node cannot run solvable:\n{error}"))
        except RayError as error:
            return Ending(job, LostWorkerError(f"its worker was lost ({type(error).__name__})"))
        if files:
            store(files, job.folder)
        if isinstance(value, OutageError):  # Being idle, that node would draw every later job.
            value = OutageError(f"on a node of the cluster, {value}")
        return Ending(job, value)

    def cancel(self, job: Job) -> None:
        self._cancel([reference for reference, sent in self._sent.items() if sent.job is job])

    def _cancel(self, references: list[Any]) -> None:
        with contextlib.suppress(RayError):
            for reference in references:
                del self._sent[reference]
                ray.cancel(reference)
            if references:  # Each removes its containers on the way out.
                ray.wait(references, num_returns=len(references), timeout=_CLEAN_UP_S)

    def close(self) -> None:
        self._cancel(list(self._sent))
        ray.shutdown()
