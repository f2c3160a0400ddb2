"""Runs many more generated programs than the verifier does, and fails on any mismatch."""

import argparse
import itertools
import os
import sys
from collections import Counter
from pathlib import Path

from hxsuites.compiler import with_compiler
from hxverifier.compare import find_mismatches, first_of_each
from hxverifier.generate.families import make_family, share_out

_PROGRAMS_PER_SEED = 300


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=int)
    parser.add_argument("seed", type=int, help="the first of those used")
    options = parser.parse_args()
    runner, jobs = with_compiler(Path("/app/haxe")), len(os.sched_getaffinity(0))
    totals: Counter[str] = Counter()
    seeds = itertools.count(options.seed)
    while (left := options.programs - totals["programs"]) > 0:
        seed = next(seeds)
        for name, size in share_out(min(left, _PROGRAMS_PER_SEED)).items():
            family = make_family(name, size, seed, jobs)
            mismatches = first_of_each(find_mismatches(runner, family.programs, jobs, size))
            for mismatch in mismatches:
                source = mismatch.program.modules[mismatch.program.name]
                print(f"Seed {seed}: {mismatch.describe()}\n{source}")
            totals.update(
                programs=len(family.programs),
                mismatches=len(mismatches),
                suspensions=family.suspensions.total(),
                ambiguous=family.ambiguous,
            )
            counts = ", ".join(f"{count} {what}" for what, count in totals.items())
            print(f"Up to {name} of seed {seed}: {counts}", flush=True)
    return 1 if totals["mismatches"] else 0


if __name__ == "__main__":
    sys.exit(main())
