"""Usage: survey.py PROGRAMS SEED. Grades this container's compiler, from that seed upwards.

Only generated programs count towards PROGRAMS. Written ones are run as well.
"""

import contextlib
import itertools
import sys
from pathlib import Path

from mlverifier.case import Outcome
from mlverifier.compiler import SUBMITTED, Compiler
from mlverifier.grading import COMMAND_LIMIT_S, Grader, families
from solvable.kit.cpus import usable_cpus
from solvable.kit.upstream import Runner


def main(wanted: int, first_seed: int) -> int:
    compiler = Compiler(Runner(command_limit_s=COMMAND_LIMIT_S), SUBMITTED)
    grader = Grader(lambda: contextlib.nullcontext(compiler), Path("/tmp/failures"), usable_cpus())
    seeds, generated = itertools.count(first_seed), 0
    while generated - grader.counts["left_out"] < wanted:
        seed = next(seeds)
        for name, cases in families(seed):
            generated += sum(not isinstance(case.truth, Outcome) for case in cases)
            if not (check := grader.check(name, cases)).passed:
                print(check.detail)
        counts = "{graded} graded, {left_out} left out, {mismatches} mismatches"
        print(f"seed {seed}: {generated} generated; {counts.format_map(grader.counts)}", flush=True)
    return int(grader.counts["mismatches"] > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
