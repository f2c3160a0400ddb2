"""Build images under tags made from their content, so that an unchanged one is never rebuilt."""

import contextlib
import fcntl
import hashlib
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from solvable.engine.client import Engine, RefusedError, raise_if_outage
from solvable.engine.ownership import cache_folder, scratch_folder
from solvable.engine.process import Exit, run_logged
from solvable.engine.stand_in import StandIn
from solvable.errors import InfrastructureError, full_disk
from solvable.support.dockerfile import (
    has_heredocs,
    qualified,
    replace_bases,
    replacement,
    without_heredocs,
)
from solvable.support.folders import fingerprint
from solvable.support.progress import Progress

OUR_IMAGES = "localhost/solvable/"
_PULL_TIMEOUT_S = 1800.0
_BUILD_STEP = re.compile(r"step \d+/\d+|Setting up |Collecting ", re.IGNORECASE)
_SYNTAX_LINE = re.compile(r"\A#[ \t]*syntax[ \t]*=.*", re.IGNORECASE)
_FIRST_PODMAN_WITH_HEREDOCS = (4, 8)


@dataclass(frozen=True)
class Recipe:
    """How a context is built, where not simply by its Dockerfile. `dockerfile` is the text."""

    dockerfile: str | None = None
    arguments: Mapping[str, str] = field(default_factory=dict)
    target: str | None = None


def image_name(name: str) -> str:
    slug = "-".join(re.findall("[a-z0-9]+", name.lower()))[-100:].lstrip("-") or "task"
    return f"{OUR_IMAGES}{slug}"


