"""Reads the graphs of `DATA=`. As a program, it refuses those that could not be graded."""

import os
import sys
import warnings
from pathlib import Path

import numpy as np

from ptprobe.program import StepError
from ptverifier.cases import FactsCase, UnusableError, ValuesCase, facts_case, values_case
from ptverifier.language import GraphError, parse

MAX_FILES = 500
MAX_BYTES = 100_000


class DataError(Exception):
    pass


def read_cases(folder: Path, label: str, seed: int) -> list[FactsCase | ValuesCase]:
    files = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() == ".graph" and path.is_file() and not path.name.startswith(".")
    )
    if not 1 <= len(files) <= MAX_FILES:
        raise DataError(
            f"{label}: it has {len(files)} files named NAME.graph. Give it 1 to {MAX_FILES}, "
            "in the format of solutions/pytensor-assumptions/graphs.md."
        )
    cases: list[FactsCase | ValuesCase] = []
    problems = []
    for path in files:
        name = path.relative_to(folder).as_posix()
        try:
            cases += _cases_of(path, name, np.random.default_rng(seed))
        except (GraphError, StepError, UnusableError) as error:
            problems.append(f"{label}/{name}: {str(error).splitlines()[0].rstrip('.')}.")
    if problems:
        raise DataError("\n".join(problems))
    return cases


def _cases_of(path: Path, name: str, rng: np.random.Generator) -> list[FactsCase | ValuesCase]:
    if path.stat().st_size > MAX_BYTES:
        raise GraphError(f"it is over {MAX_BYTES:,} bytes. Split the graph")
    try:
        graph = parse(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise GraphError(f"byte {error.start} is not UTF-8. Save the file as UTF-8") from None
    with warnings.catch_warnings(action="ignore"):
        facts = facts_case(name, graph, rng)
        last = graph.program.steps[-1].names[-1]
        if not any(drawn.values[last].counts for drawn in facts.stages["states"].evaluations):
            raise UnusableError(
                "on no draw was its last value defined and true to its statements. "
                "Give `has=` to each `tensor` that `assume` speaks of"
            )
        return [facts, values_case(name, graph, rng)] if graph.program.outputs else [facts]


def main() -> int:
    folder = Path(os.environ["SOLVABLE_DATA"])
    label = os.environ.get("SOLVABLE_DATA_LABEL", str(folder))
    try:
        read_cases(folder, label, int(os.environ.get("SOLVABLE_SEED", "0")))
    except DataError as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
