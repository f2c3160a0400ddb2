"""What a run keeps for the plots and for people: instances.json."""

import json
import math
from collections.abc import Sequence
from pathlib import Path

from chharness.instance import NUMBERS
from chverifier.submission import SolverRun


def save_runs(logs_dir: Path, runs: Sequence[SolverRun]) -> None:
    (logs_dir / "instances.json").write_text(json.dumps([_record(run) for run in runs]))


def _record(run: SolverRun) -> dict[str, object]:
    question = run.question
    error = question.error(run.answer) if run.answer else math.inf
    return {
        "name": question.instance.name,
        **{key: getattr(question.instance, key) for key in NUMBERS},
        "error": error if math.isfinite(error) else None,
        "cpu_s": run.cpu_s,
        "wall_s": run.wall_s,
        "slowdown": run.slowdown,
        "log": run.log,
        "points": question.points,
        "truth": question.truth,
        "answer": run.answer,
    }
