"""Usage: survey.py HISTORIES SEED. Runs that many on the reference, from that seed upwards."""

import contextlib
import itertools
import sys
from pathlib import Path

from loroverifier.driver import Driver
from loroverifier.families import FAMILIES
from loroverifier.grading import COMMAND_LIMIT_S, Grader
from solvable.kit.cpus import usable_cpus
from solvable.kit.upstream import Runner


def main(count: int, first_seed: int) -> int:
    runner = Runner(command_limit_s=COMMAND_LIMIT_S)
    model, reference = (
        Driver(runner, Path("/tmp", it, "release")) for it in ("model", "reference")
    )
    grader = Grader(
        model, lambda _: contextlib.nullcontext(reference), Path("/tmp/failures"), usable_cpus()
    )
    seeds, failed = itertools.count(first_seed), 0
    while grader.counts["histories"] < count:
        seed = next(seeds)
        for family in FAMILIES:
            check = grader.generated(family.name, family.histories(seed), "release")
            if not check.passed:
                failed += 1
                print(check.detail)
        counts = "{histories} histories, {cut} cut short, {steps} steps".format_map(grader.counts)
        print(f"seed {seed}: {counts}, {failed} mismatches", flush=True)
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
