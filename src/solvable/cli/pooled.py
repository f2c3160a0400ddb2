"""The commands that run many trials: `calibrate` and `audit`."""

from argparse import Namespace

from solvable.audit.plan import DEFAULT_BUDGET_S, AuditRequest, auditing
from solvable.audit.records import GROUPS
from solvable.calibrate.plan import CalibrationRequest, calibrating
from solvable.cli.suite import run_on_tasks
from solvable.errors import UsageError
from solvable.report.task_summaries import audit_summary, calibration_summary
from solvable.task.finding import find_tasks


def run_calibrate(arguments: Namespace) -> int:
    if not arguments.idle + arguments.contended:
        raise UsageError("--idle and --contended are both 0; ask for a run")
    counts = (arguments.idle, arguments.contended, arguments.slow)
    procedure = calibrating(CalibrationRequest(*counts, dict(arguments.factor), arguments.write))
    return run_on_tasks(arguments, find_tasks(arguments.tasks), procedure, calibration_summary)


def run_audit(arguments: Namespace) -> int:
    procedure = auditing(
        AuditRequest(arguments.only or GROUPS, arguments.mutants, arguments.repeats)
    )
    folders = find_tasks(arguments.tasks)
    return run_on_tasks(arguments, folders, procedure, audit_summary, DEFAULT_BUDGET_S)
