"""Check style and types: of the drivers and every task, or of the tasks named."""

import argparse
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from lab import run_in_lab
from repository import ROOT, images_of, load_tasks, on_host, python_paths
from solvable.cli.main import guarded
from solvable.task.model import Task
from solvable.task.sources import KIT, copy_files, files_under, write_file

_C_SUFFIXES = (".c", ".h", ".cc", ".cpp", ".hpp")
# What builds leave, upstream's archives, and solutions that are wrong on purpose or not ours.
_NOT_OURS = frozenset(("build", "source", "wrong", "accepted", "shortcuts"))


def lint_drivers() -> bool:
    commands = (
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["lint-imports", "--no-logo"],
        ["mypy", "src", "ci", "templates/task/tests", "templates/task/solution"],
    )
    codes = [on_host(command) for command in commands]  # All run, so that all faults show.
    return not any(codes)


def lint_task(task: Task) -> bool:
    print(f"Linting {task.name}", file=sys.stderr, flush=True)
    settings = task.config.settings.development
    lint, scratch = settings.lint, _prepare_mypy(task)
    own = [f"solutions/{task.name}", *settings.folders]
    own += [f"toolchains/{image}" for image in images_of(task)]
    config, paths = f"{scratch}/mypy.ini", [scratch, *python_paths(task)]
    commands = [lint.command] if lint.command else []
    modules, solution = _files(own, (".py", ".pyi")), f"solutions/{task.name}/solution"
    reference = [module for module in modules if module.startswith(f"{solution}/")]
    # The reference goes apart, since its modules take the places of the starter's.
    others = [module for module in modules if module not in reference]
    for bases, files in (([solution, *paths], reference), (paths, others)):
        if files and not lint.command:
            mypy = ["mypy", "--config-file", config, *files]
            commands.append(["env", f"MYPYPATH={':'.join(bases)}", *mypy])
    if sources := _files(lint.clang_format, _C_SUFFIXES):
        commands.append(["clang-format", "--dry-run", "-Werror", *sources])
    env = {"MYPYPATH": ":".join(paths), "MYPY_CONFIG": config}
    codes = [run_in_lab(lint.image, [task], command, env) for command in commands]
    return not any(codes)


def _prepare_mypy(task: Task) -> str:
    """A folder with its settings and, as in a bundle, the kit and nothing else of solvable."""
    scratch = Path("build/lint", task.name)
    shutil.rmtree(ROOT / scratch, ignore_errors=True)
    copy_files(files_under(KIT), ROOT / scratch / "solvable/kit")
    write_file(ROOT / scratch, "solvable/__init__.py", b"")
    lines = ["[mypy]", "strict = True", "explicit_package_bases = True", "python_version = 3.12"]
    lint = task.config.settings.development.lint
    if lint.image is None:  # The host's packages are not the task's.
        lines.append("no_site_packages = True")
    for name in lint.untyped_imports:
        lines += [f"[mypy-{name}.*]", "ignore_missing_imports = True", "follow_imports = silent"]
    write_file(ROOT / scratch, "mypy.ini", "\n".join([*lines, ""]).encode())
    return str(scratch)


def _files(folders: Iterable[str], suffixes: Sequence[str]) -> list[str]:
    return [
        f"{folder}/{name}"
        for folder in folders
        for name in files_under(ROOT / folder)
        if name.suffix in suffixes and name.parts[0] not in _NOT_OURS
    ]


def needs_own_image(task: Task, tasks: Sequence[Task]) -> bool:
    """Whether its lint would build an image that `make test` does not."""
    always = [other for other in tasks if other.config.settings.development.in_make_test]
    image = task.config.settings.development.lint.image
    return image is not None and all(image not in images_of(other) for other in always)


def main() -> int:
    parser = argparse.ArgumentParser(prog="ci/lint", description=__doc__)
    parser.add_argument("tasks", metavar="TASK", nargs="*")
    text = "leave out tasks whose lint needs an image that `make test` does not build"
    parser.add_argument("--common", action="store_true", help=text)
    options = parser.parse_args()
    tasks = load_tasks(options.tasks)
    if options.common:
        every_task = load_tasks() if options.tasks else tasks
        tasks = [task for task in tasks if not needs_own_image(task, every_task)]
    failed = [] if options.tasks or lint_drivers() else ["the drivers"]
    failed += [task.name for task in tasks if not lint_task(task)]
    if failed:
        print(f"Lint failed in {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(guarded(main))
