"""Assemble a task into the self-contained folder that Harbor and our runner both take."""

import copy
import json
import os
import secrets
import shutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import tomlkit

from solvable.errors import UsageError
from solvable.support.dockerfile import replace_bases, replacement
from solvable.support.folders import is_runs_folder
from solvable.task.instruction import render_instruction
from solvable.task.model import Task
from solvable.task.settings import Settings
from solvable.task.sources import copy_files, kit_files, plan_sources, write_file
from solvable.task.toolchain import load_toolchain

# These point into the repository, or would fix the inputs of an attempt's grading.
_SOURCE_ONLY_KEYS = ("image", "verifier_image", "seed", "bundle", "hooks", "audit", "development")
_COPY_TESTS = "RUN mkdir -m 700 /tests\nCOPY . /tests"
_DOCKERFILES = ("environment/**/Dockerfile", "tests/Dockerfile", "steps/*/tests/Dockerfile")


def assemble(
    task: Task, folder: Path, base: str | None = None, bases: Mapping[str, str] | None = None
) -> Path:
    """The task's bundle: written to `folder`, or the task's own folder if it is one already."""
    settings = task.config.settings
    if not settings.image:
        return task.folder
    sources, _ = plan_sources(task)
    for name, path in sources.items():
        in_bundle = "environment" / name if name.parts[0] == "starter" else name
        copy_files({in_bundle: path}, folder)
    copy_files(kit_files(), folder / "tests/solvable/kit")
    write_file(folder, "tests/solvable/__init__.py", b"")
    write_file(folder, "tests/gates.json", _gates_json(settings))
    write_file(folder, "environment/starter/gates.json", _gates_json(settings))
    write_file(folder, "instruction.md", render_instruction(task).encode())
    write_file(folder, "task.toml", _bundle_toml(task))

    # The one COPY comes last, so that an edit rebuilds a single small layer.
    for context, image, copying in (
        ("environment", settings.image, "COPY starter ."),
        ("tests", settings.verifier_image or settings.image, _COPY_TESTS),
    ):
        toolchain = load_toolchain(task.root, image, task)
        toolchain = replace(
            toolchain, base=replacement(toolchain.base, bases or {}) or base or toolchain.base
        )
        toolchain.write_context(folder / context, f"\nWORKDIR {task.workdir}\n{copying}\n")
    return folder


def export(
    task: Task, destination: Path, base: str | None = None, bases: Mapping[str, str] | None = None
) -> None:
    """Write the bundle to a new or empty folder, once all of it is assembled."""
    destination = Path(os.path.realpath(destination))
    if destination.is_relative_to(task.folder.resolve()):
        raise UsageError(f"{destination} is inside the task; name a folder elsewhere")
    staging = _make_staging_folder(destination)
    partial = staging / "bundle"
    try:
        if assemble(task, partial, base, bases) != partial:
            shutil.copytree(task.folder, partial, symlinks=True, ignore=_runs_among)
            if base or bases:
                _rewrite_bases(partial, lambda old: replacement(old, bases or {}) or base or old)
        if staging.parent == destination:
            for path in list(partial.iterdir()):
                path.rename(destination / path.name)
        else:
            partial.rename(destination)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _make_staging_folder(destination: Path) -> Path:
    """Inside a folder that exists: it may be a shell's or a mount point, so it is not replaced."""
    try:
        exists = os.path.lexists(destination)
        if exists and (not destination.is_dir() or any(destination.iterdir())):
            raise UsageError(f"{destination} exists already; remove it or name a new folder")
        parent = destination if exists else destination.parent
        staging = parent / f".{secrets.token_hex(8)}.partial"
        staging.mkdir(parents=True)
    except OSError as error:
        raise UsageError(
            f"cannot write to {destination}: {error.strerror}; name another folder"
        ) from error
    return staging


def _runs_among(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if is_runs_folder(Path(folder, name))]


def _rewrite_bases(bundle: Path, choose: Callable[[str], str]) -> None:
    for path in [path for pattern in _DOCKERFILES for path in bundle.glob(pattern)]:
        if path.is_file():
            dockerfile = path.read_text(encoding="utf-8-sig", errors="replace")
            path.unlink()  # It may be a link to a file outside.
            path.write_text(replace_bases(dockerfile, choose), encoding="utf-8")


def _gates_json(settings: Settings) -> bytes:
    def whole(number: float | None) -> float | None:
        return int(number) if number is not None and float(number).is_integer() else number

    document: dict[str, object] = {
        "schema": 1,
        "gates": {
            name: {"limit": whole(gate.limit), "unit": gate.unit, "target": whole(gate.target)}
            | ({"bound": gate.bound} if gate.bound == "lower" else {})
            for name, gate in settings.gates.items()
        },
        "parameters": settings.parameters,
        "score": settings.score.model_dump() if settings.score else None,
    }
    if limits := settings.sandbox.model_dump(exclude_defaults=True):
        document["sandbox"] = limits
    return json.dumps(document, indent=2).encode() + b"\n"


def _bundle_toml(task: Task) -> bytes:
    document = copy.deepcopy(dict(task.document))
    for key in _SOURCE_ONLY_KEYS:
        document["metadata"]["solvable"].pop(key, None)
    return tomlkit.dumps(document).encode()
