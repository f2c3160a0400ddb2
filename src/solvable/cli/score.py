"""solvable score"""

import gc
from argparse import Namespace
from pathlib import Path

from solvable.cli import exit_codes
from solvable.cli.outputs import Outputs
from solvable.cli.summary import summarise
from solvable.cli.terminal import TerminalProgress
from solvable.errors import UsageError
from solvable.report.score_sheet import score_csv, score_sheet
from solvable.score.board import Request, make_scoreboard
from solvable.score.reading import read_runs
from solvable.score.runs import Counting
from solvable.trial.options import PassRule


def run(arguments: Namespace) -> int:
    outputs, paths = Outputs(arguments), [Path(path) for path in arguments.paths]
    outputs.spare(paths)
    gc.disable()  # Runs hold no cycles, and searching them again and again takes seconds.
    progress = TerminalProgress()  # Not entered: its ticking thread would rule out forking.
    progress.step("Reading runs")
    try:
        rule = PassRule(arguments.reward, arguments.threshold)
        reading = read_runs(paths, [Path(folder) for folder in arguments.tasks], rule)
    finally:
        progress.clear()
    if not reading.runs:
        skipped = [f"\n  {entry.path}: {entry.reason}" for entry in reading.skipped[:20]]
        raise UsageError(f"no run was found; name Harbor's jobs or a CSV file{''.join(skipped)}")
    pair = (arguments.compare[0], arguments.compare[1]) if arguments.compare else None
    counting = Counting(arguments.lost, arguments.timeouts)
    board = make_scoreboard(reading, Request(counting, arguments.k, pair, arguments.coverage))
    sheet = score_sheet(board)
    outputs.write(board.document(), [sheet], csv=lambda: score_csv(board))
    if outputs.shows_table:
        print(summarise(sheet))
    return exit_codes.PASSED
