"""Measures the reference beside ns-3.48. No figure here depends on a clock."""

import os

from ndlab import scaling, stars
from solvable.kit.bench import report_figures

if __name__ == "__main__":
    report_figures([*stars.measure(int(os.environ.get("SOLVABLE_SEED", "7"))), *scaling.measure()])
