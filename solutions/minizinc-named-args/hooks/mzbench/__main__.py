"""Measures the reference beside the unpatched compiler and MiniZinc 2.10.0."""

import os

from mzbench import answers, instructions
from solvable.kit.bench import report_figures

if __name__ == "__main__":
    seed = int(os.environ.get("SOLVABLE_SEED", "7"))
    report_figures([*instructions.real_models(), *instructions.twins(seed), *answers.measure(seed)])
