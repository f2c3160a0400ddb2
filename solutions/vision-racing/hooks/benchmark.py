"""The reference beside the oracle: on the circuits of the seed, or on those of DATA= alone."""

import os
import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from bench.true_state import race_with_true_state

from racegame.race import CUT_OFF
from reference import Result, build, race_reference
from solvable.kit import measure_slowdown
from solvable.kit.bench import Figure, report_figures
from solvable.kit.cpus import usable_cpus
from vrverifier.circuits import Circuit, generated_circuits
from vrverifier.user_tracks import read_user_tracks

RACES = 24


def race_twice(built: Path, circuit: Circuit) -> tuple[Result, float]:
    """From pixels, and with the true state. The second is in percent of the oracle's time."""
    result, oracle_s = race_reference(built, circuit), circuit.oracle.time_s
    race = race_with_true_state(built / "true_state", circuit.track, CUT_OFF * oracle_s)
    percent = 100 * race.time_s / oracle_s
    print(f"{result}; with the true state {percent:.1f}%", flush=True)
    return result, percent


def main() -> None:
    slowdown = measure_slowdown().cpu
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(usable_cpus()) as pool:
        build(folder := Path(scratch), "driver", "true_state")
        if data_dir := os.environ.get("SOLVABLE_DATA"):
            circuits = read_user_tracks(Path(data_dir))
        else:
            circuits = generated_circuits(
                folder, int(os.environ["SOLVABLE_SEED"]), RACES, usable_cpus()
            )
        results, exact = zip(*pool.map(partial(race_twice, folder), circuits), strict=True)
    seen = [result.percent for result in results]
    frame_ms = 1000 * sum(it.driver_cpu_s for it in results) / sum(it.frames for it in results)
    report_figures(
        [
            Figure("races won", sum(it <= 100 for it in seen), target=len(seen), bound="lower"),
            Figure("median race time", statistics.median(seen), "%", peer=100, target=97),
            Figure("worst race time", max(seen), "%", peer=100, target=100),
            Figure(
                "median with the true state", statistics.median(exact), "%", peer=100, target=97
            ),
            Figure("worst with the true state", max(exact), "%", peer=100),
            Figure("CPU for a frame, here", frame_ms, "ms"),
            Figure(
                "CPU for a frame, on the reference machine", frame_ms / slowdown, "ms", target=5
            ),
        ]
    )


if __name__ == "__main__":
    main()
