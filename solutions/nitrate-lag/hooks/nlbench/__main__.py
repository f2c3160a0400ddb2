"""Measures the reference beside three lumped models from PyPI, on the verifier's sites."""

import json
import os
import tempfile
import time
from pathlib import Path

import numpy as np
from nitratelag.forecasting import forecast_site
from nitratesite.forecasts import Array, Forecast
from nitratesite.measures import measure_site

from nlbench.peers import PEERS, forecast_with
from nlverifier.case import Case
from nlverifier.simulated import simulated_cases
from nlverifier.user_sites import read_user_sites
from solvable.kit.bench import Figure, report_figures
from solvable.kit.cpus import usable_cpus

_CPU_TARGET_S = 30


def cut_error_percent(cases: list[Case], medians: list[Array]) -> float:
    """Over the programs that spread less than usual somewhere."""
    errors = []
    for case, median in zip(cases, medians, strict=True):
        site = case.site
        cuts = {step.program for step in site.steps if step.nitrogen_share < 1}
        measures = measure_site(
            Forecast(median, median, median), case.truth, site.outline.limit_mg_l
        )
        errors += measures["trajectory"][[it in cuts for it in site.programs]].ravel().tolist()
    return float(np.mean(errors)) if errors else np.nan


def figures(cases: list[Case], kind: str) -> list[Figure]:
    medians, times_s = [], []
    for case in cases:
        start_s = time.process_time()
        medians.append(forecast_site(case.site).median)
        times_s.append(time.process_time() - start_s)
    ours, rows = cut_error_percent(cases, medians), []
    for name, peer in PEERS.items():
        print(f"Fitting {name} to {len(cases)} {kind}", flush=True)
        theirs = cut_error_percent(cases, [forecast_with(peer, case.site) for case in cases])
        rows.append(
            Figure(f"{kind}: error on cuts, beside {name}", ours, "%", theirs, target=theirs / 2)
        )
    return [
        *rows,
        Figure(f"{kind}: CPU time of the slowest", max(times_s), "s", target=_CPU_TARGET_S),
    ]


def main() -> None:
    count = json.loads(Path("/tests/gates.json").read_text(encoding="utf-8"))["parameters"]["sites"]
    with tempfile.TemporaryDirectory() as folder:
        seed = int(os.environ.get("SOLVABLE_SEED", "7"))
        rows = figures(
            list(simulated_cases(Path(folder), seed, count, usable_cpus())), "simulated sites"
        )
    if data := os.environ.get("SOLVABLE_DATA"):
        rows += figures(read_user_sites(Path(data)), "your sites")
    report_figures(rows)


if __name__ == "__main__":
    main()
