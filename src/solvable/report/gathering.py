"""Find the newest result of each kind for each task."""

import functools
import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path, PurePath
from typing import Any

from pydantic import TypeAdapter

from solvable.audit.records import Audit
from solvable.calibrate.records import Calibration
from solvable.errors import UsageError
from solvable.pool.verifying import verify_command
from solvable.score.board import Scoreboard
from solvable.score.documents import read_json, tables, text
from solvable.score.runs import Skipped
from solvable.support.folders import MAX_DEPTH
from solvable.support.runs import NOT_RUN_SUFFIX, read_record, run_folders, time_of_run_s
from solvable.trial.result import NotRun, Result, parse_result

_KINDS: dict[str, type] = {
    "calibration": Calibration,
    "audit": Audit,
    "score": Scoreboard,
    "not-run": NotRun,
}
_BULK = frozenset(("artifacts", "verifier", "changes", "traces", "agent", "node_modules"))
TaskRecord = Result | Calibration | Audit | NotRun
Record = TaskRecord | Scoreboard


@dataclass
class TaskResults:
    """`plots` are those beside the file that `result` was read from.

    `not_run` holds, by command, why there is nothing newer than the result that is here.
    """

    result: Result | None = None
    calibration: Calibration | None = None
    audit: Audit | None = None
    plots: list[Path] = field(default_factory=list)
    not_run: dict[str, NotRun] = field(default_factory=dict)

    def of(self, command: str) -> Result | Calibration | Audit | None:
        reference = self.result if self.result and self.result.solution == "reference" else None
        return {"verify": reference, "calibrate": self.calibration, "audit": self.audit}.get(
            command
        )


@dataclass
class Gathered:
    """`tasks` are by name; two of one name go by as much of their paths as tells them apart."""

    tasks: dict[str, TaskResults] = field(default_factory=dict)
    board: Scoreboard | None = None
    skipped: list[Skipped] = field(default_factory=list)
    files_read: list[Path] = field(default_factory=list)


def gather(paths: Sequence[Path]) -> Gathered:
    gathered = Gathered()
    files = {file: path.is_file() for path in paths for file in _json_files(path)}
    found = [(r, file) for file, is_named in files.items() for r in _read(file, is_named, gathered)]
    found.sort(key=lambda pair: _recency(*pair))
    boards = [(record, file) for record, file in found if isinstance(record, Scoreboard)]
    if boards:
        gathered.board, shown = boards.pop()
        reason = f"the report has one leaderboard, the newest: {shown}"
        gathered.skipped += [Skipped(str(f), reason) for b, f in boards if b != gathered.board]
    by_name: dict[str, list[tuple[TaskRecord, Path]]] = defaultdict(list)
    for record, file in found:
        if not isinstance(record, Scoreboard):
            by_name[record.task].append((record, file))
    for name, namesakes in by_name.items():
        labels = _labels(name, [record for record, _ in namesakes])
        for label, (record, file) in zip(labels, namesakes, strict=True):
            _keep(gathered.tasks.setdefault(label, TaskResults()), record, file)
    gathered.files_read = [*files, *(p for task in gathered.tasks.values() for p in task.plots)]
    if not gathered.tasks and not gathered.board:
        reasons = "".join(f"\n  {s.path}: {s.reason}" for s in gathered.skipped[:20])
        raise UsageError(
            f"{', '.join(map(str, paths))}: no result to report; run verify, calibrate or audit "
            f"first, or `solvable score --json FILE`{reasons}"
        )
    return gathered


def _read(file: Path, is_named: bool, gathered: Gathered) -> list[Record]:
    try:
        records = list(_records(read_json(str(file))))
        if is_named and not records:
            raise ValueError("is no result of verify, calibrate, audit or score")
    except ValueError as error:
        if is_named:
            raise UsageError(f"{file}: {error}") from error
        gathered.skipped.append(Skipped(str(file), str(error)))
        return []
    return records


