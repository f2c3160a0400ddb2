"""Runs the comparisons, and lists the figures. Fails if the reference loses anything."""

import json
import os
import sys
from pathlib import Path

from cadbench import contestants
from cadbench.fidelity import Record, compare_cases
from cadbench.real import compare_real_files
from cadbench.scale import compare_sizes
from cadverifier.exchanges import Exchanges
from cadverifier.families import make_cases
from cadverifier.isolated import start_judge
from cadverifier.user_data import read_step_files
from solvable.kit.bench import report_figures


def new_exchanges() -> Exchanges:
    return Exchanges(start_judge(contestants.patient()))


def main() -> int:
    seed = int(os.environ["SOLVABLE_SEED"])
    draws = json.loads(Path("/tests/gates.json").read_text())["parameters"]["draws"]
    ours, theirs, exchanges = contestants.reference(), contestants.peer(), new_exchanges()
    records = Record(ours, new_exchanges), Record(theirs, new_exchanges)
    figures = compare_cases(make_cases(seed, draws), *records)
    figures += compare_sizes(seed, exchanges, ours, theirs)
    if folder := os.environ.get("SOLVABLE_DATA"):
        files = read_step_files(Path(folder), os.environ["SOLVABLE_DATA_LABEL"])
        figures += compare_real_files(files, exchanges, [ours, theirs, contestants.bare()])
    else:
        print("\nNo real files were tried; name a folder of them with DATA=")
    report_figures(figures)
    return int(any(each.name.startswith("exact") and each.verdict != "met" for each in figures))


if __name__ == "__main__":
    sys.exit(main())
