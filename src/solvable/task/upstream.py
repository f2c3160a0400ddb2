"""The steps by which an image fetches, builds and records an upstream project.

They use no part of the kit, and the kit is copied in last, so an edit to it redoes none of them.
"""

import hashlib
import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from solvable.errors import Problem
from solvable.kit.sandbox import PATH
from solvable.kit.upstream.project import HOME
from solvable.kit.upstream.rebuilding import BUILD_GATE
from solvable.support.folders import repository_root
from solvable.task.model import Task
from solvable.task.settings import UpstreamSettings, UpstreamSource
from solvable.task.sources import Sources, kit_files

_SCRIPTS = "toolchains/upstream"
_KEY = "metadata.solvable.upstream"


@dataclass(frozen=True)
class Upstream:
    """`source_folders` are where a user may have put its archives."""

    settings: UpstreamSettings
    source_folders: tuple[Path, ...]

    @classmethod
    def of(cls, task: Task) -> "Upstream | None":
        settings = task.config.settings
        if settings.upstream is None or settings.image is None:
            return None
        beside_image = task.root / "toolchains" / settings.image / "source"
        return cls(settings.upstream, (task.folder / "source", beside_image))

    @property
    def pristine(self) -> PurePosixPath:
        return PurePosixPath("/opt", PurePosixPath(self.settings.tree).name)

    def supplied(self, source: UpstreamSource) -> Path | None:
        paths = (folder / source.file_name for folder in self.source_folders)
        return next((path for path in paths if path.is_file()), None)

    def tree_steps(self) -> str:
        settings, steps = self.settings, [f"COPY {_SCRIPTS}/fetch /opt/{_SCRIPTS}/fetch\n"]
        for source in settings.sources:
            pin = (source.registry, source.package, source.version, source.file_name)
            folder = PurePosixPath(settings.tree, source.into)
            fetch = ("sh", f"/opt/{_SCRIPTS}/fetch/fetch.sh", *pin, source.sha256.lower(), folder)
            steps.append(_run(*fetch))
        if settings.prepare:
            steps.append(_run("env", f"--chdir={settings.tree}", "sh", "-ec", settings.prepare))
        left_out = [word for name in settings.build_folders for word in ("!", "-name", name)]
        copy = ["find", ".", "-mindepth", "1", "-maxdepth", "1", *left_out, "-exec"]
        copy += ["cp", "--archive", f"--target-directory={self.pristine}", "{}", "+"]
        commands = (["chmod", "-R", "a+rX", "."], ["mkdir", str(self.pristine)], copy)
        script = " && ".join(
            [
                f"cd {shlex.quote(settings.tree)}",
                f"JOBS=$(nproc) sh -c {shlex.quote(settings.build)}",
                *map(shlex.join, commands),
            ]
        )
        return "".join([*steps, _run(*self._clean_environment(), "HOME=/root", "sh", "-c", script)])

    def baseline_steps(self) -> str:
        steps = [f"COPY {_SCRIPTS}/record.sh /opt/{_SCRIPTS}/record.sh\n"]
        for name, suite in self.settings.suites.items():
            if suite.commands:
                record = ("sh", f"/opt/{_SCRIPTS}/record.sh", self.pristine / suite.folder)
                arguments = (HOME / "baseline" / name, *suite.hidden, "--", *suite.commands)
                steps.append(_run(*self._clean_environment(), *record, *arguments))
        return "".join(steps)

    def last_steps(self) -> str:
        """An image gets the kit, so that its task can give attempts a command to run the suites."""
        return f"COPY {_SCRIPTS}/project.json {HOME}/\nCOPY solvable/kit {HOME}/solvable/kit\n"

    def _clean_environment(self) -> list[str]:
        """That of a verifier's sandbox, since some build tools start afresh if it changes."""
        env = {"PATH": PATH, "LANG": "C.UTF-8", **self.settings.env}
        return ["env", "-i", *(f"{name}={value}" for name, value in env.items())]

    def files(self) -> Sources:
        """By path in the build context."""
        scripts = repository_root() / _SCRIPTS
        files = {
            PurePosixPath(_SCRIPTS, "fetch/fetch.sh"): scripts / "fetch.sh",
            PurePosixPath(_SCRIPTS, "record.sh"): scripts / "record.sh",
        }
        for source in self.settings.sources:
            if archive := self.supplied(source):
                files[PurePosixPath(_SCRIPTS, "fetch/supplied", source.file_name)] = archive
        return files | {"solvable/kit" / name: path for name, path in kit_files().items()}

    def generated_files(self) -> dict[str, bytes]:
        document = self.settings.model_dump(include={"tree", "build", "env", "accept", "suites"})
        text = json.dumps({**document, "pristine": str(self.pristine)}, indent=2)
        return {f"{_SCRIPTS}/project.json": f"{text}\n".encode()}


def _run(*argv: object) -> str:
    """In exec form, in which the Dockerfile gives no character a meaning."""
    return f"RUN {json.dumps(list(map(str, argv)), ensure_ascii=False)}\n"


def upstream_problems(task: Task) -> Iterator[Problem]:
    if (upstream := Upstream.of(task)) is None:
        return
    settings, file = upstream.settings, task.config_file
    tree = PurePosixPath(settings.tree)
    if not tree.name or tree.is_relative_to("/opt"):
        yield Problem(file, f"{_KEY}.tree", "must be a folder outside /opt, such as /app/NAME")
    accepted = {tree / folder for folder in settings.accept}
    if accepted != set(map(PurePosixPath, task.config.artifact_paths)):
        wanted = json.dumps(sorted(map(str, accepted)))
        yield Problem(file, "artifacts", f"must be the folders of {_KEY}.accept: {wanted}")
    built = [tree / name for name in settings.build_folders]
    for folder in sorted(accepted):
        others = [*(accepted - {folder}), *built]
        if folder in built or any(folder in o.parents or o in folder.parents for o in others):
            message = (
                f"{folder} overlaps another accepted folder or a build folder; keep them apart"
            )
            yield Problem(file, f"{_KEY}.accept", message)
    for name, suite in settings.suites.items():
        if any(folder.is_relative_to(tree / suite.folder) for folder in accepted):
            message = (
                "holds an accepted folder, so the suite would test the pristine copy of that; "
                "name the folder of the tests, and have the commands use the tree"
            )
            yield Problem(file, f"{_KEY}.suites.{name}.folder", message)
    gate = task.config.settings.gates.get(BUILD_GATE)
    if gate is None or gate.unit != "s" or gate.bound != "upper":
        message = f'needs {BUILD_GATE} = {{ limit = SECONDS, unit = "s" }} for the upstream build'
        yield Problem(file, "metadata.solvable.gates", message)
    for source in settings.sources:
        if archive := upstream.supplied(source):
            with archive.open("rb") as content:
                found = hashlib.file_digest(content, "sha256").hexdigest()
            if found != source.sha256.lower():
                message = f"has the SHA-256 {found}, not {source.sha256}; replace or remove it"
                yield Problem(archive, "", message)
