"""Grades /app/src/inversions.py on permutations whose answers are known by construction."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from random import Random

from solvable.kit import Check, Timing, Verifier, measure_slowdown, run_metered, run_verifier


def draw_permutation(length: int, draw: Random) -> tuple[list[int], int]:
    """Each number is put in front of some of the smaller ones, and adds that many inversions."""
    numbers: list[int] = []
    inversions = 0
    for number in range(length):
        overtaken = draw.randint(0, number)
        numbers.insert(number - overtaken, number)
        inversions += overtaken
    return numbers, inversions


def run(verifier: Verifier, program: Path, numbers: list[int]) -> tuple[str | None, Timing]:
    """The answer is None if a time limit ended the run."""
    slowdown = measure_slowdown()
    with tempfile.TemporaryFile() as question, tempfile.TemporaryFile() as answer:
        question.write(" ".join(map(str, numbers)).encode())
        question.seek(0)
        usage = run_metered(
            verifier.sandbox,
            ["python", program],
            cpu_limit_s=verifier.gates["cpu-time"].limit * slowdown.cpu,
            wall_limit_s=verifier.gates["wall-time"].limit * slowdown.wall,
            stdin=question,
            stdout=answer,
        )
        answer.seek(0)
        text = answer.read(100).decode(errors="replace").strip()
    timing = verifier.record(f"n = {len(numbers)}", usage, slowdown)
    return None if usage.status is None else text, timing


def grade(verifier: Verifier) -> Iterator[Check]:
    program = verifier.sandbox.copy_in("/app/src", "src") / "inversions.py"
    draw = Random(verifier.seed)
    for length in (draw.randint(20, 99), 0, 1, 64, 1025, verifier.parameters["longest"]):
        numbers, inversions = draw_permutation(length, draw)
        answer, timing = run(verifier, program, numbers)
        if answer != str(inversions):
            break
    yield verifier.measure("cpu-time", max(timing.cpu_s for timing in verifier.timings))
    yield verifier.measure("wall-time", max(timing.wall_s for timing in verifier.timings))
    is_wrong = answer != str(inversions)
    detail = f"printed {answer!r}, not {inversions}" if is_wrong else ""
    yield verifier.measure("mistakes", int(is_wrong), input=timing.input, detail=detail)


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
