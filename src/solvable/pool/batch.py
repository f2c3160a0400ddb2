"""One command's trials of one task, and the folder that keeps them."""

import contextlib
import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from solvable.engine.ownership import scratch_folder
from solvable.folders import fingerprint
from solvable.kit.atomic import write_json
from solvable.pool.jobs import Build, Subject, Trial
from solvable.pool.scheduler import Plan
from solvable.runs import held, new_run_folder, read_record, run_folders
from solvable.task.bundle import assemble
from solvable.task.model import Task
from solvable.task.solutions import Solution
from solvable.task.variables import host_variables
from solvable.trial.options import Options


@dataclass
class Batch:
    """`identity` holds all that a stored trial depends on, beyond its key."""

    subject: Subject
    options: Options
    folder: Path
    identity: Mapping[str, Any]
    request: str = ""

    @property
    def task(self) -> Task:
        return self.subject.task

    def prepare(self, *, timed: bool = False) -> Plan[None]:
        build = Build("build", self.subject, self.folder / "build", self.options, timed)
        if images := (yield [build]).get(build.key):
            self.subject = replace(self.subject, images=images)

    def trial(self, key: str, solution: Solution, *, timed: bool = False, **changes: Any) -> Trial:
        """`changes` are to the batch's options."""
        options = replace(self.options, **changes)
        return Trial(key, self.subject, self.job_folder(key), options, timed, solution)

    def job_folder(self, key: str) -> Path:
        name = re.sub(r"[^A-Za-z0-9_-]+", "-", key)
        if name != re.sub("[/ ]", "-", key) or len(name) > 100:  # Keep keys apart.
            name = f"{name[:80]}-{digest(key)}"
        return self.folder / "trials" / name

    def close(self, *, passed: bool) -> None:
        write_json(
            self.folder / "batch.json", {**self.identity, "request": self.request, "passed": passed}
        )


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:8]


@contextlib.contextmanager
def open_subject(task: Task) -> Iterator[Subject]:
    variables = host_variables(task)
    with scratch_folder() as scratch:
        bundle = assemble(task, scratch / "bundle")
        yield Subject(task, bundle, fingerprint(bundle), variables)


def identify(subject: Subject, options: Options, command: str, *inputs: Path) -> dict[str, Any]:
    """`inputs` are the folders, beside the bundle, that the command reads."""
    folders = [*inputs, *([Path(options.data)] if options.data else [])]
    return {
        "schema": 1,
        "command": command,
        "fingerprint": subject.fingerprint,
        "inputs": [fingerprint(f, follow_links=True) for f in folders if f.is_dir()],
        "seed": subject.task.config.settings.seed if options.seed is None else options.seed,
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
    subject: Subject, options: Options, identity: Mapping[str, Any], resumed: Path | None
) -> Iterator[Batch]:
    if resumed:
        with held(resumed):
            yield Batch(subject, options, resumed, identity)
        return
    with new_run_folder(options.runs_dir, subject.task.name) as folder:
        write_json(folder / "batch.json", identity)
        yield Batch(subject, options, folder, identity)
