"""Find out whether this machine can run trials, without building anything."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from solvable.engine.client import Engine
from solvable.engine.compose import find_compose
from solvable.engine.container import ContainerSpec, start_container
from solvable.engine.detect import find_engine
from solvable.engine.images import ImageBuilder
from solvable.engine.ownership import scratch_folder
from solvable.engine.stand_in import StandIn
from solvable.errors import InfrastructureError
from solvable.support.progress import Progress

_BASE = "python:3.12-slim-bookworm"
_ADVISED_DISK_GB = 10


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "note", "problem"]
    subject: str
    text: str


def diagnose(engine_name: str | None, progress: Progress) -> Iterator[Finding]:
    free_gb = shutil.disk_usage(".").free >> 30
    if free_gb < _ADVISED_DISK_GB:
        yield Finding("note", "disk", f"{free_gb} GB free here; images need about 5")
    else:
        yield Finding("ok", "disk", f"{free_gb} GB free here")
    try:
        engine = find_engine(engine_name)
    except InfrastructureError as error:
        yield Finding("problem", "engine", " ".join(str(error).split()))
        return
    size = f"{engine.cpus} CPUs, {engine.memory_mb} MB"
    yield Finding("ok", "engine", f"{engine.name} {engine.version}, {size}")
    if engine.unenforced:
        yield Finding("note", "limits", engine.describe_unenforced())
    yield _find_compose()
    with scratch_folder() as scratch:
        base = ImageBuilder(engine, scratch / "pull.log", progress).find_or_pull(_BASE)
    if base:
        yield Finding("ok", "base", base if base == _BASE else f"{base} stands in for {_BASE}")
        yield _try_container(engine, base)
    elif missing := StandIn("bookworm", "3.12").missing_tools():
        remedy = f"install {' and '.join(missing)}, or use --base IMAGE"
        yield Finding("problem", "base", f"{_BASE} cannot be pulled; {remedy}")
    else:
        yield Finding("note", "base", f"{_BASE} cannot be pulled; the first run builds a stand-in")


def _find_compose() -> Finding:
    try:
        return Finding("ok", "sidecars", f"`{' '.join(find_compose())}` starts them")
    except InfrastructureError as error:
        return Finding("note", "sidecars", str(error))


def _try_container(engine: Engine, image: str) -> Finding:
    try:
        with start_container(engine, ContainerSpec(image, cpus=1, memory_mb=64)) as container:
            usage = container.usage()
    except InfrastructureError as error:
        return Finding("problem", "containers", str(error))
    if usage.cpu_s is None or usage.peak_mb is None:
        hidden = "CPU time or peak memory (which needs Linux 5.19 on cgroup v2)"
        return Finding("note", "containers", f"start, but the kernel hides {hidden}")
    return Finding("ok", "containers", "start; CPU time and peak memory are metered")
