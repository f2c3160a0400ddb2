"""Check a task that is already a Harbor task folder, and tell where Harbor would differ."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from solvable.errors import InvalidTaskError, Problem, suggest, unsupported
from solvable.task.compose import COMPOSE_FILE, read_services, refused_settings
from solvable.task.config import size_to_mb
from solvable.task.model import Task
from solvable.task.reading import uses_newer_toml
from solvable.task.sources import saved_on_windows
from solvable.task.steps import Environment, Step, solve_environment, steps


def layout_problems(task: Task) -> Iterator[Problem]:
    config, folder = task.config, task.folder
    solving = solve_environment(config, folder)
    dockerfile = folder / "environment/Dockerfile"
    if not (solving.prebuilt or solving.has_services or dockerfile.is_file()):
        yield Problem(dockerfile, "", "is missing")
    names = [step.name.casefold() for step in config.steps]
    if len(set(names)) < len(names):
        yield Problem(task.config_file, "steps", "two steps have one name; rename one")
    for step in steps(config, folder):
        yield from _step_problems(step)
        try:
            yield from _service_problems(task, step, solving)
        except InvalidTaskError as error:
            yield from error.problems


def _service_problems(task: Task, step: Step, solving: Environment) -> Iterator[Problem]:
    for environment in (solving, step.verifier_environment):
        if environment and environment.has_services:
            file, is_offline = environment.folder / COMPOSE_FILE, not environment.config.has_network
            yield from refused_settings(
                read_services(file), file, task.folder, is_offline=is_offline
            )
    file = solving.folder / COMPOSE_FILE
    if file.is_file() and "include:" in file.read_text(encoding="utf-8-sig"):
        return  # Only Compose knows all of its services.
    known = {"main", *(read_services(file) if solving.has_services else ())}
    for key, entries in (("artifacts", step.artifacts), ("verifier.collect", step.collect)):
        for name in {entry.service or "main" for entry in entries} - known:
            yield Problem(task.config_file, key, f"{name} is no service; {suggest(name, known)}")


def _step_problems(step: Step) -> Iterator[Problem]:
    if not (step.folder / "instruction.md").is_file():
        yield Problem(step.folder / "instruction.md", "", "is missing")
    tests = [folder / "test.sh" for folder in step.tests]
    if not step.image_holds_tests and not any(script.is_file() for script in tests):
        yield Problem(step.folder / "tests/test.sh", "", "is missing")
    for script in (step.solution / "solve.sh", *tests):
        if script.is_file() and saved_on_windows(script.read_bytes()):
            message = "has Windows line ends or a byte order mark; save it as UTF-8 with LF"
            yield Problem(script, "line 1", message)
    for folder in (step.solution, *step.tests):
        for file in folder.rglob(".harborignore"):
            yield Problem(file, "", unsupported(".harborignore", "remove what it names"))


def harbor_warnings(task: Task) -> Iterator[str]:
    """What runs here, but not under Harbor, or not as it reads."""
    if task.config_file.read_text(encoding="utf-8").startswith("\ufeff"):
        yield "task.toml starts with a byte order mark, which Harbor rejects"
    if uses_newer_toml(task.config_file):
        yield "task.toml uses TOML 1.1, as in an inline table of several lines; Harbor rejects it"
    for place, table in _tables(task.document):
        yield from (f"{place}{warning}" for warning in _table_warnings(place, table))
    for file in sorted(task.folder.glob("*/docker-compose.yml")):
        yield f"{file.relative_to(task.folder)} is not read; Harbor takes only {COMPOSE_FILE}"


def _tables(value: object, place: str = "") -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Harbor's own, each with its key and a dot."""
    if isinstance(value, list):
        for index, entry in enumerate(value):
            yield from _tables(entry, f"{place[:-1]}[{index}].")
    elif isinstance(value, dict):
        yield place, value
        for key in (key for key in value if key not in ("metadata", "env")):
            yield from _tables(value[key], f"{place}{key}.")


def _table_warnings(place: str, table: Mapping[str, Any]) -> Iterator[str]:
    if "allowed_hosts" in table and "network_mode" not in table:
        yield "allowed_hosts is set without an allow list, which Harbor rejects"
    if place.split(".")[-2:] == ["environment", ""]:
        yield from _environment_warnings(table)
    artifacts = table.get("artifacts")
    for entry in artifacts if isinstance(artifacts, list) else ():
        artifact = entry if isinstance(entry, dict) else {"source": entry}
        if not str(source := artifact.get("source")).startswith("/"):
            yield f"artifacts: {source} is read from /, as by Harbor, not from the working folder"
        destination = Path(str(artifact.get("destination") or "any"))
        if destination.is_absolute() or ".." in destination.parts:
            yield f"artifacts: Harbor rejects the destination {destination}; make it relative"


def _environment_warnings(table: Mapping[str, Any]) -> Iterator[str]:
    for key in (key for key in ("memory", "storage") if key in table):
        if (size_mb := size_to_mb(table[key])) is None:
            yield f'{key} counts for nothing, here and to Harbor; write {key}_mb, or a size as "2G"'
        elif table.get(f"{key}_mb", size_mb) != size_mb:
            yield f"{key} conflicts with {key}_mb, which is used; Harbor rejects the two"
    if not str(table.get("workdir") or "/").startswith("/"):
        yield "workdir is relative; Harbor reads that, but Docker then refuses it"