def _recency(record: Record, file: Path) -> tuple[float, bool, float]:
    """A file's own time counts only where the run told none, or the same as another.

    Of two copies of a result, that in the run's folder comes last: its plots are beside it.
    """
    written_s = file.stat().st_mtime
    if isinstance(record, Scoreboard):
        return time_of_run_s(record.last_run_at) or written_s, False, written_s
    run_s = time_of_run_s(record.finished_at, Path(record.folder), file)
    return run_s or written_s, file.name == "result.json", written_s


def _labels(name: str, records: Sequence[TaskRecord]) -> list[str]:
    """For each of the records of one name, what its task is called in the report.

    One that does not say where its task was goes with those of its fingerprint, if any.
    """
    origins = {PurePath(record.origin).parts for record in records if record.origin}
    if len(origins) < 2:
        return [name] * len(records)
    depth = next(n for n in count(1) if len({parts[-n:] for parts in origins}) == len(origins))
    known = {r.fingerprint: r.origin for r in records if r.origin and not isinstance(r, NotRun)}
    places = (r.origin or known.get(getattr(r, "fingerprint", ""), name) for r in records)
    return [str(PurePath(*PurePath(place).parts[-depth:])) for place in places]


def _json_files(path: Path) -> Iterator[Path]:
    if not os.path.exists(path):
        raise UsageError(f"{path}: no such file or folder; name the folder `runs`, or JSON results")
    if path.is_file():
        yield path
    for parent, folders, names in os.walk(path):
        command = read_record(Path(parent, "batch.json")).get("command")
        is_deep = len(Path(parent).relative_to(path).parts) >= MAX_DEPTH
        ends_here = is_deep or command in ("calibrate", "audit")  # Their trials are not verdicts.
        folders[:] = [f for f in folders if not (ends_here or _is_bulk(Path(parent), f))]
        found = (Path(parent, name) for name in names if name.endswith(".json"))
        yield from (file for file in found if file.is_file())


def _is_bulk(parent: Path, name: str) -> bool:
    """A task may have the name of a trial's own folder."""
    if name not in _BULK:
        return name.startswith(".")
    return not (run_folders(parent, name) or any((parent / name).glob(f"*{NOT_RUN_SUFFIX}")))


def _records(document: dict[str, Any]) -> Iterator[Record]:
    kind = str(document.get("kind", "result" if "phases" in document else ""))
    if kind == "suite":
        entries = tables(document, "tasks")
        namesakes = Counter(text(entry, "task") for entry in entries)
        for number, entry in enumerate(entries, 1):
            name = text(entry, "task")
            # An older release did not say where each was, but a suite holds no task twice.
            place = {"origin": f"{name} (entry {number})"} if namesakes[name] > 1 else {}
            yield from _records({"schema": document.get("schema", 1), **place, **entry})
    elif kind == "result" or kind in _KINDS:
        try:
            if document.get("schema") != 1:
                raise ValueError
            yield (
                _adapter(kind).validate_python(document)
                if kind in _KINDS
                else parse_result(document)
            )
        except ValueError:
            raise ValueError("is damaged, or from a later version of solvable") from None


@functools.cache
def _adapter(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(_KINDS[kind])


def _keep(task: TaskResults, record: TaskRecord, file: Path) -> None:
    """Records come oldest first."""
    if isinstance(record, NotRun):
        task.not_run[record.command] = record
        earlier = task.of(record.command)
        is_unchanged = record.verdict == "unchanged"
        if is_unchanged and earlier and Path(earlier.folder).is_relative_to(record.folder):
            del task.not_run[record.command]  # That result is the one that stands.
    elif isinstance(record, Calibration):
        task.calibration = record
        task.not_run.pop("calibrate", None)
    elif isinstance(record, Audit):
        task.audit = record
        task.not_run.pop("audit", None)
    else:
        task.not_run.pop(verify_command(record.solution), None)
        if record.solution == "reference" or not task.of("verify"):
            task.result = record
            folder = file.parent if file.name == "result.json" else Path(record.folder)
            task.plots = sorted(p for p in folder.glob("plots/*.png") if not p.is_symlink())
