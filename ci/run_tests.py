"""Run the tests of the drivers, the kit and the tasks that ask for it; or those of some tasks."""

import argparse
import sys

from lab import run_in_lab
from repository import ROOT, load_tasks, on_host, tests_folder
from solvable.cli.main import guarded
from solvable.task.model import Task


def run_driver_tests() -> bool:
    # They mostly wait for the engine, so there are more processes than cores.
    argv = ["pytest", "--numprocesses=4", "--dist=worksteal", "tests/solvable"]
    # They start hundreds of drivers, each of which would otherwise compile all that it imports.
    return on_host(argv, {"PYTHONDONTWRITEBYTECODE": ""}) == 0


def run_task_tests(task: Task) -> bool:
    if not (ROOT / tests_folder(task)).is_dir():
        print(f"{task.name} has no {tests_folder(task)}", file=sys.stderr)
        return True
    argv = ["pytest", tests_folder(task)]
    return run_in_lab(task.config.settings.development.image, [task], argv) == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="ci/run_tests.py", description=__doc__)
    parser.add_argument("tasks", metavar="TASK", nargs="*")
    parser.add_argument("--all", action="store_true", help="the drivers' and every task's")
    options = parser.parse_args()
    tasks = load_tasks(options.tasks)
    if not (options.tasks or options.all):
        tasks = [task for task in tasks if task.config.settings.development.in_make_test]
    failed = [] if options.tasks or run_driver_tests() else ["the drivers"]
    failed += [task.name for task in tasks if not run_task_tests(task)]
    if failed:
        print(f"Tests failed in {', '.join(failed)}", file=sys.stderr)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(guarded(main))
