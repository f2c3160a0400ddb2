"""Find the newest result of each kind for each task."""

import functools
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from solvable.audit.records import Audit
from solvable.calibrate.records import Calibration
from solvable.errors import UsageError
from solvable.score.board import Scoreboard
from solvable.score.documents import read_json, text
from solvable.score.runs import Skipped
from solvable.support.folders import MAX_DEPTH
from solvable.support.runs import read_record, run_folders
from solvable.trial.result import Result, parse_result

_KINDS: dict[str, type] = {"calibration": Calibration, "audit": Audit, "score": Scoreboard}
_BULK = frozenset(("artifacts", "verifier", "changes", "traces", "agent", "node_modules"))
Record = Result | Calibration | Audit | Scoreboard | Skipped


@dataclass
class TaskResults:
    """`plots` are those beside the file that `result` was read from."""

    result: Result | None = None
    calibration: Calibration | None = None
    audit: Audit | None = None
    plots: list[Path] = field(default_factory=list)


@dataclass
class Gathered:
    tasks: dict[str, TaskResults] = field(default_factory=dict)
    board: Scoreboard | None = None
    skipped: list[Skipped] = field(default_factory=list)


def gather(paths: Sequence[Path]) -> Gathered:
    gathered = Gathered()
    files = {file: path.is_file() for path in paths for file in _json_files(path)}
    for file in sorted(files, key=lambda file: file.stat().st_mtime):
        try:
            records = list(_records(read_json(str(file)), file))
            if files[file] and not records:
                raise ValueError("is no result of verify, calibrate, audit or score")
        except ValueError as error:
            if files[file]:
                raise UsageError(f"{file}: {error}") from error
            gathered.skipped.append(Skipped(str(file), str(error)))
            continue
        for record in records:
            _keep(gathered, record, file)
    if not gathered.tasks and not gathered.board:
        reasons = "".join(f"\n  {s.path}: {s.reason}" for s in gathered.skipped[:20])
        raise UsageError(
            f"{', '.join(map(str, paths))}: no result to report; run verify, calibrate or audit "
            f"first, or `solvable score --json FILE`{reasons}"
        )
    return gathered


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
    return name.startswith(".") or (name in _BULK and not run_folders(parent, name))


def _records(document: dict[str, Any], file: Path) -> Iterator[Record]:
    kind = str(document.get("kind", "result" if "phases" in document else ""))
    if kind == "suite" and isinstance(document.get("tasks"), list):
        for entry in document["tasks"]:
            yield from _records(entry, file) if isinstance(entry, dict) else ()
    elif kind == "not-run":
        yield Skipped(
            str(file), ": ".join(text(document, k) for k in ("task", "verdict", "reason"))
        )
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


def _keep(gathered: Gathered, record: Record, file: Path) -> None:
    if isinstance(record, Skipped):
        gathered.skipped.append(record)
        return
    if isinstance(record, Scoreboard):
        gathered.board = record
        return
    task = gathered.tasks.setdefault(record.task, TaskResults())
    if isinstance(record, Calibration):
        task.calibration = record
    elif isinstance(record, Audit):
        task.audit = record
    elif record.solution == "reference" or not (
        task.result and task.result.solution == "reference"
    ):
        task.result = record
        folder = file.parent if file.name == "result.json" else Path(record.folder)
        task.plots = sorted(p for p in folder.glob("plots/*.png") if not p.is_symlink())
