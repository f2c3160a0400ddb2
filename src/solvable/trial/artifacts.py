"""Carry the declared artifacts, and nothing else, from one container to the next."""

import shutil
from pathlib import Path

from solvable.engine.container import Container
from solvable.engine.download import Allowance, DownloadRefusedError, MissingPathError
from solvable.engine.upload import Upload
from solvable.kit import Check
from solvable.task.model import Task


def _artifact_paths(task: Task) -> list[str]:
    # Harbor also carries /logs/artifacts, and other people's tasks may count on it.
    return [*task.config.artifacts, *([] if task.config.is_ours else ["/logs/artifacts"])]


def collect_artifacts(task: Task, container: Container, folder: Path) -> Check | None:
    """Copy the artifacts to their paths under `folder`. A failed check tells of a refusal."""
    allowance = Allowance(task.config.settings.artifact_limit_mb)
    try:
        for path in _artifact_paths(task):
            try:
                container.download(path, folder / path.lstrip("/"), allowance, strict=True)
            except MissingPathError:
                if task.config.is_ours:
                    raise
    except DownloadRefusedError as refusal:
        shutil.rmtree(folder, ignore_errors=True)
        return Check("artifacts", False, detail=str(refusal))
    return None


def artifact_uploads(task: Task, folder: Path) -> list[Upload]:
    saved = {path: folder / path.lstrip("/") for path in _artifact_paths(task)}
    return [Upload(source, path) for path, source in saved.items() if source.exists()]
