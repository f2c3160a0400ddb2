"""Lay a submission over the built tree, so that the build redoes only what it touches."""

import filecmp
import os
import shutil
import stat
import subprocess
import tempfile
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ..check import Check
from ..sandbox import ArtifactError, plain_entries
from ..verifier import Verifier
from .project import Project
from .runner import TimeAccount

BUILD_GATE = "build-time"
_SHOWN_CHARACTERS = 6000


def lay_over(verifier: Verifier, project: Project) -> list[Path]:
    """Make the tree pristine but for the accepted files. Returns those that differ from it.

    An unchanged file keeps its time, a changed or new one gets the present, and one that the
    submission lacks is removed. Raises ArtifactError unless all that was submitted is plain.
    """
    changed = []
    for name, patterns in project.accept.items():
        folder, pristine = project.tree / name, project.pristine / name
        entries = plain_entries(folder, verifier.sandbox.limits)
        files = {path.relative_to(folder) for path, mode in entries if stat.S_ISREG(mode)}
        with tempfile.TemporaryDirectory() as aside:
            # Not renamed: on fuse-overlayfs that brings the image's files back in its place.
            submitted = shutil.copytree(folder, Path(aside, "submitted"))
            shutil.rmtree(folder)
            _restore(pristine, folder)
            originals = {path.relative_to(folder) for path in folder.rglob("*") if path.is_file()}
            # Removals first, so that a folder can take the name of a file that is gone.
            for file in [*sorted(originals - files), *sorted(files)]:
                new = submitted / file if file in files else None
                if _is_accepted(file, patterns) and _update(folder / file, new):
                    changed.append(folder / file)
    return sorted(changed)


def _restore(pristine: Path, folder: Path) -> None:
    if pristine.is_dir():
        subprocess.run(["cp", "--archive", "--no-target-directory", pristine, folder], check=True)
    else:
        folder.mkdir()


def _is_accepted(file: Path, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(file.name, pattern) for pattern in patterns)


def _update(path: Path, new: Path | None) -> bool:
    """Whether it had to change. Its folder holds nothing of the submission's but plain files."""
    if new and path.is_file() and filecmp.cmp(path, new, shallow=False):
        return False
    try:
        mode = stat.S_IMODE(path.stat().st_mode) if path.is_file() else 0o644
        path.unlink(missing_ok=True)  # It may be a link of upstream's, to a file that must stay.
        if new:
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(new, path)
            path.chmod(mode)
    except OSError as error:
        raise ArtifactError(f"{path} is in the way of the build: {error.strerror}") from error
    return True


def build(verifier: Verifier, project: Project) -> list[Check]:
    """Build the tree in the sandbox, and give the checks `build` and `build-time`.

    The answers are hidden first. Afterwards the sandbox can read the tree, and not change it.
    """
    project.hide_answers()
    # The build may leave programs in the tree, and the verifier must never find one as its own.
    outside = [
        entry for entry in os.get_exec_path() if not Path(entry).is_relative_to(project.tree)
    ]
    os.environ["PATH"] = os.pathsep.join(outside)
    verifier.sandbox.own(project.tree)
    account = TimeAccount(verifier, BUILD_GATE, {**project.env, "JOBS": str(verifier.cpus)})
    with account.turn() as runner:
        finished = runner.run(["sh", "-c", f"exec 2>&1\n{project.build_command}"], project.tree)
    for command in (["chown", "-hR", "0:0"], ["chmod", "-R", "go-w,ug-s"]):
        subprocess.run([*command, project.tree], check=True)
    (verifier.logs_dir / "build.log").write_text(finished.stdout, encoding="utf-8")
    ending = "ran out of time" if finished.status is None else f"exited with {finished.status}"
    detail = (
        f"The build {ending}\n{_from_first_error(finished.stdout)}" if finished.status != 0 else ""
    )
    return [Check("build", finished.status == 0, detail=detail), account.check()]


def _from_first_error(log: str) -> str:
    """A parallel build goes on after an error, so its last lines may not show it."""
    lines = log.splitlines()
    errors = (n for n, line in enumerate(lines) if "error:" in line.lower() or "error[" in line)
    first = next(errors, len(lines) - 10)
    return "\n".join(lines[max(0, first - 5) :])[:_SHOWN_CHARACTERS]
