"""Workers on a Ray cluster."""

import contextlib
import logging
import math
import os
import re
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from solvable.errors import InfrastructureError, OutageError
from solvable.pool.jobs import Job, Trial
from solvable.pool.scheduler import Ending, LostWorkerError
from solvable.pool.shipping import Parcel, make_parcel, pack, run_parcel, store
from solvable.pool.worker import Report, Reporter, RunReport
from solvable.support.files import write_json
from solvable.support.progress import Progress
from solvable.support.runs import read_record
from solvable.trial.result import Result

_PATIENCE_S = 300.0  # With no node at all, as while a cluster scales up.
_CLEAN_UP_S = 30.0


@dataclass(frozen=True)
class _Sent:
    job: Job
    cpus: float


class _Inbox:
    """An actor that holds what nodes have to tell until the driver asks."""

    def __init__(self) -> None:
        self._messages: list[object] = []

    def put(self, message: object) -> None:
        self._messages.append(message)

    def take(self) -> list[object]:
        messages, self._messages = self._messages, []
        return messages


@dataclass(frozen=True)
class _Placement:
    """The node that has the checkpoints of the job in `folder`."""

    folder: Path
    node: str


def _node_file(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.node")


def _run_on_node(parcel: Parcel, bundle: bytes, inbox: Any) -> tuple[object, bytes | None]:
    if inbox is None:
        return run_parcel(parcel, bundle)
    inbox.put.remote(_Placement(parcel.job.folder, ray.get_runtime_context().get_node_id()))
    return run_parcel(parcel, bundle, Reporter(inbox.put.remote))


class RayWorkers:
    """Ray retries nothing: the pool does, so that each trial is counted once."""

    builds_ahead = False

    def __init__(
        self,
        address: str,
        engine: str | None,
        most_jobs: int | None,
        progress: Progress | None = None,
    ) -> None:
        # Ray would otherwise try a wrong address for a quarter of an hour, in silence.
        os.environ.setdefault("RAY_gcs_server_port_wait_time_s", "1")
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
        except (OSError, ValueError, RuntimeError, RayError) as error:
            raise InfrastructureError(f"--ray {address}: no cluster answers: {error}") from error
        self._engine, self._most_jobs = engine, most_jobs or math.inf
        self._remote: Any = ray.remote(max_retries=0)(_run_on_node)
        self._progress = progress or Progress()
        self._inbox: Any = None
        self._news: Any = None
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
            in_use = {sent.job.assembled.bundle for sent in self._sent.values()}
            self._bundles = {path: ref for path, ref in self._bundles.items() if path in in_use}
            self._bundles[bundle] = ray.put(pack(bundle))
        remote = self._remote.options(num_cpus=cpus, memory=int(memory), **self._affinity(job))
        inbox = self._open_inbox() if job.kept else None
        reference = remote.remote(make_parcel(job, self._engine), self._bundles[bundle], inbox)
        self._sent[reference] = _Sent(job, cpus)
        return True

    def _affinity(self, job: Job) -> dict[str, object]:
        """A job goes back to its checkpoints, if their node is still there."""
        node = read_record(_node_file(job.folder)).get("node")
        if not isinstance(node, str) or not re.fullmatch("[0-9a-f]{56}", node):
            return {}
        return {"scheduling_strategy": NodeAffinitySchedulingStrategy(node, soft=True)}

    def _open_inbox(self) -> Any:
        if self._inbox is None:
            remote: Any = ray.remote(num_cpus=0, max_restarts=-1)
            self._inbox = remote(_Inbox).remote()
        return self._inbox

    def _read_inbox(self) -> None:
        """Without waiting: its node may be the one that has just been lost."""
        if self._news is not None and ray.wait([self._news], timeout=0)[0]:
            news, self._news = self._news, None
            with contextlib.suppress(RayError):
                for message in ray.get(news):
                    self._hear(message)
        if self._news is None and self._inbox is not None:
            self._news = self._inbox.take.remote()

    def _hear(self, message: object) -> None:
        if isinstance(message, _Placement):
            write_json(_node_file(message.folder), {"node": message.node})
        elif isinstance(message, RunReport):
            self._progress.status(message.run, message.status)
        elif isinstance(message, Report) and message.lasting:
            self._progress.notice(message.text)

    def wait(self, timeout_s: float) -> list[Ending]:
        if not self._sent:
            time.sleep(timeout_s)
        ready, _ = ray.wait(list(self._sent), timeout=timeout_s) if self._sent else ([], [])
        self._look_at_nodes()
        self._read_inbox()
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
        if isinstance(value, Result) and isinstance(job, Trial):  # A node knows only the bundle.
            job.record(value := replace(value, origin=str(job.assembled.task.folder.resolve())))
        if isinstance(value, OutageError):  # Being idle, that node would draw every later job.
            value = type(value)(f"on a node of the cluster, {value}")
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
