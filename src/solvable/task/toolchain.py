"""One of the repository's images, flattened with those that it stands on."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from solvable.errors import InvalidTaskError, Problem, UsageError, suggest
from solvable.task.config import TaskConfig
from solvable.task.model import Task
from solvable.task.reading import read_text, read_toml, validate
from solvable.task.sources import Sources, copy_files, files_under, write_file
from solvable.task.upstream import Upstream

_OUR_IMAGES = "localhost/solvable/"
_HEADER = re.compile(r"(?:#.*\n|\n)*ARG BASE=(\S+)\nFROM \$\{BASE\}\n")
# Where an upstream project is fetched and built, and the task that declares it.
_UPSTREAM_MARK = re.compile(r"^# UPSTREAM ([\w-]+)\n", re.MULTILINE)


@dataclass(frozen=True)
class Toolchain:
    """`steps` are the Dockerfile's lines after FROM; `files` are what they copy.

    `names` are those of the images that were flattened.
    """

    base: str
    steps: str
    files: Sources
    names: tuple[str, ...]
    upstream: Upstream | None = None

    def write_context(self, folder: Path, last_steps: str = "") -> None:
        copy_files(self.files, folder)
        if self.upstream:
            last_steps = self.upstream.last_steps() + last_steps
            copy_files(self.upstream.files(), folder)
            for name, content in self.upstream.generated_files().items():
                write_file(folder, name, content)
        dockerfile = f"ARG BASE={self.base}\nFROM ${{BASE}}\n{self.steps}{last_steps}"
        write_file(folder, "Dockerfile", dockerfile.encode())


def load_toolchain(
    root: Path, name: str, task: Task | None = None, dependants: tuple[str, ...] = ()
) -> Toolchain:
    """Where it is, or stands on, the image of `task`, it holds that task's upstream project."""
    path = root / "images" / name / "Dockerfile"
    if not path.is_file():
        names = [file.parent.name for file in root.glob("images/*/Dockerfile")]
        raise UsageError(f"{path} is missing; {suggest(name, names)}")
    if name in dependants:
        raise InvalidTaskError([Problem(path, "ARG BASE", "the image stands on itself")])
    text = read_text(path).rstrip("\n") + "\n"
    header = _HEADER.match(text)
    if not header:
        message = "must start with the lines `ARG BASE=IMAGE` and `FROM ${BASE}`"
        raise InvalidTaskError([Problem(path, "", message)])
    pins = files_under(root / "toolchains" / name)
    files = {f"toolchains/{name}" / relative: file for relative, file in pins.items()}
    own = Toolchain(header[1], text[header.end() :], files, (name,))
    if upstream := _upstream_of(path, own, task):
        own = _with_upstream(own, upstream)
    if not own.base.startswith(_OUR_IMAGES):
        return own
    below = load_toolchain(root, own.base.removeprefix(_OUR_IMAGES), task, (*dependants, name))
    if own.upstream and below.upstream:
        message = "stands on an image that has an upstream project already; choose another base"
        raise InvalidTaskError([Problem(path, "ARG BASE", message)])
    return Toolchain(
        base=below.base,
        steps=below.steps + own.steps,
        files=below.files | own.files,
        names=(*below.names, name),
        upstream=own.upstream or below.upstream,
    )


def _upstream_of(dockerfile: Path, image: Toolchain, task: Task | None) -> Upstream | None:
    if task and task.config.settings.image in image.names and (own := Upstream.of(task)):
        return own
    if (mark := _UPSTREAM_MARK.search(image.steps)) is None:
        return None
    root = dockerfile.parents[2]
    file = root / "solutions" / mark[1] / "task.toml"
    document = read_toml(file)
    config, problems = validate(TaskConfig, document, file)
    if config and (named := Upstream.of(Task(mark[1], file.parent, root, config, document))):
        return named
    message = f"{file} has no metadata.solvable.upstream; add it, or remove this line"
    raise InvalidTaskError(problems or [Problem(dockerfile, mark[0].strip(), message)])


def _with_upstream(image: Toolchain, upstream: Upstream) -> Toolchain:
    """The tree goes at the mark, or else at the end. The baseline always goes at the end."""
    mark = _UPSTREAM_MARK.search(image.steps)
    before, after = (
        (image.steps[: mark.start()], image.steps[mark.end() :]) if mark else (image.steps, "")
    )
    archives = set(upstream.files().values())
    return replace(
        image,
        steps=before + upstream.tree_steps() + after + upstream.baseline_steps(),
        files={name: path for name, path in image.files.items() if path not in archives},
        upstream=upstream,
    )
