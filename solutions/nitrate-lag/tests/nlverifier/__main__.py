"""Grades /app/forecaster: simulate sites, run it on the records of each, apply the gates."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from nlverifier.gates import judge_simulated, judge_users
from nlverifier.records import save_runs
from nlverifier.simulated import simulated_cases
from nlverifier.submission import Run, run_forecaster
from nlverifier.user_sites import read_user_sites
from solvable.kit import Check, Verifier, run_verifier


def grade(verifier: Verifier, sources: Path = Path("/app/forecaster")) -> Iterator[Check]:
    own = read_user_sites(verifier.data_dir) if verifier.data_dir else []
    count = verifier.parameters["sites"]
    runs: list[Run] = []
    with tempfile.TemporaryDirectory() as private:
        simulated = simulated_cases(Path(private), verifier.seed, count, verifier.cpus)
        for cases in (simulated, own):
            for case in cases:
                verifier.progress(f"forecasting {case.name}, {len(runs) + 1} of {count + len(own)}")
                if isinstance(run := run_forecaster(verifier, sources, case), Check):
                    case.save(verifier.logs_dir / "failures")
                    yield run
                    return
                runs.append(run)
        checks = [*judge_simulated(verifier, runs[:count]), *judge_users(verifier, runs[count:])]
        save_runs(verifier.logs_dir, runs, checks)
    verifier.note(f"{count} sites are simulated, and {len(own)} are yours")
    yield Check("forecast", True)
    slowest = max(runs, key=lambda run: run.cpu_s)
    yield verifier.measure("cpu-time", slowest.cpu_s, input=slowest.case.name)
    yield from checks


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
