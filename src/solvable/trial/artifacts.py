"""Carry the declared artifacts, and nothing else, from one container to the next."""

import shutil
from pathlib import Path

from solvable.engine.container import Command, Container
from solvable.engine.download import Allowance, DownloadRefusedError, MissingPathError
from solvable.engine.upload import Upload
from solvable.kit import Check
from solvable.kit.atomic import write_json
from solvable.runs import read_record
from solvable.task.config import Artifact
from solvable.task.model import Task
from solvable.task.stages import Stage

_LINKS_FILE = "links.json"
_MAX_LINKS = 500


def _artifacts(task: Task, stage: Stage) -> list[Artifact]:
    # Harbor also carries /logs/artifacts, and other people's tasks may count on it.
    conventional = [] if task.config.is_ours else [Artifact(source="/logs/artifacts")]
    return [*stage.artifacts, *conventional]


def run_collect_commands(task: Task, stage: Stage, container: Container, log: Path) -> list[str]:
    """Remarks on those that failed, which under Harbor stops nothing."""
    workdir = task.config.environment.workdir
    return [
        f"the collect command `{collect.command}` failed; the log is {log}"
        for collect in stage.collect
        for command in [Command(["bash", "-c", collect.command], {}, collect.user, workdir)]
        if container.run(command, log, collect.timeout_sec).code != 0
    ]


def collect_artifacts(task: Task, stage: Stage, container: Container, folder: Path) -> Check | None:
    """Copy the artifacts to their paths under `folder`. A failed check tells of a refusal."""
    allowance = Allowance(task.config.settings.artifact_limit_mb)
    strict = task.config.is_ours
    links: dict[str, str] = {}
    try:
        for artifact in _artifacts(task, stage):
            source, exclude = artifact.source, artifact.exclude
            target = folder / source.lstrip("/")
            try:
                links |= container.download(
                    source, target, allowance, strict=strict, exclude=exclude
                )
            except MissingPathError:
                if strict:
                    raise
    except DownloadRefusedError as refusal:
        shutil.rmtree(folder, ignore_errors=True)
        return Check("artifacts", False, detail=str(refusal))
    if len(links) > _MAX_LINKS:
        return Check("artifacts", False, detail=f"over {_MAX_LINKS} links lead elsewhere")
    if links:
        write_json(folder.with_name(_LINKS_FILE), links)
    return None


def artifact_links(folder: Path) -> dict[str, str]:
    """In someone else's task links cross over, but on the host they are only ever a list."""
    return read_record(folder.with_name(_LINKS_FILE))


def artifact_uploads(task: Task, stage: Stage, folder: Path) -> list[Upload]:
    saved = {a.source: folder / a.source.lstrip("/") for a in _artifacts(task, stage)}
    return [Upload(source, path) for path, source in saved.items() if source.exists()]
