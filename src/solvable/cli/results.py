"""The commands that read stored runs: `score` and `report`."""

import gc
import sys
from argparse import Namespace
from pathlib import Path

from solvable.cli import exit_codes
from solvable.cli.outputs import Outputs, spare, writable_file, write_output
from solvable.cli.terminal import TerminalProgress
from solvable.errors import UsageError
from solvable.kit.text import printable_line
from solvable.report.gathering import gather
from solvable.report.page import render_page
from solvable.report.score_summary import score_csv, score_summary
from solvable.report.text import to_text
from solvable.score.board import ScoreRequest, make_scoreboard
from solvable.score.reading import is_read, read_runs
from solvable.score.runs import Counting
from solvable.trial.options import PassRule


def run_score(arguments: Namespace) -> int:
    outputs, paths = Outputs(arguments), [Path(path) for path in arguments.paths]
    outputs.spare(paths)
    outputs.spare_within(paths, is_read)
    outputs.spare_within(map(Path, arguments.tasks), lambda file: file.suffix == ".toml")
    gc.disable()  # Runs hold no cycles, and searching them again and again takes seconds.
    with TerminalProgress(ticks=False) as progress:
        progress.step("Reading runs")
        rule = PassRule(arguments.reward, arguments.threshold)
        reading = read_runs(
            paths, [Path(folder) for folder in arguments.tasks], rule, arguments.name
        )
    if not reading.runs:
        skipped = [f"\n  {entry.path}: {entry.reason}" for entry in reading.skipped[:20]]
        raise UsageError(f"no run was found; name Harbor's jobs or a CSV file{''.join(skipped)}")
    pair = (arguments.compare[0], arguments.compare[1]) if arguments.compare else None
    counting = Counting(arguments.lost, arguments.timeouts)
    board = make_scoreboard(reading, ScoreRequest(counting, arguments.k, pair, arguments.coverage))
    summary = score_summary(board)
    outputs.write(board.document(), [summary], csv=lambda: score_csv(board))
    if outputs.shows_table:
        print(to_text(summary))
    return exit_codes.PASSED


def run_report(arguments: Namespace) -> int:
    file = None if arguments.output == "-" else writable_file("--output", arguments.output)
    if file and file.suffix.lower() == ".json":
        raise UsageError(f"--output {arguments.output}: the report is HTML; name a .html file")
    gathered = gather([Path(path) for path in arguments.paths])
    for skipped in gathered.skipped:
        print(printable_line(f"Skipped {skipped.path}: {skipped.reason}"), file=sys.stderr)
    if file is None:
        sys.stdout.write(render_page(gathered))
        return exit_codes.PASSED
    spare([file], gathered.files_read)
    write_output(file, render_page(gathered))
    scores = " and a leaderboard" if gathered.board else ""
    print(printable_line(f"Wrote {arguments.output}: {len(gathered.tasks)} tasks{scores}"))
    return exit_codes.PASSED
