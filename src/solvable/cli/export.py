"""solvable export"""

from argparse import Namespace
from pathlib import Path

from solvable.cli import exit_codes
from solvable.kit.text import printable_line
from solvable.task.bundle import export
from solvable.task.finding import find_task
from solvable.task.loading import load_task


def run(arguments: Namespace) -> int:
    task = load_task(find_task(arguments.task))
    export(task, Path(arguments.folder), arguments.base)
    print(printable_line(f"Exported {task.name} to {arguments.folder}"))
    return exit_codes.PASSED
