"""Run a solver on one question, as this user and with no limits."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from chharness.oracle import start_oracle
from chharness.question import AnswerError, Question
from chharness.streams import open_streams


@dataclass(frozen=True)
class LocalRun:
    """`wall_s` leaves out the wait for the oracles."""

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
            _, wait_status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start - oracle.busy_s()
        log = streams.last_complaints()
        if refusal := oracle.finish():
            raise AnswerError(f"the oracle refused: {refusal}\n{log}".strip())
        if status := os.waitstatus_to_exitcode(wait_status):
            raise AnswerError(f"the solver ended with status {status}\n{log}".strip())
        error = question.error(question.read_answer(streams.read_answer()))
    return LocalRun(error, usage.ru_utime + usage.ru_stime, wall_s, log)
