"""A missed speed target is printed. Only a missed gate fails the bench."""

import json
import os
import sys
import tempfile
from pathlib import Path

from chbench.race import race
from chbench.reference import Reference
from chbench.scaling import scaling
from chverifier.fairness import Survey
from chverifier.inputs import make_questions
from solvable.kit.bench import report_figures

RACED_CASES = 12


def main() -> int:
    rules = json.loads(Path("/tests/gates.json").read_text())
    parameters, gate = rules["parameters"], rules["gates"]["error"]["limit"]
    seed, data = int(os.environ["SOLVABLE_SEED"]), os.environ.get("SOLVABLE_DATA")
    with tempfile.TemporaryDirectory() as folder:
        print("Building the reference", flush=True)
        reference, survey = Reference(Path(folder), parameters), Survey.build(Path(folder))
        reference.build()
        data_dir = Path(data) if data else None
        questions = make_questions(seed, data_dir, survey, parameters["amplification"])
        if data_dir is None:  # The peer would take hours to tune for the last six.
            questions = questions[:RACED_CASES]
        reached, figures = race(reference, questions, gate, Path("/out/error-against-cpu.png"))
        report_figures([*figures, *scaling(reference, gate)])
    return 0 if reached else 1


if __name__ == "__main__":
    sys.exit(main())
