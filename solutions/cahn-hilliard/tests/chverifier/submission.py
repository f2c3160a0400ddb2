"""Build the submission and run it on one question, in the sandbox and under the limits."""

import signal
import tempfile
from dataclasses import dataclass
from pathlib import Path

from chharness.build import build_command
from chharness.oracle import HARNESS, start_oracle
from chharness.question import AnswerError, Question
from chharness.streams import SHOWN_BYTES, open_streams
from solvable.kit import Check, Sandbox, Verifier, measure_slowdown, run_metered


@dataclass(frozen=True)
class SolverRun:
    """Times are in seconds of the reference machine. A run over a time limit has no answer."""

    question: Question
    slowdown: float
    cpu_s: float
    wall_s: float
    log: str
    answer: list[float] | None = None
    fault: Check | None = None


def build(verifier: Verifier, sources: Path) -> tuple[Path, Check]:
    sandbox = verifier.sandbox
    folder = sandbox.make_dir("build")
    harness, copy = sandbox.copy_in(HARNESS, "harness"), sandbox.copy_in(sources, "solver")
    limit_s = verifier.parameters["build_s"] * measure_slowdown().wall
    # Two compilers at the memory limit are as much as the container holds.
    command = build_command(harness, copy, folder, min(verifier.cpus, 2))
    with tempfile.TemporaryFile() as log:
        usage = run_metered(
            sandbox,
            ["prlimit", f"--as={verifier.parameters['memory_mb'] << 20}", *command],
            cpu_limit_s=float("inf"),
            wall_limit_s=limit_s,
            stdout=log,
            stderr=log,
        )
        log.seek(0)
        output = log.read(4 * SHOWN_BYTES).decode(errors="replace")
    detail = {0: "", None: f"the build took over {limit_s:.0f} s"}.get(usage.status, output)
    return folder / "solver", Check("build", usage.status == 0, detail=detail)


def run(
    verifier: Verifier, solver: Path, oracle_user: Sandbox, oracle_program: Path, question: Question
) -> SolverRun:
    parameters, name = verifier.parameters, question.instance.name
    limits = (f"--as={parameters['memory_mb'] << 20}", f"--fsize={parameters['output_mb'] << 20}")
    workdir = verifier.sandbox.make_dir("run")
    slowdown = measure_slowdown()
    with (
        start_oracle(oracle_program, question.instance, parameters, oracle_user.command) as oracle,
        open_streams(question) as streams,
    ):
        descriptor = oracle.solver_end.fileno()
        usage = run_metered(
            verifier.sandbox,
            ["env", "-C", workdir, "prlimit", *limits, solver, str(descriptor)],
            cpu_limit_s=verifier.gates["cpu-time"].limit * slowdown.cpu,
            wall_limit_s=verifier.gates["wall-time"].limit * slowdown.wall,
            stdin=streams.problem,
            stdout=streams.answer,
            stderr=streams.complaints,
            pass_fds=[descriptor],
            helper_pids=[oracle.process.pid],
            excused_s=oracle.busy_s,
        )
        refusal, log = oracle.finish(), streams.last_complaints()
        text = streams.read_answer(parameters["output_mb"] << 20)

    timing = verifier.record(name, usage, slowdown)
    times = (slowdown.cpu, timing.cpu_s, timing.wall_s)

    def failed(check: str, detail: str) -> SolverRun:
        fault = Check(check, False, input=name, detail=f"{detail}\n{log}".strip())
        return SolverRun(question, *times, log, fault=fault)

    if usage.status is None:
        return SolverRun(question, *times, log)
    if refusal:
        return failed("protocol", refusal)
    if usage.status:
        return failed("exit", _describe(usage.status))
    try:
        return SolverRun(question, *times, log, question.read_answer(text))
    except AnswerError as error:
        return failed("answer", str(error))


def _describe(status: int) -> str:
    if status > 0:
        return f"the solver exited with {status}"
    return f"the solver was killed by signal {-status} ({signal.strsignal(-status)})"
