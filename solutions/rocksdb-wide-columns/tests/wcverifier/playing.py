"""Gives steps to the drivers, and judges the answers and the files."""

import signal
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from solvable.kit.upstream import Finished, Runner
from wcverifier.costs import miscounts
from wcverifier.encoding import Entry, Violation, decode_table
from wcverifier.records import pool
from wcverifier.steps import Answer, Step
from wcverifier.storage import Inspection, check_accounts, check_job

DRIVER_SOURCE = Path(__file__).parent.parent / "driver/driver.cc"
# A container's own file system can be three times as slow with so many small files. This one has
# 64 MB, and a generated history takes a tenth of that at most.
MEMORY, DISK = Path("/dev/shm"), Path(tempfile.gettempdir())
_SHOWN_CHARACTERS = 600
_KILLED = (-signal.SIGKILL, 128 + signal.SIGKILL)


@dataclass(frozen=True)
class Drivers:
    """The driver as linked against each library: `patched`, `unpatched` and maybe others."""

    programs: Mapping[str, Path]
    pool_file: Path

    @classmethod
    def in_folder(cls, folder: Path, programs: Mapping[str, Path]) -> "Drivers":
        (folder / "pool").write_bytes(pool())
        (folder / "pool").chmod(0o644)
        return cls(programs, folder / "pool")


@dataclass
class Outcome:
    """`line` is the line of the history at which `problem` showed."""

    answers: list[tuple[Step, Answer]] = field(default_factory=list)
    inspections: list[tuple[int, Inspection]] = field(default_factory=list)
    problem: str | None = None
    line: int = 0
    is_out_of_time: bool = False


def play(runner: Runner, drivers: Drivers, steps: Sequence[Step], parent: Path = MEMORY) -> Outcome:
    with tempfile.TemporaryDirectory("-history", dir=parent, ignore_cleanup_errors=True) as name:
        folder, outcome = Path(name), Outcome()
        folder.chmod(0o777)

        def run(library: str, commands: Sequence[str]) -> Finished:
            argv = [drivers.programs[library], drivers.pool_file]
            finished = runner.run(argv, folder, stdin="".join(f"{it}\n" for it in commands))
            outcome.is_out_of_time |= finished.status is None
            return finished

        for process in _processes(steps):
            _take_answers(outcome, process, run(process[0].library, [it.command for it in process]))
            if outcome.problem:
                break
        _judge_answers(outcome)
        tables = {
            table.number
            for _, inspection in outcome.inspections
            for family in inspection.tables.values()
            for table in family
        }
        dumped = run("unpatched", [f"dump {number}" for number in tables]).stdout.splitlines()
        _judge_files(outcome, dict(zip(tables, dumped, strict=False)))
        return outcome


def _processes(steps: Sequence[Step]) -> Iterator[Sequence[Step]]:
    start = 0
    for end, step in enumerate(steps, start=1):
        if end == len(steps) or step.command == "kill" or steps[end].library != step.library:
            yield steps[start:end]
            start = end


def _take_answers(outcome: Outcome, steps: Sequence[Step], finished: Finished) -> None:
    answers = [it for it in map(Answer.parse, finished.stdout.splitlines()) if it]
    outcome.answers += zip(steps, answers, strict=False)
    unanswered = steps[len(answers) :]
    if not unanswered:
        is_right = finished.status == 0 and len(answers) == len(steps)
    else:
        is_meant = unanswered[0].command.startswith(("kill", "fault kill"))
        is_right = is_meant and finished.status in _KILLED
    if not is_right:
        outcome.problem = (
            f"the driver {finished.ending} {finished.stderr[-_SHOWN_CHARACTERS:]}".strip()
        )
        outcome.line = (unanswered[0] if unanswered else steps[-1]).line


def _judge_answers(outcome: Outcome) -> None:
    for step, answer in outcome.answers:
        try:
            if step.job:
                outcome.inspections.append((step.line, Inspection.parse(answer.text)))
            elif problem := step.problem(answer) or next(miscounts(step, answer), None):
                raise Violation(problem)
        except Violation as violation:
            outcome.problem, outcome.line = str(violation), step.line
            return


def _judge_files(outcome: Outcome, dumps: Mapping[int, str]) -> None:
    """All inspections precede any wrong answer, so what they show is the earlier problem."""

    @cache
    def entries(number: int) -> list[Entry]:
        try:
            return decode_table(dumps[number].rpartition("\t")[0])
        except (LookupError, ValueError):
            said = dumps.get(number, "no answer")[:300]
            raise Violation(f"the release cannot read table {number}: {said}") from None

    jobs = (step.job for step, _ in outcome.answers if step.job)
    before = None
    for job, (line, now) in zip(jobs, outcome.inspections, strict=False):
        try:
            check_accounts(now, entries, job.is_pinned)
            if before:
                check_job(job, before, now, entries)
        except Violation as violation:
            outcome.problem, outcome.line = str(violation), line
            return
        before = now
