"""Carry a job to a machine that shares no disk with the driver, and its files back."""

import contextlib
import fcntl
import hashlib
import io
import json
import math
import os
import shutil
import tarfile
import tempfile
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from solvable import __version__
from solvable.engine.detect import find_engine
from solvable.engine.ownership import cache_folder, scratch_folder
from solvable.errors import InfrastructureError, InvalidTaskError, OutageError, UsageError
from solvable.pool.jobs import Job, Trial
from solvable.pool.local import usable_cores
from solvable.pool.worker import outcome_of
from solvable.support.folders import walk
from solvable.support.progress import Progress
from solvable.support.runs import is_held
from solvable.trial.result import Result, parse_result

_KEPT_S = 14 * 86_400


@dataclass(frozen=True)
class Parcel:
    """`folders` holds the archives of the folders that a trial's solver reads."""

    job: Job
    folders: Mapping[Path, bytes]
    engine: str | None
    version: str = __version__


def pack(folder: Path) -> bytes:
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz", compresslevel=1) as archive:
        for path in walk(folder, follow_links=False):
            archive.add(path, str(path.relative_to(folder)), recursive=False)
    return content.getvalue()


def unpack(content: bytes, folder: Path) -> Path:
    folder.mkdir(parents=True)
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        archive.extraction_filter = getattr(tarfile, "tar_filter", None)  # From Python 3.11.4.
        archive.extractall(folder)
    return folder


def make_parcel(job: Job, engine: str | None) -> Parcel:
    folders = job.solver.folders if isinstance(job, Trial) else []
    return Parcel(job, {folder: pack(folder) for folder in folders}, engine)


def run_parcel(
    parcel: Parcel, bundle: bytes, progress: Progress | None = None
) -> tuple[object, bytes | None]:
    """On the node: the job's value or error, and the archive of its folder."""
    if parcel.version != __version__:
        return UsageError(f"a node has solvable {__version__}; install {parcel.version}"), None
    try:
        engine = find_engine(parcel.engine)
        engine.remove_orphans()
        with scratch_folder() as scratch, _own_cores(parcel.job, usable_cores(engine)) as cores:
            job = _at_home(parcel, unpack(bundle, scratch / "bundle"), scratch, cores)
            value = outcome_of(job, engine, progress or Progress())
            if isinstance(value, Result) and isinstance(job, Trial):
                job.record(value := _readdressed(value, job.folder, parcel.job.folder))
            elif isinstance(value, InvalidTaskError):
                pass  # It names the task's files, and no log.
            elif isinstance(value, UsageError | InfrastructureError):
                value = type(value)(str(value).replace(str(job.folder), str(parcel.job.folder)))
            return value, _take_files(job) if job.folder.is_dir() else None
    except InfrastructureError as error:  # Not of this job: the node has no working engine.
        return OutageError(str(error)), None


def _take_files(job: Job) -> bytes:
    """All but what the job keeps for a later run, which stays on the node."""
    if not job.kept or not (job.folder / job.kept).exists():
        files = pack(job.folder)
        shutil.rmtree(job.folder)
        return files
    with tempfile.TemporaryDirectory(dir=job.folder) as leaving:
        for path in list(job.folder.iterdir()):
            if path.name not in (job.kept, Path(leaving).name):
                path.rename(Path(leaving, path.name))
        return pack(Path(leaving))


def _lasting_folder(job: Job) -> Path:
    """The same for each run of the job on this node. Those that nobody came back for go."""
    parent = cache_folder("jobs")
    for folder in parent.iterdir():
        with contextlib.suppress(OSError):
            if time.time() - folder.stat().st_mtime > _KEPT_S and not is_held(folder):
                shutil.rmtree(folder)
    return parent / hashlib.sha256(os.fsencode(job.folder)).hexdigest()[:16]


def store(content: bytes, folder: Path) -> None:
    """In one step, so that a result is never there without its logs."""
    arriving = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(arriving, ignore_errors=True)
    unpack(content, arriving)
    shutil.rmtree(folder, ignore_errors=True)
    arriving.rename(folder)


def _at_home(parcel: Parcel, bundle: Path, scratch: Path, cores: tuple[int, ...]) -> Job:
    job = parcel.job
    assembled = replace(
        job.assembled, task=replace(job.assembled.task, folder=bundle), bundle=bundle
    )
    options = replace(job.options, cores=cores, plots=False)
    out = _lasting_folder(job) if job.kept else scratch / "out"
    job = replace(job, assembled=assembled, folder=out, options=options)
    if not isinstance(job, Trial):
        return job
    homes = {
        folder: unpack(content, scratch / f"solution-{index}")
        for index, (folder, content) in enumerate(parcel.folders.items())
    }
    return replace(job, solver=job.solver.relocated(homes))


def _readdressed(result: Result, here: Path, there: Path) -> Result:
    """With the paths that its logs will have on the driver."""
    old, new = (json.dumps(str(folder))[1:-1] for folder in (here, there))
    return parse_result(json.loads(json.dumps(result.document()).replace(old, new)))


@contextlib.contextmanager
def _own_cores(job: Job, cores: list[int]) -> Iterator[tuple[int, ...]]:
    """Ray counts cores but names none, so timed jobs on a node claim them by lock files."""
    wanted = min(math.ceil(job.demand.cpus), len(cores)) if job.timed else 0
    while True:
        with contextlib.ExitStack() as locks:
            claimed: list[int] = []
            for core in cores:
                if len(claimed) < wanted:
                    file = locks.enter_context((cache_folder("cores") / str(core)).open("w"))
                    with contextlib.suppress(BlockingIOError):
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        claimed.append(core)
            if len(claimed) == wanted:
                yield tuple(claimed)
                return
        time.sleep(0.2)
