"""solvable verify"""

import json
import os
from argparse import Namespace
from pathlib import Path

from solvable.cli import exit_codes
from solvable.cli.summary import summarise
from solvable.cli.terminal import TerminalProgress
from solvable.engine.detect import find_engine
from solvable.errors import UsageError
from solvable.kit.atomic import write_json
from solvable.task.finding import find_task
from solvable.task.loading import load_task
from solvable.task.model import Task
from solvable.task.solutions import REFERENCE, Solution, find_solution, saved_artifacts
from solvable.trial.context import Options
from solvable.trial.result import Verdict
from solvable.trial.run import run_trial

_EXIT_CODES = {Verdict.PASS: exit_codes.PASSED, Verdict.ERROR: exit_codes.INFRASTRUCTURE}


def run(arguments: Namespace) -> int:
    task = load_task(find_task(arguments.task))
    solution = _choose_solution(task, arguments)
    json_file = None if arguments.json in (None, "-") else _writable_file(arguments.json)
    options = Options(data=arguments.data, seed=arguments.seed, base=arguments.base)
    with TerminalProgress() as progress:
        result = run_trial(task, solution, options, find_engine(arguments.engine), progress)
    if json_file:
        write_json(json_file, result.document())
    print(json.dumps(result.document(), indent=2) if arguments.json == "-" else summarise(result))
    return _EXIT_CODES.get(result.outcome.verdict, exit_codes.FAILED)


def _choose_solution(task: Task, arguments: Namespace) -> Solution:
    if arguments.artifacts is not None:
        return saved_artifacts(task, Path(arguments.artifacts))
    return REFERENCE if arguments.solution is None else find_solution(task, arguments.solution)


def _writable_file(name: str) -> Path:
    """Checked before the trial, not after it."""
    path = Path(os.path.realpath(name))
    if os.path.exists(name) and not os.path.isfile(name):
        raise UsageError(f"--json {name}: not a plain file; name one, or - for standard output")
    if not name or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise UsageError(f"--json {name}: its folder is missing or read-only; name another")
    return path
