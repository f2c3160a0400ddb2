"""Usage: survey.py SEEDS FIRST_SEED. Holds the reference against the gates of accuracy."""

import sys
import tempfile
import tomllib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from nitratelag.forecasting import forecast_site
from nitratesite.forecasts import Array
from nitratesite.measures import measure_site, summarise

from nlverifier.simulated import simulated_case
from solvable.kit.check import is_within
from solvable.kit.cpus import usable_cpus

_TASK = Path(__file__).parents[1] / "task.toml"
_COVERAGE_PERCENT = (85, 95)


def measured(seed: int, number: int) -> tuple[list[str], dict[str, Array]]:
    with tempfile.TemporaryDirectory() as folder:
        case = simulated_case(Path(folder), seed, number)
    limit_mg_l = case.site.outline.limit_mg_l
    return case.site.programs, measure_site(forecast_site(case.site), case.truth, limit_mg_l)


def main(count: int, first_seed: int) -> int:
    task = tomllib.loads(_TASK.read_text(encoding="utf-8"))["metadata"]["solvable"]
    gates, gradings, failures = task["gates"], [], 0
    with ProcessPoolExecutor(usable_cpus()) as pool:
        for seed in range(first_seed, first_seed + count):
            sites = list(pool.map(partial(measured, seed), range(task["parameters"]["sites"])))
            gradings.append(values := summarise([site for _, site in sites], sites[0][0]))
            missed = [
                f"{name} {value:.3g}"
                for name, value in values.items()
                if not is_within(value, gates[name]["limit"], gates[name].get("bound", "upper"))
            ]
            failures += bool(missed)
            print(
                f"seed {seed}: {'fails ' + ', '.join(missed) if missed else 'passes'}", flush=True
            )
    means = {name: sum(it[name] for it in gradings) / count for name in gradings[0]}
    for name, mean in means.items():
        least, *_, most = sorted([mean, *(it[name] for it in gradings)])
        print(f"{name:15} {mean:.3g}, from {least:.3g} to {most:.3g}; limit {gates[name]['limit']}")
    return int(
        failures > 0 or not _COVERAGE_PERCENT[0] <= means["coverage"] <= _COVERAGE_PERCENT[1]
    )


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
