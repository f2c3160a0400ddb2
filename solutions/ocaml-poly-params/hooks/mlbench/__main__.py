"""Measures the reference beside the unpatched compiler and OCaml 5.5.2."""

import os

from mlbench import costs, peer
from solvable.kit.bench import report_figures

seed = int(os.environ.get("SOLVABLE_SEED", "7"))
report_figures([*costs.type_checking(), *costs.running(), *peer.disagreements(seed)])
