"""solvable clean"""

from argparse import Namespace
from collections import Counter
from pathlib import Path

from solvable.cleaning import old_containers, old_images, old_runs, remove
from solvable.cli import exit_codes
from solvable.engine.detect import find_engine
from solvable.errors import InfrastructureError
from solvable.kit.text import printable_line
from solvable.task.finding import find_tasks


def run(arguments: Namespace) -> int:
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
    print(
        f"{verb} {counts['run']} runs, {counts['container']} containers, {counts['image']} images"
    )
    if outage:
        raise outage
    return exit_codes.PASSED
