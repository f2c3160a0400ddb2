"""Read Harbor's trials ahead in other processes, once there are enough to repay starting them."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import repeat

from solvable.errors import InfrastructureError
from solvable.kit.cpus import usable_cpus
from solvable.score import harbor
from solvable.score.catalogue import Catalogue
from solvable.score.documents import read_json
from solvable.trial.options import PassRule

LEAST_FOLDERS = 2000
_MOST_PROCESSES = 4
_FOLDERS_PER_CALL = 256


class ParallelReader:
    def __init__(self, rule: PassRule, catalogue: Catalogue) -> None:
        self._read = partial(_plain_trial, rule, catalogue)
        self._pool: ProcessPoolExecutor | None = None
        self._folders_met = 0

    def trials(self, folders: Sequence[str]) -> Iterator[harbor.Trial | None]:
        """One for each folder. None leaves that folder to the caller."""
        self._folders_met += len(folders)
        if self._pool is None and self._folders_met >= LEAST_FOLDERS:
            self._pool = _start_pool()
        if self._pool is None or len(folders) < 2 * _MOST_PROCESSES:
            yield from repeat(None, len(folders))
            return
        per_call = min(_FOLDERS_PER_CALL, len(folders) // _MOST_PROCESSES)
        try:
            yield from self._pool.map(self._read, folders, chunksize=per_call)
        except BrokenProcessPool:
            raise InfrastructureError("a process that read trials was killed; try again") from None

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


def _start_pool() -> ProcessPoolExecutor | None:
    """Forks, since a spawned process would run the caller's script again; so not beside threads."""
    count = usable_cpus() if sys.platform == "linux" else 1
    if count < 2 or threading.active_count() > 1 or multiprocessing.current_process().daemon:
        return None
    count = min(2 * count, _MOST_PROCESSES)  # One of each two can be waiting for the disk.
    return ProcessPoolExecutor(count, multiprocessing.get_context("fork"), _follow_parent)


def _follow_parent() -> None:
    """The parent answers Ctrl-C for all, and if it is killed, nothing stays behind."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def leave_with_it() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=leave_with_it, daemon=True).start()


def _plain_trial(rule: PassRule, catalogue: Catalogue, folder: str) -> harbor.Trial | None:
    try:
        result = read_json(f"{folder}/result.json")
        if harbor.is_trial(result) and not os.path.lexists(f"{folder}/batch.json"):
            return harbor.read_trial(result, folder, rule, catalogue)
    except ValueError:
        pass
    return None
