"""Plays many more histories on the reference than a verifier does, some under the sanitizers."""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from random import Random

from solvable.kit.upstream import Runner
from wclab.building import SANITIZED, TREE, apply_reference, build, drivers_for
from wcverifier.cases import OPERATIONS, Case, checks
from wcverifier.drawing import draw_exchange
from wcverifier.grading import COMMAND_LIMIT_S, describe, play_all
from wcverifier.playing import Drivers

_SANITIZED_SHARE = 0.03
_EXCHANGES = 10


def exchange(seed: int, number: int) -> Case:
    """The peer and the reference each go on from what the other wrote."""
    name = f"with-the-peer-{number}"
    libraries = ("peer", "patched", "peer", "patched")
    return Case(name, draw_exchange(Random(f"{seed} {name}"), libraries, OPERATIONS))


def rounds(first_seed: int, step: int = 1) -> Iterator[tuple[int, list[Case]]]:
    """A verifier's cases for one seed after another. `step` thins out the drawn histories."""
    for seed in count(first_seed):
        cases = [case for _, cases in checks(seed) for case in thinned(cases, step)]
        yield seed, cases + [exchange(seed, n) for n in range(0, _EXCHANGES, step)]


def thinned(cases: list[Case], step: int) -> list[Case]:
    return cases[::step] if cases[0].can_shrink else cases


def survey(title: str, drivers: Drivers, seed: int, operations: float, step: int) -> int:
    """Returns the number of failures."""
    runner = Runner(command_limit_s=COMMAND_LIMIT_S)
    histories = played = failures = 0
    for round_seed, cases in rounds(seed, step):
        for case, outcome in play_all(runner, drivers, cases):
            histories += 1
            played += len({step.line for step, _ in outcome.answers})
            if outcome.problem:
                failures += 1
                print(f"seed {round_seed}: {describe(case, outcome)}")
        print(
            f"{title}: {played} operations in {histories} histories, {failures} failed", flush=True
        )
        if played >= operations:
            break
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("operations", type=int)
    arguments = parser.parse_args()
    seed, operations = arguments.seed, arguments.operations
    apply_reference()
    with tempfile.TemporaryDirectory() as name:
        plain = drivers_for(build(TREE), Path(name))
        failures = survey("as graded", plain, seed, operations, step=1)
        folder = Path(name, "sanitized")
        sanitized = drivers_for(build(TREE, folder, SANITIZED), folder, SANITIZED)
        failures += survey("sanitized", sanitized, seed, operations * _SANITIZED_SHARE, step=3)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
