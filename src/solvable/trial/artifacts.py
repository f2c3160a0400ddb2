"""Carry the declared artifacts, and nothing else, from one container to the next."""

import shutil
from pathlib import Path

from solvable.engine.container import Command, Container
from solvable.engine.download import Allowance, DownloadRefusedError, MissingPathError
from solvable.engine.upload import Upload
from solvable.kit import Check
from solvable.support.files import write_json
from solvable.support.folders import MAX_ENTRIES
from solvable.support.runs import read_record
from solvable.task.config import Artifact
from solvable.task.model import Task
from solvable.task.steps import Step
from solvable.trial.result import Outcome, Verdict
from solvable.trial.workspace import Workspace

_LINKS_FILE = "links.json"
_MAX_LINKS = 500


def _artifacts(task: Task, step: Step) -> list[Artifact]:
    # Harbor also carries /logs/artifacts, and other people's tasks may count on it.
    conventional = [] if task.config.is_ours else [Artifact(source="/logs/artifacts")]
    return [*step.artifacts, *conventional]


def collect(workspace: Workspace, step: Step) -> Outcome | None:
    """Save the artifacts for a verifier with a container of its own. Returns a refusal, if any."""
    context, folder = workspace.context, workspace.context.step_folder(step)
    workdir, log = context.task.config.environment.workdir, folder / "solve.log"
    for hook in step.collect:
        command = Command(["bash", "-c", hook.command], {}, hook.user, workdir)
        if workspace.container.run(command, log, hook.timeout_sec).code != 0:
            # Under Harbor this stops nothing.
            note = f"the collect command `{hook.command}` failed; the log is {log}"
            workspace.journal.notes.append(note)
    if step.verifier_environment is None:
        return None
    workspace.hold_still(step)
    refusal = save_artifacts(context.task, step, workspace.container, folder / "artifacts")
    return Outcome(Verdict.FAIL, checks=(refusal,)) if refusal else None


def save_artifacts(task: Task, step: Step, container: Container, folder: Path) -> Check | None:
    """Copy the artifacts to their paths under `folder`. A failed check tells of a refusal."""
    settings = task.config.settings
    allowance = Allowance(settings.artifact_limit_mb, min(settings.sandbox.files, MAX_ENTRIES))
    strict = task.config.is_ours
    links: dict[str, str] = {}
    try:
        for artifact in _artifacts(task, step):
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


def clear_artifacts(task: Task, container: Container, folder: Path) -> None:
    """Make room for those saved in `folder`, so that what the attempt deleted does not stay.

    Folders that they have too are only emptied: in one that was removed and made anew,
    fuse-overlayfs can show the image's files again.
    """
    script = (
        'command -v find >/dev/null || exec rm -rf -- "$@"; '
        'find "$@" ! -type d -delete -o -print0 2>/dev/null; exit 0'
    )
    listing = container.output("sh", "-c", script, "sh", *task.config.artifact_paths)
    if gone := [
        path for path in listing.split("\0") if path and not (folder / path.lstrip("/")).is_dir()
    ]:
        container.output("rm", "-rf", "--", *gone)


def artifact_uploads(task: Task, step: Step, folder: Path) -> list[Upload]:
    saved = {a.source: folder / a.source.lstrip("/") for a in _artifacts(task, step)}
    return [Upload(source, path) for path, source in saved.items() if source.exists()]
