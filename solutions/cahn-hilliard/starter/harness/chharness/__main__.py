"""Build solver/ as the verifier does, and grade it on instance files."""

import argparse
import json
import os
import random
import signal
import statistics
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from chharness.build import build_command
from chharness.instance import InstanceError, read_instance
from chharness.local import run_locally
from chharness.oracle import HARNESS, build_oracle, start_oracle
from chharness.question import AnswerError, Question, ask
from solvable.kit.speed import measure_slowdown

APP = HARNESS.parent
BUILD = APP / "build"
DEBUG = BUILD / "debug"


def main() -> int:
    parser = argparse.ArgumentParser(prog="./practice", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="default: instances/*.toml")
    parser.add_argument("--gdb", action="store_true", help="run the first file under gdb")
    arguments = parser.parse_args()
    rules = json.loads((APP / "gates.json").read_text())
    try:
        files = arguments.files or sorted(APP.glob("instances/*.toml"))
        questions = [read_question(path) for path in files]
    except InstanceError as error:
        parser.exit(2, f"{error}\n")
    if not questions:
        parser.error("instances/ is empty; name an instance file")

    folder, flags = (DEBUG, ["DEBUG_FLAGS=-g -Og -UNDEBUG"]) if arguments.gdb else (BUILD, [])
    folder.mkdir(parents=True, exist_ok=True)
    command = build_command(HARNESS, APP / "solver", folder, os.cpu_count() or 1)
    if subprocess.call([*command, *flags]):
        return 1
    if not (BUILD / "oracle").exists():
        build_oracle(BUILD)
    if arguments.gdb:
        return debug(questions[0], rules["parameters"])
    limits = {name: gate["limit"] for name, gate in rules["gates"].items()}
    print(f"{'instance':20} {'error':>9} {'CPU s':>16} {'wall s':>16}")
    verdicts = [grade(question, limits, rules["parameters"]) for question in questions]
    passed, times_s = zip(*verdicts, strict=True)
    mean_s, most_s = statistics.fmean(times_s), limits["mean-cpu"]
    # The mean's limit suits a mix of easy and hard instances, which one file is not.
    is_slow = mean_s > most_s and not arguments.files
    verdict = "not judged" if arguments.files else "fail: mean-cpu" if is_slow else "pass"
    print(f"{'mean':30} {against(mean_s, most_s)} {'':16}  {verdict}")
    print(f"{sum(passed)} of {len(passed)} passed. Times are scaled as the verifier scales them.")
    return 0 if all(passed) and not is_slow else 1


def read_question(path: Path) -> Question:
    try:
        question = ask(read_instance(path), random.Random(0))
    except (ArithmeticError, ValueError):
        raise InstanceError(f"{path}: solution: is not finite all over the ring; mend it") from None
    if not any(question.truth):
        raise InstanceError(f"{path}: solution: ends at zero, where no error is relative; shift it")
    return question


def grade(
    question: Question, limits: Mapping[str, float], caps: Mapping[str, int]
) -> tuple[bool, float]:
    """Whether it passed, and its scaled CPU time."""
    name, slowdown = question.instance.name, measure_slowdown()
    wall_limit_s = limits["wall-time"] * slowdown.wall
    try:
        run = run_locally([BUILD / "solver"], BUILD / "oracle", question, caps, (), wall_limit_s)
    except AnswerError as error:
        print(f"{name:20} fail: {error}", flush=True)
        return False, 0.0
    times_s = {"cpu-time": run.cpu_s / slowdown.cpu, "wall-time": run.wall_s / slowdown.wall}
    values = {"error": run.error, **times_s}
    missed = [gate for gate, value in values.items() if not value <= limits[gate]]
    verdict = f"fail: {', '.join(missed)}" if missed else "pass"
    shown = " ".join(against(time_s, limits[gate]) for gate, time_s in times_s.items())
    print(f"{name:20} {run.error:9.2e} {shown}  {verdict}", flush=True)
    if run.log:
        print(run.log, file=sys.stderr)
    return not missed, times_s["cpu-time"]


def against(time_s: float, limit_s: float) -> str:
    return f"{time_s:.3f} of {limit_s:g}".rjust(16)


def debug(question: Question, caps: Mapping[str, int]) -> int:
    (DEBUG / "problem.txt").write_bytes(question.text())
    with start_oracle(BUILD / "oracle", question.instance, caps) as oracle:
        descriptor = oracle.solver_end.fileno()
        arguments = f"set args {descriptor} <problem.txt >answer.txt"
        gdb = ["gdb", "-q", "-ex", arguments, "./solver"]
        # Ctrl-C is for gdb to handle.
        signal.signal(signal.SIGINT, lambda *_: None)
        return subprocess.call(gdb, cwd=DEBUG, pass_fds=[descriptor])


if __name__ == "__main__":
    sys.exit(main())
