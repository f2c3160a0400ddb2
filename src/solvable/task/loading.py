"""Read a task and report all of its problems together."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath

from solvable.errors import InvalidTaskError, Problem, UsageError, refusal, suggest
from solvable.task.config import TaskConfig
from solvable.task.finding import root_of
from solvable.task.instruction import render_instruction
from solvable.task.layout import harbor_warnings, layout_problems
from solvable.task.leaks import find_leaks
from solvable.task.model import Task
from solvable.task.reading import read_text, read_toml, salvage
from solvable.task.solutions import read_expectation, solution_folders, solution_in
from solvable.task.sources import plan_sources
from solvable.task.toolchain import load_toolchain
from solvable.task.upstream import upstream_problems

_OURS = "metadata.solvable"
# A check that rests on a key with a bad value is left out, since it would only echo that problem.
_LAYOUT_KEYS = (f"{_OURS}.image", "environment.docker_image", "steps")
_PLACEHOLDER_KEYS = (f"{_OURS}.gates", f"{_OURS}.parameters", "agent.timeout_sec")


def load_task(folder: Path) -> Task:
    """Raises InvalidTaskError with every problem that can be seen without running anything."""
    path = folder / "task.toml"
    document = read_toml(path)
    config, problems, lost_keys = salvage(TaskConfig, document, path)
    ignored = [p for p in problems if config and not config.is_ours and _is_unknown_key(p)]
    problems = [problem for problem in problems if problem not in ignored]

    def known(*keys: str) -> bool:
        return not any(_overlap(key, lost) for key in keys for lost in lost_keys)

    if config is None or not known(*_LAYOUT_KEYS):
        raise InvalidTaskError([*problems, *_raised(folder, read_text, folder / "instruction.md")])
    warnings = tuple(map(_unknown_key_warning, ignored))
    task = Task(folder.resolve().name, folder, root_of(folder), config, document, warnings)
    if known(f"{_OURS}.gates"):
        problems += _score_problems(task)
    if known(f"{_OURS}.gates", f"{_OURS}.parameters"):
        problems += _calibration_problems(task)
    problems += _image_problems(task)
    problems += _development_problems(task)
    if known(f"{_OURS}.gates", f"{_OURS}.upstream", "artifacts"):
        problems += upstream_problems(task)
    problems += _source_problems(task, known) if config.settings.image else layout_problems(task)
    if problems:
        raise refusal(problems)
    if config.settings.image:  # Its export is written anew.
        return task
    return replace(task, warnings=(*warnings, *harbor_warnings(task)))


def _is_unknown_key(problem: Problem) -> bool:
    """Harbor passes over such keys, and published tasks have them."""
    return problem.message.startswith("unknown key; ")


def _unknown_key_warning(problem: Problem) -> str:
    hint = problem.message.removeprefix("unknown key")
    warning = f"{problem.place} in task.toml means nothing to Harbor or to us"
    return warning + hint if "did you mean" in hint else warning


def _overlap(key: str, other: str) -> bool:
    return f"{key}.".startswith(f"{other}.") or other.startswith(f"{key}.")


def _raised(
    file: Path, step: Callable[..., object], *arguments: object, key: str = ""
) -> tuple[Problem, ...]:
    """The problems that `step` raises; one that names no file is put down to `file`."""
    try:
        step(*arguments)
    except InvalidTaskError as error:
        return error.problems
    except UsageError as error:
        return (Problem(file, key, str(error)),)
    return ()


def _score_problems(task: Task) -> Iterator[Problem]:
    settings = task.config.settings
    if settings.score:
        name, key = settings.score.check, f"{_OURS}.score.check"
        gate = settings.gates.get(name)
        if gate is None:
            yield Problem(task.config_file, key, f"names no gate; {suggest(name, settings.gates)}")
        elif gate.bound == "lower":
            if gate.target is None or not 0 < gate.limit < gate.target:
                message = f"{name} needs a limit over 0, and a target over that"
                yield Problem(task.config_file, key, message)
        elif gate.target is None or not 0 < gate.target < gate.limit:
            yield Problem(task.config_file, key, f"{name} needs a target between 0 and its limit")


def _calibration_problems(task: Task) -> Iterator[Problem]:
    settings, key = task.config.settings, f"{_OURS}.calibration"
    seconds = [
        name for name, gate in settings.gates.items() if gate.unit == "s" and gate.bound == "upper"
    ]
    for name in settings.calibration.limits:
        if name not in seconds:
            message = (
                f'{name} is no gate with the unit "s" and an upper bound; {suggest(name, seconds)}'
            )
            yield Problem(task.config_file, f"{key}.limits", message)
    seconds += [n for n, value in settings.parameters.items() if isinstance(value, int | float)]
    for name in settings.calibration.waits:
        if name not in seconds:
            message = f"{name} is no gate or parameter in seconds; {suggest(name, seconds)}"
            yield Problem(task.config_file, f"{key}.waits", message)


def _image_problems(task: Task) -> Iterator[Problem]:
    settings = task.config.settings
    images: dict[str, str | None] = {
        f"hooks.{name}.image": hook.image for name, hook in settings.hooks if hook
    }
    development = settings.development
    images |= {
        "development.image": development.image,
        "development.lint.image": development.lint.image,
    }
    images |= {"image": settings.image, "verifier_image": settings.verifier_image}
    if settings.verifier_image and not settings.image:
        yield Problem(task.config_file, f"{_OURS}.verifier_image", f"needs {_OURS}.image too")
    for key, image in images.items():
        if image:
            arguments = (task.root, image, task)
            yield from _raised(task.config_file, load_toolchain, *arguments, key=f"{_OURS}.{key}")


def _development_problems(task: Task) -> Iterator[Problem]:
    settings = task.config.settings.development
    for key, paths in (
        ("python_paths", settings.python_paths),
        ("folders", settings.folders),
        ("lint.clang_format", settings.lint.clang_format),
    ):
        for path in paths:
            if not (task.root / path).is_dir():
                message = f"{path} is no folder; give one within {task.root}"
                yield Problem(task.config_file, f"{_OURS}.development.{key}", message)


def _source_problems(task: Task, known: Callable[..., bool]) -> Iterator[Problem]:
    config = task.config
    for broken, key, message in (
        (config.environment.has_network, "environment.network_mode", 'must be "no-network"'),
        (not config.has_separate_verifier, "verifier.environment_mode", 'must be "separate"'),
        (not config.artifacts, "artifacts", "must list the paths that the verifier gets"),
        (config.environment.docker_image, "environment.docker_image", "must be left out"),
        (config.verifier.user not in (None, 0, "root"), "verifier.user", "must be root"),
        (not task.workdir.startswith("/"), "environment.workdir", "must be absolute"),
        (config.steps, "steps", "must be left out"),
        (config.verifier.environment, "verifier.environment", "must be left out"),
        (config.agent.network_mode, "agent.network_mode", "must be left out"),
        (config.verifier.network_mode, "verifier.network_mode", "must be left out"),
    ):
        if broken and known(key):
            yield Problem(task.config_file, key, f"{message} in a task with {_OURS}.image")
    if known(*_PLACEHOLDER_KEYS):
        yield from _raised(task.folder, render_instruction, task)
    else:
        yield from _raised(task.folder, read_text, task.folder / "instruction.md")
    sources, problems = plan_sources(task)
    yield from problems
    for script in ("solution/solve.sh", "tests/test.sh"):
        path = sources.get(PurePosixPath(script), task.folder / script)
        yield from _raised(task.folder, read_text, path)
    for name, folder in solution_folders(task, ("wrong", "accepted", "shortcuts")).items():
        yield from _raised(task.folder, solution_in, folder, name)
        if name.startswith("wrong/") or (folder / "expect.toml").exists():
            yield from _raised(task.folder, read_expectation, folder)
    try:
        toolchain_files = load_toolchain(task.root, config.settings.image or "", task).files
    except UsageError:
        toolchain_files = {}  # Reported with the settings.
    yield from find_leaks(task, sources, toolchain_files)
