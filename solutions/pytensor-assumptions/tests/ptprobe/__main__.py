"""Answers each job in a pickled list with one line of JSON, in the file that is named second."""

import json
import pickle
import sys
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.linalg
from pytensor.tensor.rewriting.shape import ShapeFeature

from ptprobe.jobs import FactsJob


def answer(job: Any, assume: Callable[..., Any]) -> dict[str, Any]:
    try:
        with warnings.catch_warnings(action="ignore"):
            result: dict[str, Any] = job.answer(assume)
    except Exception as error:
        *_, place = traceback.extract_tb((error.__cause__ or error).__traceback__)
        where = f"{Path(place.filename).name}:{place.lineno}"
        return {"error": f"{type(error).__name__}: {str(error)[:300]} (in {where})"}
    return result


def _make_solutions_writeable() -> None:
    """With `overwrite_b`, SciPy may return a read-only view, which PyTensor then writes to.

    Whether a graph runs into that depends on how it was rewritten, so the control cannot excuse it.
    """
    solve = scipy.linalg.solve
    scipy.linalg.solve = lambda *args, **options: np.require(solve(*args, **options), None, "W")


def _let_shapes_see_constant_outputs() -> None:
    """`ShapeFeature` fails when a constant is replaced that an early rewrite made an output."""
    update_shape = ShapeFeature.update_shape

    def update_known_shape(feature: Any, var: Any, other: Any) -> None:
        feature.init_r(other)
        update_shape(feature, var, other)

    ShapeFeature.update_shape = update_known_shape


def main(jobs: Path, answers: Path) -> None:
    from pytensor.assumptions import assume

    asked = pickle.loads(jobs.read_bytes())
    if not all(isinstance(job, FactsJob) for job in asked):
        _make_solutions_writeable()
        _let_shapes_see_constant_outputs()
    with answers.open("w", encoding="utf-8") as lines:
        for job in asked:
            print(json.dumps(answer(job, assume)), file=lines, flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
