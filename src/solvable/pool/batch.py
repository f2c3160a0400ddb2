"""One command's trials of one task, and the folder that keeps them."""

import contextlib
import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from solvable.pool.jobs import Build, Trial
from solvable.pool.scheduler import Plan
from solvable.support.files import write_json
from solvable.support.folders import fingerprint
from solvable.support.runs import held, new_run_folder, read_record, run_folders
from solvable.task.model import Task
from solvable.trial.context import AssembledTask
from solvable.trial.options import Options
from solvable.trial.solvers import Solver
from solvable.trial.verify import Grader


@dataclass
class Batch:
    """`identity` holds all that a stored trial depends on, beyond its key."""

    assembled: AssembledTask
    options: Options
    folder: Path
    identity: Mapping[str, Any]
    request: str = ""

    @property
    def task(self) -> Task:
        return self.assembled.task

    def prepare(self, *, timed: bool = False) -> Plan[None]:
        build = Build("build", self.assembled, self.folder / "build", self.options, timed)
        if images := (yield [build]).get(build.key):
            self.assembled = replace(self.assembled, images=images)

    def trial(
        self,
        key: str,
        solver: Solver,
        grader: Grader | None = None,
        *,
        timed: bool = False,
        **changes: Any,
    ) -> Trial:
        """`changes` are to the batch's options."""
        options, folder = replace(self.options, **changes), self.job_folder(key)
        return Trial(
            key, self.assembled, folder, options, timed, solver=solver, grader=grader or Grader()
        )

    def job_folder(self, key: str) -> Path:
        name = re.sub(r"[^A-Za-z0-9_-]+", "-", key)
        if name != re.sub("[/ ]", "-", key) or len(name) > 100:  # Keep keys apart.
            name = f"{name[:80]}-{digest(key)}"
        return self.folder / "trials" / name

    def close(self, *, passed: bool) -> None:
        write_json(
            self.folder / "batch.json", {**self.identity, "request": self.request, "passed": passed}
        )


def stored_form(record: object, label: str) -> str:
    """A record's repr under a fixed `label`, since stored runs are found again by this text."""
    return label + repr(record).removeprefix(type(record).__name__)


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:8]


def identify(
    assembled: AssembledTask, options: Options, command: str, *inputs: Path
) -> dict[str, Any]:
    """`inputs` are the folders, beside the bundle, that the command reads."""
    folders = [*inputs, *([Path(options.data)] if options.data else [])]
    return {
        "schema": 1,
        "command": command,
        "fingerprint": assembled.fingerprint,
        "inputs": [fingerprint(f, follow_links=True) for f in folders if f.is_dir()],
        "seed": assembled.task.config.settings.seed if options.seed is None else options.seed,
        "base": options.base,
        "rule": asdict(options.rule),
    }


def earlier_batches(
    runs_dir: Path, task: Task, identity: Mapping[str, Any], request: str
) -> Iterator[tuple[Path, bool | None]]:
    """Those with this identity, newest first, each with whether it passed, if it came to an end.

    A pass stands only for the same `request`: a smaller one proves less.
    """
    for folder in run_folders(runs_dir, task.name):
        record = read_record(folder / "batch.json")
        passed = record.pop("passed", None)
        was_asked_alike = record.pop("request", "") == request
        if record == identity:
            yield folder, None if passed and not was_asked_alike else passed


@contextlib.contextmanager
def open_batch(
    assembled: AssembledTask, options: Options, identity: Mapping[str, Any], resumed: Path | None
) -> Iterator[Batch]:
    if resumed:
        with held(resumed):
            yield Batch(assembled, options, resumed, identity)
        return
    with new_run_folder(options.runs_dir, assembled.task.name) as folder:
        write_json(folder / "batch.json", identity)
        yield Batch(assembled, options, folder, identity)