@dataclass
class ImageBuilder:
    """`bases` replaces the base images that it names, and `base` all others.

    `substitutions` records what stood in for what. `built` remembers tags by context, so a
    context must not change while the builder is in use.
    """

    engine: Engine
    log: Path
    progress: Progress
    base: str | None = None
    substitutions: dict[str, str] = field(default_factory=dict)
    built: dict[str, str] = field(default_factory=dict)
    bases: Mapping[str, str] = field(default_factory=dict)
    _ids: dict[str, str] = field(default_factory=dict)

    def build(
        self, name: str, context: Path, timeout_s: float, recipe: Recipe | None = None
    ) -> str:
        """The tag of the image that `context`/Dockerfile describes, built if it is not there."""
        key = f"{context} {recipe}" if recipe else str(context)
        if key not in self.built:
            self.built[key] = self._build(name, context, timeout_s, recipe)
        return self.built[key]

    def _build(self, name: str, context: Path, timeout_s: float, recipe: Recipe | None) -> str:
        bases: list[str] = []

        def obtain(image: str, *, is_base: bool = True) -> str:
            bases.append(self.obtain(image, is_base=is_base))
            return bases[-1]

        how = recipe or Recipe()
        dockerfile = replace_bases(
            how.dockerfile or read_dockerfile(context / "Dockerfile"),
            obtain,
            replace_copied=lambda image: obtain(image, is_base=False),
            build_arguments=how.arguments,
        )
        inputs = [fingerprint(context), *map(self._base_id, bases), *filter(None, [recipe])]
        tag = f"{image_name(name)}:{hashlib.sha256(repr(inputs).encode()).hexdigest()[:16]}"
        with _build_lock(self.engine.name, tag, self.progress):
            if not self.engine.image_id(tag):
                self.progress.step(f"Building the {name} image")
                self._run_build(tag, replace(how, dockerfile=dockerfile), context, timeout_s)
        return tag

    def prebuilt_or(self, image: str, build: Callable[[], str]) -> str:
        """`image`, or else what `build` makes, which then stands in for it."""
        if image in self.substitutions or replacement(image, self.bases):
            return self.obtain(image)
        if not self.base and (self._base_id(image) or self._pull(image)):
            return image
        self.substitutions[image] = build()
        return self.substitutions[image]

    def obtain(self, image: str, *, is_base: bool = True) -> str:
        """`image` on this machine, or what stands in for it. A sidecar's image is no base."""
        wanted = replacement(image, self.bases) or (self.base if is_base else None) or image
        found = self.substitutions.get(image) or self._find(wanted)
        if found != image:
            self.substitutions[image] = found
        return found

    def find_or_pull(self, image: str) -> str | None:
        """`image`, or a stand-in that is already built; None if neither can be had."""
        if self._base_id(image):
            return image
        stand_in = StandIn.of(image)
        if stand_in and self._base_id(stand_in.tag):
            return stand_in.tag
        return image if self._pull(image) else None

    def _pull(self, image: str) -> bool:
        self.progress.step(f"Pulling {image}")
        # Podman takes no registry for granted, and would ask at a terminal.
        name = qualified(image) if self.engine.name == "podman" else image
        ended = run_logged(self.engine.argv("pull", "--", name), self.log, _PULL_TIMEOUT_S)
        _raise_if_outage(ended, f"pulling {image}")
        return ended.code == 0

    def _base_id(self, image: str) -> str | None:
        """Remembered once found, since each question to the engine takes 20 ms."""
        if image not in self._ids and (found := self.engine.image_id(image)):
            self._ids[image] = found
        return self._ids.get(image)

    def _find(self, image: str) -> str:
        if found := self.find_or_pull(image):
            return found
        stand_in = StandIn.of(image)
        failure = (
            f"{image} cannot be pulled; the log is {self.log}\n"
            f"Name an image that you have with --base IMAGE, or --base {image}=IMAGE for it alone"
        )
        if not stand_in:
            raise InfrastructureError(f"{failure}. Any debian:* or python:3.X-slim can be built.")
        if missing := stand_in.missing_tools():
            raise InfrastructureError(
                f"{failure}, or install {' and '.join(missing)} so that a stand-in can be built."
            )
        with _build_lock(self.engine.name, stand_in.tag, self.progress):
            if not self.engine.image_id(stand_in.tag):
                self.progress.notice(
                    f"{image} cannot be pulled, so a stand-in is built, once, "
                    "from this machine's package sources."
                )
                self.progress.step("Building the stand-in base (about two minutes)")
                stand_in.build(self.engine, self.log)
        return stand_in.tag

    def _run_build(self, tag: str, recipe: Recipe, context: Path, timeout_s: float) -> None:
        dockerfile = recipe.dockerfile or ""
        options = [*self.engine.build_options, "--force-rm", f"--tag={tag}"]
        options += [f"--build-arg={name}={value}" for name, value in recipe.arguments.items()]
        if recipe.target:
            options.append(f"--target={recipe.target}")
        if self.substitutions:  # Where no registry answers, mirrors may answer the host alone.
            options.append("--network=host")
            dockerfile = _SYNTAX_LINE.sub("", dockerfile)  # It names an image to pull.
        if has_heredocs(dockerfile) and not _builds_heredocs(self.engine):
            dockerfile = without_heredocs(dockerfile)
        with scratch_folder() as scratch:
            file = scratch / "Dockerfile"
            file.write_text(dockerfile, encoding="utf-8")
            argv = self.engine.argv("build", *options, f"--file={file}", str(context.resolve()))
            ended = run_logged(argv, self.log, timeout_s, self._show_step)
        if ended.code != 0:
            _raise_if_outage(ended, f"building {tag}")
            reason = "failed" if ended.code else f"took over build_timeout_sec = {timeout_s:g}"
            raise InfrastructureError(
                f"building {tag} {reason}. The log is {self.log}:\n{ended.last_lines()}"
            )

    def _show_step(self, line: str) -> None:
        if _BUILD_STEP.match(line):
            self.progress.detail(line.strip()[:70])


def read_dockerfile(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _raise_if_outage(ended: Exit, doing: str) -> None:
    if ended.code != 0:
        if "no space left on device" in ended.tail.lower():
            raise full_disk(doing)
        raise_if_outage(ended.last_lines(1))


def _builds_heredocs(engine: Engine) -> bool:
    if engine.name == "podman":
        version = tuple(map(int, re.findall(r"\d+", engine.version)))
        return version >= _FIRST_PODMAN_WITH_HEREDOCS
    try:
        engine.call("buildx", "version")
    except RefusedError:
        return False
    return os.environ.get("DOCKER_BUILDKIT") != "0"


@contextlib.contextmanager
def _build_lock(engine_name: str, tag: str, progress: Progress) -> Iterator[None]:
    folder = cache_folder("locks")
    # Without the version, so that there is one lock file per image, not one per edit.
    image = f"{engine_name} {tag.rpartition(':')[0]}"
    with (folder / hashlib.sha256(image.encode()).hexdigest()[:16]).open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            progress.step(f"Waiting for another run to build {tag}")
            fcntl.flock(file, fcntl.LOCK_EX)
        yield
