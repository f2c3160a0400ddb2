"""Check the files of a task that is already a Harbor task folder."""

from collections.abc import Iterator

from solvable.errors import Problem
from solvable.task.model import Task
from solvable.task.sources import saved_on_windows
from solvable.task.steps import Step, steps


def layout_problems(task: Task) -> Iterator[Problem]:
    config, folder = task.config, task.folder
    composes = [
        file
        for pattern in ("environment", "tests", "steps/*/tests")
        for file in folder.glob(f"{pattern}/docker-compose.y*ml")
    ]
    for compose in composes:
        yield Problem(compose, "", "solvable does not support Compose; run this with Harbor")
    dockerfile = folder / "environment/Dockerfile"
    if not (config.environment.docker_image or composes or dockerfile.is_file()):
        yield Problem(dockerfile, "", "is missing")
    names = [step.name.casefold() for step in config.steps]
    if len(set(names)) < len(names):
        yield Problem(task.config_file, "steps", "two steps have one name; rename one")
    for step in steps(config, folder):
        yield from _step_problems(step)


def _step_problems(step: Step) -> Iterator[Problem]:
    if not (step.folder / "instruction.md").is_file():
        yield Problem(step.folder / "instruction.md", "", "is missing")
    tests = [folder / "test.sh" for folder in step.tests]
    prebuilt = (
        step.image_holds_tests and step.verifier_environment and step.verifier_environment.prebuilt
    )
    if not prebuilt and not any(script.is_file() for script in tests):
        yield Problem(step.folder / "tests/test.sh", "", "is missing")
    for script in (step.solution / "solve.sh", *tests):
        if script.is_file() and saved_on_windows(script.read_bytes()):
            message = "has Windows line ends or a byte order mark; save it as UTF-8 with LF"
            yield Problem(script, "line 1", message)
    for folder in (step.solution, *step.tests):
        for file in folder.rglob(".harborignore"):
            yield Problem(file, "", "solvable does not support .harborignore; remove what it names")
