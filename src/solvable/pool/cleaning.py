"""Find and remove what earlier runs left: their folders, containers and images."""

import os
import re
import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from solvable.engine.client import Engine, RefusedError
from solvable.engine.images import OUR_IMAGES, image_name
from solvable.engine.ownership import is_orphan
from solvable.support.runs import NOT_RUN_SUFFIX, is_held, read_record, run_folders

_OUR_TAG = re.compile(rf"{re.escape(OUR_IMAGES)}[a-z0-9-]+:[0-9a-f]{{16}}")
_OUR_FILES = ("batch.json", "result.json", "build.log", "solve.log", "bench.log", "artifacts")


@dataclass(frozen=True)
class Leftover:
    kind: Literal["run", "container", "image"]
    name: str


def old_runs(runs_dir: Path, tasks: Collection[str], *, everything: bool) -> Iterator[Leftover]:
    """All but each task's newest of each command, and the work of a shell or a model."""
    for task in tasks or sorted(path.name for path in runs_dir.glob("*") if not path.is_symlink()):
        origins_seen: dict[str, set[str]] = {}
        for folder in run_folders(runs_dir, task):
            names = {path.name for path in folder.iterdir()}
            if is_held(folder) or (names and names.isdisjoint(_OUR_FILES)):
                continue
            record = read_record(folder / "batch.json")
            command, origin = str(record.get("command")), str(record.get("origin", ""))
            origins = origins_seen.setdefault(command, set())
            # Two tasks may have one name. An older release did not say whose a run was.
            is_superseded = origin in origins if origin else bool(origins)
            is_work = "artifacts" in names and names.isdisjoint(("result.json", "solve.log"))
            is_work |= command.startswith("attempt ")
            if everything or (is_superseded and not is_work):
                yield Leftover("run", str(folder))
            origins.add(origin)
        for file in sorted((runs_dir / task).glob(f"*{NOT_RUN_SUFFIX}")) if everything else ():
            yield Leftover("run", str(file))


def old_containers(engine: Engine) -> Iterator[Leftover]:
    return (Leftover("container", name) for name in engine.container_names() if is_orphan(name))


def old_images(engine: Engine, tasks: Collection[str], *, everything: bool) -> Iterator[Leftover]:
    """All but the newest of each name. Those of `tasks` leave out the toolchains below them."""
    listing = engine.call("images", "--format", "{{.Repository}}:{{.Tag}}").split()
    wanted = {image_name(f"{task} {role}") for task in tasks for role in ("solve", "verify")}
    names_seen = set()
    for tag in filter(_OUR_TAG.fullmatch, listing):  # Engines list the newest first.
        name = tag.rpartition(":")[0]
        if (not tasks or name in wanted) and (everything or name in names_seen):
            yield Leftover("image", tag)
        names_seen.add(name)


def remove(leftover: Leftover, engine: Engine | None) -> bool:
    """False for an image that a container still uses."""
    if leftover.kind == "run":
        (shutil.rmtree if os.path.isdir(leftover.name) else os.unlink)(leftover.name)
        return True
    assert engine is not None
    if leftover.kind == "container":
        engine.remove_container(leftover.name)
        return True
    try:
        engine.call("rmi", leftover.name)
    except RefusedError:
        return False
    return True
