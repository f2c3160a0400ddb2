"""solvable doctor"""

from argparse import Namespace

from solvable.cli import exit_codes
from solvable.cli.terminal import TerminalProgress, table
from solvable.trial.diagnosis import diagnose


def run(arguments: Namespace) -> int:
    with TerminalProgress() as progress:
        findings = list(diagnose(arguments.engine, progress))
    print(*table([(f.status, f.subject, f.text) for f in findings]), sep="\n")
    if any(finding.status == "problem" for finding in findings):
        print("This machine cannot run trials yet.")
        return exit_codes.INFRASTRUCTURE
    print("This machine can run trials.")
    return exit_codes.PASSED
