"""The reference's instructions beside the unpatched servers', run at each synth's timing."""

import os
from concurrent.futures import ThreadPoolExecutor
from random import Random

from sclab.builds import Builds
from scverifier.costs import ORDINARY, Baseline
from scverifier.score import KINDS
from solvable.kit.bench import Figure, report_figures


def main() -> None:
    builds, figures = Builds.prepare(), []
    with ThreadPoolExecutor(2) as pool:
        for kind in KINDS:
            rng = Random(f"{os.environ['SOLVABLE_SEED']} costs")
            baseline = Baseline.measure(pool, builds.unpatched(kind), rng)
            for timing, cost in baseline.costs_of(pool, builds.patched(kind)).items():
                name, allowed = ("ordinary", 1.01) if timing == ORDINARY else (str(timing), 1.1)
                ours, theirs = cost.instructions / 1e6, cost.unpatched / 1e6
                figures.append(
                    Figure(
                        f"{kind}, {name}",
                        ours,
                        "M instructions",
                        peer=theirs,
                        target=allowed * theirs,
                        note=f"{cost.ratio:.3f} times",
                    )
                )
    report_figures(figures)


if __name__ == "__main__":
    main()
