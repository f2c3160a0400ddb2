"""A process that does one job at a time, and cleans up as soon as its driver is gone."""

import contextlib
import queue
import signal
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection

from solvable.engine.client import Engine
from solvable.errors import InfrastructureError, UnsupportedTaskError, UsageError
from solvable.pool.jobs import Job, execute
from solvable.support.progress import Progress, RunStatus


@dataclass(frozen=True)
class Report:
    """Progress, on its way to the driver."""

    text: str
    lasting: bool


@dataclass(frozen=True)
class RunReport:
    """The same, of a model's run."""

    run: str
    status: RunStatus | None


class Reporter(Progress):
    def __init__(self, send: Callable[[Report | RunReport], object]) -> None:
        self._send = send

    def step(self, text: str) -> None:
        self._send(Report(text, lasting=False))

    def status(self, run: str, status: RunStatus | None) -> None:
        self._send(RunReport(run, status))

    def notice(self, text: str) -> None:
        self._send(Report(text, lasting=True))


def outcome_of(job: Job, engine: Engine, progress: Progress) -> object:
    """The job's value, or an error that the driver can show."""
    try:
        return execute(job, engine, progress)
    except (InfrastructureError, UnsupportedTaskError) as error:
        return error
    except UsageError as error:
        return UsageError(str(error))
    except OSError as error:
        return InfrastructureError(f"{error.filename or job.folder}: {error.strerror}")
    except Exception:
        return InfrastructureError(f"this is a bug in solvable:\n{traceback.format_exc()}")


def serve(driver: Connection) -> None:
    orders: queue.SimpleQueue[tuple[Job, Engine]] = queue.SimpleQueue()
    main_thread = threading.get_ident()

    def listen() -> None:
        with contextlib.suppress(EOFError, OSError):
            while True:
                orders.put(driver.recv())
        signal.pthread_kill(main_thread, signal.SIGTERM)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt, ConnectionError):
        threading.Thread(target=listen, daemon=True).start()
        try:
            while True:
                driver.send(outcome_of(*orders.get(), Reporter(driver.send)))
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
