"""solvable audit"""

from argparse import Namespace

from solvable.audit.plan import DEFAULT_BUDGET_S, Request, auditing
from solvable.audit.records import GROUPS
from solvable.cli.suite import run_on_tasks
from solvable.report.task_sheets import audit_sheet
from solvable.task.finding import find_tasks


def run(arguments: Namespace) -> int:
    procedure = auditing(Request(arguments.only or GROUPS, arguments.mutants, arguments.repeats))
    folders = find_tasks(arguments.tasks)
    return run_on_tasks(arguments, folders, procedure, audit_sheet, DEFAULT_BUDGET_S)
