"""solvable calibrate"""

from argparse import Namespace

from solvable.calibrate.plan import Request, calibrating
from solvable.cli.suite import run_on_tasks
from solvable.errors import UsageError
from solvable.report.task_sheets import calibration_sheet
from solvable.task.finding import find_tasks


def run(arguments: Namespace) -> int:
    if not arguments.idle + arguments.contended:
        raise UsageError("--idle and --contended are both 0; ask for a run")
    counts = (arguments.idle, arguments.contended, arguments.slow)
    procedure = calibrating(Request(*counts, dict(arguments.factor), arguments.write))
    return run_on_tasks(arguments, find_tasks(arguments.tasks), procedure, calibration_sheet)
