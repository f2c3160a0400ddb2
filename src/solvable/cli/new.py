"""solvable new"""

import shlex
from argparse import Namespace
from pathlib import Path

from solvable.cli import exit_codes
from solvable.kit.text import printable_line
from solvable.task.creating import create_task
from solvable.task.finding import task_folders


def run(arguments: Namespace) -> int:
    folder = Path(arguments.name)
    create_task(folder)
    is_ambiguous = str(folder) in task_folders() or str(folder).startswith("-")
    path = f"./{folder}" if is_ambiguous else str(folder)
    print(printable_line(f"Wrote {folder}. Try it: solvable verify {shlex.quote(path)}"))
    return exit_codes.PASSED
