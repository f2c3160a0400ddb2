"""Carry the declared artifacts, and nothing else, from one container to the next."""

import posixpath
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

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
_MAX_LINK_HOPS = 40
_MAX_NAMED = 3
# Harbor sets no limit on others' artifacts. These only keep a runaway from filling the disk.
_OTHERS_LIMIT_MB, _OTHERS_LIMIT_ENTRIES = 64 << 10, 1_000_000


def _artifacts(task: Task, step: Step) -> list[Artifact]:
    # Harbor also carries /logs/artifacts, and other people's tasks may count on it.
    conventional = [] if task.config.is_ours else [Artifact(source="/logs/artifacts")]
    return [*step.artifacts, *conventional]


def collect(workspace: Workspace, step: Step) -> Outcome | None:
    """Save the artifacts for a verifier with a container of its own. Returns a refusal, if any."""
    context, folder = workspace.context, workspace.context.step_folder(step)
    _run_hooks(workspace, step, in_main=True)
    if step.verifier_environment is None:
        _run_hooks(workspace, step, in_main=False)
        return None
    workspace.hold_still(step)  # Before the sidecars are asked, so that it cannot sway them.
    _run_hooks(workspace, step, in_main=False)
    saved = folder / "artifacts"
    if refusal := save_artifacts(context.task, step, workspace.container, saved):
        return Outcome(Verdict.FAIL, checks=(refusal,))
    if dropped := sorted(set(artifact_links(saved)) - set(_inner_links(context.task, step, saved))):
        named = ", ".join(dropped[:_MAX_NAMED]) + ", …" * (len(dropped) > _MAX_NAMED)
        workspace.journal.notes.append(f"links that are absolute or lead out are dropped: {named}")
    return None


def _run_hooks(workspace: Workspace, step: Step, *, in_main: bool) -> None:
    workdir = workspace.context.task.config.environment.workdir
    log = workspace.context.step_folder(step) / "solve.log"
    for hook in (hook for hook in step.collect if in_main == (hook.service in (None, "main"))):
        shell, folder = ("bash", workdir) if in_main else ("sh", None)
        command = Command([shell, "-c", hook.command], {}, hook.user, folder)
        if workspace.container.service(hook.service).run(command, log, hook.timeout_sec).code != 0:
            # Under Harbor this stops nothing.
            note = f"the collect command `{hook.command}` failed; the log is {log}"
            workspace.journal.notes.append(note)


def save_artifacts(task: Task, step: Step, container: Container, folder: Path) -> Check | None:
    """Copy the artifacts to their paths under `folder`. A failed check tells of a refusal."""
    settings = task.config.settings
    links: dict[str, str] = {}
    allowance = (
        Allowance(settings.artifact_limit_mb, min(settings.sandbox.files, MAX_ENTRIES))
        if task.config.is_ours
        else Allowance(_OTHERS_LIMIT_MB, _OTHERS_LIMIT_ENTRIES)
    )
    try:
        for artifact in _artifacts(task, step):
            holder, target = container.service(artifact.service), folder / artifact.source[1:]
            if task.config.is_ours:
                holder.download(
                    artifact.source, target, allowance, strict=True, exclude=artifact.exclude
                )
            else:
                links |= _save_verbatim(holder, artifact, target, allowance)
    except DownloadRefusedError as refusal:
        shutil.rmtree(folder, ignore_errors=True)
        return Check("artifacts", False, detail=str(refusal))
    if links:
        write_json(folder.with_name(_LINKS_FILE), links)
    return None


def _save_verbatim(
    container: Container, artifact: Artifact, target: Path, allowance: Allowance
) -> dict[str, str]:
    """Returns its links. As under Harbor it may be missing, or itself a link to a folder."""
    own = source = str(PurePosixPath(artifact.source))
    for _ in range(_MAX_LINK_HOPS):
        try:
            links = container.download(
                source, target, allowance, strict=False, exclude=artifact.exclude, verbatim=True
            )
        except MissingPathError:
            break
        if source in links:
            source = posixpath.normpath(posixpath.join(posixpath.dirname(source), links[source]))
        elif source == own or target.is_dir():
            return {own + path.removeprefix(source): text for path, text in links.items()}
        else:
            target.unlink(missing_ok=True)
            break
    return {} if source == own else {own: source}


def artifact_links(folder: Path) -> dict[str, str]:
    """In someone else's task links cross over, but on the host they are only ever a list."""
    return {
        p: t for p, t in read_record(folder.with_name(_LINKS_FILE)).items() if isinstance(t, str)
    }


def _inner_links(task: Task, step: Step, folder: Path) -> dict[str, str]:
    links = artifact_links(folder)
    roots = [PurePosixPath(artifact.source) for artifact in _artifacts(task, step)]
    return {
        path: text
        for path, text in links.items()
        if any(_stays_within(root, PurePosixPath(path), links) for root in roots)
    }


def _stays_within(root: PurePosixPath, link: PurePosixPath, links: Mapping[str, str]) -> bool:
    """Followed part by part, since a link on the way changes what `..` means."""
    if root not in link.parents:
        return False
    place, parts, hops = link.parent, [link.name], 0
    while parts and hops <= _MAX_LINK_HOPS:
        part = parts.pop(0)
        if part == "/" or (part == ".." and place == root):
            return False
        if (text := links.get(str(place / part))) is not None:
            parts[:0], hops = PurePosixPath(text).parts, hops + 1
        else:
            place = place.parent if part == ".." else place / part
    return not parts


def clear_artifacts(
    task: Task, container: Container, folder: Path, paths: Sequence[str] | None = None
) -> None:
    """Make room for those saved in `folder`, so that what the attempt deleted does not stay.

    Folders that they have too are only emptied: in one that was removed and made anew,
    fuse-overlayfs can show the image's files again.
    """
    script = (
        'command -v find >/dev/null || exec rm -rf -- "$@"; '
        'find "$@" ! -type d -delete -o -print0 2>/dev/null; exit 0'
    )
    listing = container.output("sh", "-c", script, "sh", *(paths or task.config.artifact_paths))
    gone = {path for path in listing.split("\0") if path and not (folder / path[1:]).is_dir()}
    if topmost := sorted(path for path in gone if posixpath.dirname(path) not in gone):
        container.output("rm", "-rf", "--", *topmost)


def artifact_uploads(
    task: Task, step: Step, folder: Path, owner: tuple[int, int] = (0, 0)
) -> list[Upload]:
    """In someone else's task they belong to `owner`, and their folders are open to all."""
    saved = {a.source: folder / a.source[1:] for a in _artifacts(task, step)}
    saved = {path: source for path, source in saved.items() if source.exists()}
    if task.config.is_ours:
        return [Upload(source, path) for path, source in saved.items()]
    links, uploads = _inner_links(task, step, folder), []
    for path, source in saved.items():
        own_links = {p: text for p, text in links.items() if p.startswith(f"{path.rstrip('/')}/")}
        uploads.append(Upload(source, path, 0o777, verbatim=True, owner=owner, links=own_links))
    return uploads
