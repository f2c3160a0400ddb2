"""Turns played cases into checks, and saves what a maintainer needs of them."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from solvable.kit import Check, Verifier
from solvable.kit.upstream import Runner
from wcverifier.cases import Case
from wcverifier.costs import measures
from wcverifier.planner import plan
from wcverifier.playing import Drivers, Outcome, play
from wcverifier.shrinking import shrink

COMMAND_LIMIT_S = 60
Played = Sequence[tuple[Case, Outcome]]
_COST_GATES = ("blob-bytes-read", "blob-bytes-written", "blobs-per-read")
_SHOWN_CHARACTERS = 60
# Even on two cores, since RocksDB sleeps for a second after a job fails.
_AT_ONCE = 4


def play_all(runner: Runner, drivers: Drivers, cases: Sequence[Case]) -> Played:
    def play_one(case: Case) -> tuple[Case, Outcome]:
        return case, play(runner, drivers, case.steps(), case.parent_folder)

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return list(pool.map(play_one, cases))


def describe(case: Case, outcome: Outcome) -> str:
    line = case.history[outcome.line - 1]
    brief = line if len(line) <= _SHOWN_CHARACTERS else f"{line[:_SHOWN_CHARACTERS]}..."
    return f"{case.name}, line {outcome.line} ({brief}): {outcome.problem}"


def save_failure(folder: Path, case: Case, outcome: Outcome) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    lines = [f"# {describe(case, outcome)}".replace("\n", "\n# "), ""]
    text = "\n".join([*case.history[: outcome.line], *lines])
    (folder / f"{case.name}.txt").write_text(text, encoding="utf-8")


def shrunk(runner: Runner, drivers: Drivers, case: Case, outcome: Outcome) -> tuple[Case, Outcome]:
    shortest = (case.history, outcome)

    def fails(history: Sequence[str]) -> bool:
        nonlocal shortest
        replay = play(runner, drivers, plan(history), case.parent_folder)
        # A replay that the clock cut short shows nothing.
        if replay.problem and not replay.is_out_of_time:
            shortest = (history, replay)
        return shortest[1] is replay

    shrink(case.history[: outcome.line], fails)
    return Case(f"{case.name}-shrunk", shortest[0]), shortest[1]


def cost_checks(verifier: Verifier, played: Played) -> Iterator[Check]:
    """Each gate is held against its worst operation."""
    for name in _COST_GATES:
        measured = [
            (value, case, step.line)
            for case, outcome in played
            for step, answer in outcome.answers
            for gate, value in measures(step, answer)
            if gate == name
        ]
        if not measured:
            yield verifier.measure(name, math.nan, detail="no operation got this far")
            continue
        worst = min if verifier.gates[name].bound == "lower" else max
        value, case, line = worst(measured, key=lambda it: it[0])
        check = verifier.measure(name, value, input=f"{case.name}, line {line}")
        if not check.passed:
            outcome = Outcome(problem=f"{name} is {value:.3f}", line=line)
            save_failure(verifier.logs_dir / "failures" / name, case, outcome)
        yield check
