"""Build images under tags made from their content, so that an unchanged one is never rebuilt."""

import contextlib
import fcntl
import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from solvable.engine import stand_in
from solvable.engine.client import Engine
from solvable.engine.ownership import cache_folder, scratch_folder
from solvable.engine.process import run_logged
from solvable.errors import InfrastructureError, full_disk
from solvable.support.dockerfile import replace_bases, replacement
from solvable.support.folders import fingerprint
from solvable.support.progress import Progress

OUR_IMAGES = "localhost/solvable/"
_PULL_TIMEOUT_S = 1800.0
_BUILD_STEP = re.compile(r"step \d+/\d+|Setting up |Collecting ", re.IGNORECASE)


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

    def build(self, name: str, context: Path, timeout_s: float) -> str:
        """The tag of the image that `context`/Dockerfile describes, built if it is not there."""
        if str(context) not in self.built:
            self.built[str(context)] = self._build(name, context, timeout_s)
        return self.built[str(context)]

    def _build(self, name: str, context: Path, timeout_s: float) -> str:
        bases: list[str] = []

        def obtain(image: str) -> str:
            bases.append(self.obtain(image))
            return bases[-1]

        source = (context / "Dockerfile").read_text(encoding="utf-8-sig", errors="replace")
        dockerfile = replace_bases(source, obtain)
        inputs = repr([fingerprint(context), *map(self._base_id, bases)])
        tag = f"{image_name(name)}:{hashlib.sha256(inputs.encode()).hexdigest()[:16]}"
        with _build_lock(self.engine.name, tag, self.progress):
            if not self.engine.image_id(tag):
                self.progress.step(f"Building the {name} image")
                self._run_build(tag, dockerfile, context, timeout_s)
        return tag

    def obtain(self, image: str) -> str:
        """`image` on this machine, or what stands in for it."""
        wanted = replacement(image, self.bases) or self.base or image
        found = self.substitutions.get(image) or self._find(wanted)
        if found != image:
            self.substitutions[image] = found
        return found

    def find_or_pull(self, image: str) -> str | None:
        """`image`, or a stand-in that is already built; None if neither can be had."""
        if self._base_id(image):
            return image
        suite = stand_in.suite_of(image)
        if suite and self._base_id(stand_in.tag_for(suite)):
            return stand_in.tag_for(suite)
        self.progress.step(f"Pulling {image}")
        pull = self.engine.argv("pull", "--", image)
        return image if run_logged(pull, self.log, _PULL_TIMEOUT_S).code == 0 else None

    def _base_id(self, image: str) -> str | None:
        """Remembered once found, since each question to the engine takes 20 ms."""
        if image not in self._ids and (found := self.engine.image_id(image)):
            self._ids[image] = found
        return self._ids.get(image)

    def _find(self, image: str) -> str:
        if found := self.find_or_pull(image):
            return found
        suite = stand_in.suite_of(image)
        failure = f"{image} cannot be pulled; the log is {self.log}"
        if not suite:
            raise InfrastructureError(f"{failure}\nName an image that you have with --base IMAGE.")
        if missing := stand_in.missing_tools():
            raise InfrastructureError(
                f"{failure}\nName an image that you have with --base IMAGE, or install "
                f"{' and '.join(missing)} so that a stand-in can be built."
            )
        return self._build_stand_in(image, suite)

    def _build_stand_in(self, image: str, suite: str) -> str:
        tag = stand_in.tag_for(suite)
        with _build_lock(self.engine.name, tag, self.progress):
            if not self.engine.image_id(tag):
                self.progress.notice(
                    f"{image} cannot be pulled, so a stand-in is built, once, "
                    "from this machine's package sources."
                )
                self.progress.step("Building the stand-in base (about two minutes)")
                stand_in.build(self.engine, suite, self.log)
        return tag

    def _run_build(self, tag: str, dockerfile: str, context: Path, timeout_s: float) -> None:
        options = [*self.engine.build_options, "--force-rm", f"--tag={tag}"]
        if self.substitutions:  # Where no registry answers, mirrors may answer the host alone.
            options.append("--network=host")
        with scratch_folder() as scratch:
            file = scratch / "Dockerfile"
            file.write_text(dockerfile, encoding="utf-8")
            argv = self.engine.argv("build", *options, f"--file={file}", str(context.resolve()))
            ended = run_logged(argv, self.log, timeout_s, self._show_step)
        if ended.code != 0:
            if "no space left on device" in ended.tail.lower():
                raise full_disk(f"building {tag}")
            reason = "failed" if ended.code else f"took over build_timeout_sec = {timeout_s:g}"
            raise InfrastructureError(
                f"building {tag} {reason}. The log is {self.log}:\n{ended.last_lines()}"
            )

    def _show_step(self, line: str) -> None:
        if _BUILD_STEP.match(line):
            self.progress.detail(line.strip()[:70])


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
