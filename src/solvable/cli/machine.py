"""The commands that look after this machine: `doctor` and `clean`."""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from solvable.cli import exit_codes
from solvable.cli.terminal import TerminalProgress
from solvable.engine.detect import find_engine
from solvable.errors import InfrastructureError
from solvable.kit.text import printable_line
from solvable.pool.cleaning import old_containers, old_images, old_runs, remove
from solvable.report.text import table
from solvable.task.finding import find_tasks
from solvable.trial.diagnosis import diagnose


def run_doctor(arguments: Namespace) -> int:
    with TerminalProgress() as progress:
        findings = list(diagnose(arguments.engine, progress))
    print(*table([(f.status, f.subject, f.text) for f in findings]), sep="\n")
    if any(finding.status == "problem" for finding in findings):
        print("This machine cannot run trials yet.")
        return exit_codes.INFRASTRUCTURE
    print("This machine can run trials.")
    return exit_codes.PASSED


def run_clean(arguments: Namespace) -> int:
    names = [folder.resolve().name for folder in find_tasks(arguments.tasks)]
    leftovers = list(old_runs(Path("runs"), names, everything=arguments.all))
    engine, outage = None, None
    try:
        engine = find_engine(arguments.engine)
        leftovers += [*old_containers(engine), *old_images(engine, names, everything=arguments.all)]
    except InfrastructureError as error:
        outage = error  # On a full disk, the runs must go all the same.
    verb, counts = "Would remove" if arguments.dry_run else "Removed", Counter[str]()
    for leftover in leftovers:
        if arguments.dry_run or remove(leftover, engine):
            print(printable_line(f"{verb} {leftover.kind} {leftover.name}"))
            counts[leftover.kind] += 1
    if engine and not outage and not arguments.dry_run:
        engine.remove_orphans(thoroughly=True)
    print(
        f"{verb} {counts['run']} runs, {counts['container']} containers, {counts['image']} images"
    )
    if outage:
        raise outage
    return exit_codes.PASSED
