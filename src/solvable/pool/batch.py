"""One command's trials of one task, and the folder that keeps them."""

import contextlib
import functools
import hashlib
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import solvable
from solvable.engine.client import Engine
from solvable.pool.jobs import Build, Trial
from solvable.pool.scheduler import Plan
from solvable.support.dockerfile import replace_bases
from solvable.support.files import write_json
from solvable.support.folders import fingerprint, linked_fingerprints, repository_root, walk
from solvable.support.runs import held, new_run_folder, now, read_record, run_folders
from solvable.task.model import Task
from solvable.task.steps import solve_environment, steps
from solvable.trial.context import AssembledTask
from solvable.trial.options import Options
from solvable.trial.solvers import Solver
from solvable.trial.verify import Grader

# A Compose service's image, or one that a Dockerfile copies from.
_OTHER_IMAGE = re.compile(r"""(?:\bimage:[ \t]*|[-,]from=)["']?(\w[\w./:@-]*)""")


@dataclass
class Host:
    """Where trials run. A cluster has no `engine` here, so its images cannot be seen."""

    engine: Engine | None = None
    _image_ids: dict[str, str | None] = field(default_factory=dict)

    def identity(self) -> dict[str, Any] | None:
        """With its size, which caps a task's limits. Memory varies a little from boot to boot."""
        if (engine := self.engine) is None:
            return None
        size = {"cpus": engine.cpus, "memory_gb": round(engine.memory_mb / 1024)}
        return {"engine": f"{engine.name} {engine.version}", **size}

    def image_id(self, image: str, *, may_be_new: bool = False) -> str | None:
        """Remembered, since each question takes 20 ms and a suite's tasks share their bases."""
        if image not in self._image_ids or (may_be_new and not self._image_ids[image]):
            self._image_ids[image] = self.engine.image_id(image) if self.engine else None
        return self._image_ids[image]


@dataclass
class Batch:
    """`identity` holds all that a stored trial depends on, beyond its key and its images."""

    assembled: AssembledTask
    options: Options
    folder: Path
    identity: Mapping[str, Any]
    request: str = ""
    host: Host = field(default_factory=Host)

    @property
    def task(self) -> Task:
        return self.assembled.task

    @property
    def origin(self) -> str:
        return str(self.task.folder.resolve())

    def prepare(self, *, timed: bool = False) -> Plan[None]:
        build = Build("build", self.assembled, self.folder / "build", self.options, timed)
        if images := (yield [build]).get(build.key):
            self.assembled = replace(self.assembled, images=images)
            self.record_images(images.substitutions)

    def record_images(self, substitutions: Mapping[str, str]) -> None:
        """Once the build has pulled them. One that a stand-in replaced has no id yet."""
        names = {*_named_images(self.assembled), *substitutions, *substitutions.values()}
        self.record(images={n: self.host.image_id(n, may_be_new=True) for n in sorted(names)})

    def record(self, **facts: object) -> None:
        file = self.folder / "batch.json"
        known = {**read_record(file), **self.identity, "origin": self.origin}
        write_json(file, {**known, "updated_at": now(), **facts})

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
        self.record(request=self.request, passed=passed)


def stored_form(record: object, label: str) -> str:
    """A record's repr under a fixed `label`, since stored runs are found again by this text."""
    return label + repr(record).removeprefix(type(record).__name__)


def digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode(errors="replace")).hexdigest()[:8]


def identify(
    assembled: AssembledTask,
    options: Options,
    command: str,
    *inputs: Path,
    host: Host | None = None,
) -> dict[str, Any]:
    """`inputs` are the folders, beside the bundle, that the command reads."""
    task = assembled.task
    folders = [*inputs, *([Path(options.data)] if options.data else [])]
    return {
        "schema": 1,
        "command": command,
        "drivers": {"version": solvable.__version__, "source": _drivers_fingerprint()},
        "host": host.identity() if host else None,
        "fingerprint": assembled.fingerprint,
        "links": linked_fingerprints(assembled.bundle),
        "settings": digest(task.document),  # A bundle leaves out the hooks and the audit's.
        "inputs": [fingerprint(f, follow_links=True) if f.is_dir() else None for f in folders],
        "variables": {name: _masked(name, value) for name, value in assembled.variables.items()},
        "seed": task.config.settings.seed if options.seed is None else options.seed,
        "base": options.base,
        "bases": [list(pair) for pair in options.bases.items()],
        "rule": asdict(options.rule),
        "fail_fast": options.fail_fast,
    }


@functools.cache
def _drivers_fingerprint() -> str:
    """A checkout changes without a new version. A wheel's data/ holds tasks, not drivers."""
    package = Path(solvable.__file__).parent
    modules = [file.read_bytes() for file in sorted(package.glob("*.py"))]
    folders = [init.parent for init in sorted(package.glob("*/__init__.py"))]
    return digest([*modules, *map(fingerprint, [*folders, repository_root() / "images/stand-in"])])


@functools.cache
def _masked(name: str, value: str) -> str:
    """It may be a secret. The hash is slow, against guessing, and too short to single one out."""
    secret, salt = os.fsencode(value), os.fsencode(name)
    return hashlib.pbkdf2_hmac("sha256", secret, salt, iterations=200_000, dklen=4).hex()


def _named_images(assembled: AssembledTask) -> set[str]:
    """Those that the task starts from. A name too many does no harm."""
    config, bundle = assembled.task.config, assembled.bundle
    verifiers = (step.verifier_environment for step in steps(config, bundle))
    names: set[str] = set()

    def note(image: str) -> str:
        names.add(image)
        return image

    for environment in filter(None, (solve_environment(config, bundle), *verifiers)):
        names.update(filter(None, [environment.prebuilt]))
        folder = environment.folder
        for file in walk(folder, follow_links=False) if folder.is_dir() else ():
            if re.search(r"Dockerfile|compose.*\.ya?ml$", file.name) and file.is_file():
                text = file.read_text(encoding="utf-8-sig", errors="replace")
                replace_bases(text, note)
                names.update(_OTHER_IMAGE.findall(text))
    return names


def earlier_batches(
    runs_dir: Path, task: Task, identity: Mapping[str, Any], request: str, host: Host | None = None
) -> Iterator[tuple[Path, bool | None]]:
    """Those with this identity, newest first, each with whether it passed, if it came to an end.

    A pass stands only for the same `request`: a smaller one proves less.
    """
    host = host or Host()
    for folder in run_folders(runs_dir, task.name):
        record = read_record(folder / "batch.json")
        images, passed = record.get("images"), record.get("passed")
        if (
            all(record.get(key) == value for key, value in identity.items())
            and not _is_of_another_task(record, task)
            and (not isinstance(images, dict) or images == {n: host.image_id(n) for n in images})
        ):
            yield folder, None if passed and record.get("request", "") != request else passed


def _is_of_another_task(record: Mapping[str, Any], task: Task) -> bool:
    """One of the same name. If its folder is gone, this task may be that one, moved."""
    origin = Path(str(record.get("origin")))
    return origin != task.folder.resolve() and os.path.exists(origin / "task.toml")


@contextlib.contextmanager
def open_batch(
    assembled: AssembledTask, options: Options, identity: Mapping[str, Any], resumed: Path | None
) -> Iterator[Batch]:
    if resumed:
        with held(resumed):
            yield Batch(assembled, options, resumed, identity)
        return
    with new_run_folder(options.runs_dir, assembled.task.name) as folder:
        batch = Batch(assembled, options, folder, identity)
        batch.record()
        yield batch
