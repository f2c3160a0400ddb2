"""Grades /app/driver: build it, make circuits, race it on each, and apply the gates."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from solvable.kit import Check, Verifier, run_verifier
from vrverifier.circuits import generated_circuits
from vrverifier.gates import judge
from vrverifier.racing import OverBudgetError, race_all
from vrverifier.records import save_outcomes
from vrverifier.submission import build_driver
from vrverifier.user_tracks import read_user_tracks


def grade(verifier: Verifier, sources: Path = Path("/app/driver")) -> Iterator[Check]:
    built, check = build_driver(verifier, sources)
    yield check
    if not check.passed:
        return
    own = read_user_tracks(verifier.data_dir) if verifier.data_dir else []
    count = verifier.parameters["races"]
    with tempfile.TemporaryDirectory() as private:
        verifier.progress(f"making {count} circuits")
        generated = generated_circuits(Path(private), verifier.seed, count, verifier.cpus)
        try:
            outcomes, frame_cpu_s = race_all(verifier, built, [*generated, *own])
        except OverBudgetError:
            yield Check("frame-cpu", False, detail="stopped: the time for all races was used up")
            return
        save_outcomes(verifier.logs_dir, outcomes)
    verifier.note(f"{count} circuits are generated, and {len(own)} are yours; all are simulated")
    yield from judge(verifier, outcomes, frame_cpu_s)


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
