"""Races the reference on many circuits of a seed. Usage: run.sh survey SEED COUNT"""

import statistics
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from reference import Result, build, race_reference
from solvable.kit.cpus import usable_cpus
from vrverifier.circuits import generated_circuit


def race(built: Path, seed: int, number: int) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        result = race_reference(built, generated_circuit(Path(folder), seed, number))
    print(result, flush=True)
    return result


def main(seed: int, count: int) -> int:
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(usable_cpus()) as pool:
        build(Path(folder), "driver")
        results = list(pool.map(partial(race, Path(folder), seed), range(1, count + 1)))
    percents = [result.percent for result in results]
    won = sum(percent <= 100 for percent in percents)
    median, worst = statistics.median(percents), max(percents)
    print(f"won {won} of {count}; median {median:.1f}%, worst {worst:.1f}%")
    return int(won < count)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
