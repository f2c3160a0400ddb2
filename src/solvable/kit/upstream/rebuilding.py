"""Lay a submission over the built tree, so that the build redoes only what it touches."""

import filecmp
import os
import shutil
import stat
import subprocess
from collections.abc import Generator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ..check import Check
from ..sandbox import ArtifactError, plain_entries
from ..verifier import Verifier
from .project import Project
from .runner import TimeAccount

BUILD_GATE = "build-time"
_SHOWN_CHARACTERS = 6000


def rebuild(verifier: Verifier, project: Project) -> Generator[Check, None, bool]:
    """Lay the submission over the tree and build it. Returns whether it is built."""
    verifier.progress("rebuilding")
    lay_over(verifier, project)
    built, build_time = build(verifier, project)
    yield from (built, build_time)
    return built.passed


def lay_over(verifier: Verifier, project: Project) -> list[Path]:
    """Make the tree pristine but for the accepted files. Returns those that differ from it.

    An unchanged file keeps its time, a changed or new one gets the present, and one that the
    submission lacks is removed. Raises ArtifactError unless all that was submitted is plain.
    """
    changed = []
    for name, patterns in project.accept.items():
        folder, pristine = project.tree / name, project.pristine / name
        entries = plain_entries(folder, verifier.sandbox.limits)
        submitted = {path.relative_to(folder) for path, mode in entries if stat.S_ISREG(mode)}
        try:
            changed += _lay_over_folder(folder, pristine, submitted, patterns)
        except (FileExistsError, IsADirectoryError, NotADirectoryError) as error:
            raise ArtifactError(f"{error.filename} is in the way of a file of the build") from error
    return sorted(changed)


def _lay_over_folder(
    folder: Path, pristine: Path, submitted: set[Path], patterns: Sequence[str]
) -> list[Path]:
    """File by file, since in a folder that was removed and made anew, fuse-overlayfs can show the
    image's files again."""
    paths = list(pristine.rglob("*"))
    originals = {p.relative_to(pristine) for p in paths if p.is_symlink() or not p.is_dir()}
    changed = []
    for file in sorted(submitted | originals):
        path, original = folder / file, pristine / file
        is_accepted = any(fnmatchcase(file.name, pattern) for pattern in patterns)
        if is_accepted and not (file in submitted and _is_same(path, original)):
            changed.append(path)
            if file in submitted:
                os.utime(path)
            continue
        if file in submitted:
            path.unlink()
        if file in originals:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.is_dir():
                raise ArtifactError(f"{path} is in the way of a file of the build")
            shutil.copy2(original, path, follow_symlinks=False)
    # Some build tools watch a folder's own time. Children go first, as making one changes it.
    touched = {parent for path in changed for parent in path.parents}
    for original in sorted((pristine, *paths), reverse=True):
        path = folder / original.relative_to(pristine)
        if original.is_dir() and not original.is_symlink() and path not in touched:
            path.mkdir(parents=True, exist_ok=True)
            shutil.copystat(original, path)
    return changed


def _is_same(path: Path, original: Path) -> bool:
    return original.is_file() and filecmp.cmp(path, original, shallow=False)


def build(verifier: Verifier, project: Project, name: str = "build") -> list[Check]:
    """Build the tree in the sandbox, and give the checks `NAME` and `NAME-time`.

    The answers are hidden first. Afterwards the sandbox can read the tree, and not change it.
    """
    project.hide_answers()
    # The build may leave programs in the tree, and the verifier must never find one as its own.
    outside = [
        entry for entry in os.get_exec_path() if not Path(entry).is_relative_to(project.tree)
    ]
    os.environ["PATH"] = os.pathsep.join(outside)
    verifier.sandbox.own(project.tree)
    account = TimeAccount(verifier, f"{name}-time", {**project.env, "JOBS": str(verifier.cpus)})
    with account.turn() as runner:
        finished = runner.run(["sh", "-c", f"exec 2>&1\n{project.build_command}"], project.tree)
    for command in (["chown", "-hR", "0:0"], ["chmod", "-R", "go-w,ug-s"]):
        subprocess.run([*command, project.tree], check=True)
    (verifier.logs_dir / f"{name}.log").write_text(finished.stdout, encoding="utf-8")
    is_built = finished.status == 0
    detail = (
        "" if is_built else f"The build {finished.ending}\n{_from_first_error(finished.stdout)}"
    )
    return [Check(name, is_built, detail=detail), account.check()]


def _from_first_error(log: str) -> str:
    """A parallel build goes on after an error, so its last lines may not show it."""
    lines = log.splitlines()
    errors = (n for n, line in enumerate(lines) if "error:" in line.lower() or "error[" in line)
    first = next(errors, len(lines) - 10)
    return "\n".join(lines[max(0, first - 5) :])[:_SHOWN_CHARACTERS]
