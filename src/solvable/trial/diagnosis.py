"""Find out whether this machine can run trials, without building anything."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from solvable.engine import stand_in
from solvable.engine.client import Engine
from solvable.engine.container import ContainerSpec, start_container
from solvable.engine.detect import find_engine
from solvable.engine.images import ImageBuilder
from solvable.engine.ownership import scratch_folder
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
    with scratch_folder() as scratch:
        base = ImageBuilder(engine, scratch / "pull.log", progress).find_or_pull(_BASE)
    if base:
        yield Finding("ok", "base", base if base == _BASE else f"{base} stands in for {_BASE}")
        yield _try_container(engine, base)
    elif missing := stand_in.missing_tools():
        remedy = f"install {' and '.join(missing)}, or use --base IMAGE"
        yield Finding("problem", "base", f"{_BASE} cannot be pulled; {remedy}")
    else:
        yield Finding("note", "base", f"{_BASE} cannot be pulled; the first run builds a stand-in")


def _try_container(engine: Engine, image: str) -> Finding:
    try:
        with start_container(engine, ContainerSpec(image, cpus=1, memory_mb=64)) as container:
            usage = container.usage()
    except InfrastructureError as error:
        return Finding("problem", "containers", str(error))
    if usage.cpu_s is None or usage.peak_mb is None:
        return Finding("note", "containers", "start, but the kernel hides CPU time or peak memory")
    return Finding("ok", "containers", "start with limits; CPU time and peak memory are metered")
