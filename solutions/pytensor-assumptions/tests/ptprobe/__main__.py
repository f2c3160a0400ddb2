"""Answers each job in a pickled list with one line of JSON, in the file that is named second."""

import json
import pickle
import sys
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any


def answer(job: Any, assume: Callable[..., Any]) -> dict[str, Any]:
    try:
        with warnings.catch_warnings(action="ignore"):
            result: dict[str, Any] = job.answer(assume)
    except Exception as error:
        *_, place = traceback.extract_tb((error.__cause__ or error).__traceback__)
        where = f"{Path(place.filename).name}:{place.lineno}"
        return {"error": f"{type(error).__name__}: {str(error)[:300]} (in {where})"}
    return result


def main(jobs: Path, answers: Path) -> None:
    from pytensor.assumptions import assume

    with answers.open("w", encoding="utf-8") as lines:
        for job in pickle.loads(jobs.read_bytes()):
            print(json.dumps(answer(job, assume)), file=lines, flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
