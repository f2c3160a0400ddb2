"""Usage: survey.py MODELS SEED

Grades this container's compiler on the models of one seed after another, until that many are done.
"""

import contextlib
import sys
from itertools import count
from pathlib import Path

from mzverifier.compiler import SUBMITTED, Compiler
from mzverifier.grading import COMMAND_LIMIT_S, Grader
from solvable.kit.cpus import usable_cpus
from solvable.kit.upstream import Runner


def main(model_count: int, first_seed: int) -> int:
    compiler = Compiler(Runner(command_limit_s=COMMAND_LIMIT_S), SUBMITTED)
    done = left_out = failed = 0
    for seed in count(first_seed):
        failures = Path(f"/tmp/failures/{seed}")
        grader = Grader(lambda: contextlib.nullcontext(compiler), failures, usable_cpus())
        for check in grader.generated(seed):
            if not check.passed:
                print(f"seed {seed}, {check.name}:\n{check.detail}", flush=True)
        for name, why in grader.unusable.items():
            print(f"seed {seed}, left out {name}: {' '.join(why.split())[:300]}")
        done += grader.case_count
        left_out += len(grader.unusable)
        failed += sum(map(len, grader.problems.values()))
        print(f"{done} models, {failed} mismatches, {left_out} left out", flush=True)
        if done >= model_count:
            break
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
