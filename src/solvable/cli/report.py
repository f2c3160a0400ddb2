"""solvable report"""

import sys
from argparse import Namespace
from pathlib import Path

from solvable.cli import exit_codes
from solvable.cli.outputs import writable_file
from solvable.errors import UsageError
from solvable.kit.atomic import write_text
from solvable.kit.text import printable_line
from solvable.report.gathering import gather
from solvable.report.page import render_page


def run(arguments: Namespace) -> int:
    file = None if arguments.output == "-" else writable_file("--output", arguments.output)
    if file and file.suffix.lower() == ".json":
        raise UsageError(f"--output {arguments.output}: the report is HTML; name a .html file")
    gathered = gather([Path(path) for path in arguments.paths])
    for skipped in gathered.skipped:
        print(printable_line(f"Skipped {skipped.path}: {skipped.reason}"), file=sys.stderr)
    if file is None:
        sys.stdout.write(render_page(gathered))
        return exit_codes.PASSED
    write_text(file, render_page(gathered))
    scores = " and a leaderboard" if gathered.board else ""
    print(printable_line(f"Wrote {arguments.output}: {len(gathered.tasks)} tasks{scores}"))
    return exit_codes.PASSED
