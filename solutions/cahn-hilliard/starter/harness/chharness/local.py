"""Run a solver on one question, as this user."""

import math
import os
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Thread

from chharness.oracle import start_oracle
from chharness.question import AnswerError, Question
from chharness.streams import open_streams


@dataclass(frozen=True)
class LocalRun:
    """`wall_s` leaves out the wait for the oracles. A run that was stopped has no finite error."""

    error: float
    cpu_s: float
    wall_s: float
    log: str


def run_locally(
    solver: Sequence[str | Path],
    oracle_program: Path,
    question: Question,
    caps: Mapping[str, int],
    arguments: Sequence[str] = (),
    wall_limit_s: float = math.inf,
) -> LocalRun:
    """Raises AnswerError if the solver breaks a rule or gives no answer."""
    with (
        start_oracle(oracle_program, question.instance, caps) as oracle,
        open_streams(question) as streams,
    ):
        descriptor = oracle.solver_end.fileno()
        start = time.perf_counter()
        with subprocess.Popen(
            [*solver, str(descriptor), *arguments],
            stdin=streams.problem,
            stdout=streams.answer,
            stderr=streams.complaints,
            pass_fds=[descriptor],
        ) as process:
            ended = _ends_by(process.pid, lambda: start + wall_limit_s + oracle.busy_s())
            _, wait_status, usage = os.wait4(process.pid, 0)
        cpu_s, wall_s = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
        wall_s -= oracle.busy_s()
        log = streams.last_complaints()
        if not ended:
            return LocalRun(math.inf, cpu_s, wall_s, log)
        if refusal := oracle.finish():
            raise AnswerError(f"the oracle refused: {refusal}\n{log}".strip())
        if status := os.waitstatus_to_exitcode(wait_status):
            raise AnswerError(f"the solver ended with status {status}\n{log}".strip())
        error = question.error(question.read_answer(streams.read_answer()))
    return LocalRun(error, cpu_s, wall_s, log)


def _ends_by(pid: int, deadline: Callable[[], float]) -> bool:
    """Kills it otherwise. The deadline moves on while the oracles work."""
    waiter = Thread(target=os.waitid, args=(os.P_PID, pid, os.WEXITED | os.WNOWAIT), daemon=True)
    waiter.start()
    while waiter.is_alive() and (left_s := deadline() - time.perf_counter()) > 0:
        waiter.join(min(left_s, 60))
    if is_late := waiter.is_alive():
        os.kill(pid, signal.SIGKILL)
        waiter.join()
    return not is_late
