"""Puts jobs to the submission, in the sandbox."""

import json
import pickle
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ptprobe
from solvable.kit.upstream import Runner

_MAX_ANSWER_BYTES = 256 << 20


def install_probe(folder: Path) -> None:
    shutil.copytree(Path(ptprobe.__file__).parent, folder / "ptprobe", dirs_exist_ok=True)
    for path in (folder / "ptprobe", *(folder / "ptprobe").iterdir()):
        path.chmod(0o755)


def ask(runner: Runner, folder: Path, jobs: Sequence[Any]) -> list[dict[str, Any]]:
    """An answer for each job. `folder` has the probe, and the submission cannot write to it."""
    (folder / "jobs.pickle").write_bytes(pickle.dumps(list(jobs)))
    (folder / "jobs.pickle").chmod(0o644)
    answers = folder / "answers.jsonl"
    answers.write_bytes(b"")
    answers.chmod(0o666)
    finished = runner.run(["python", "-B", "-m", "ptprobe", "jobs.pickle", answers.name], folder)
    with answers.open("rb") as file:
        lines = file.read(_MAX_ANSWER_BYTES).splitlines()[: len(jobs)]
    missing = {"error": f"no answer: the process {finished.describe()}"}
    return [_parsed(line) or missing for line in lines] + [missing] * (len(jobs) - len(lines))


def _parsed(line: bytes) -> dict[str, Any] | None:
    try:
        answer = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return answer if isinstance(answer, dict) else None
