"""Reports the facts, the time to rewrite, and the speed of models, beside the peer's."""

import json
import os
import subprocess
import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

from ptbench import models, rewriting
from ptbench.facts import fact_figures
from solvable.kit.bench import Figure, report_figures

_ROUNDS = 11


class Workers:
    """One process for each PyTensor. They take turns, so that a busy spell slows them all."""

    def __init__(self, trees: dict[str, str], stack: ExitStack) -> None:
        shared = os.environ["PYTHONPATH"]
        self._processes = {
            name: stack.enter_context(
                subprocess.Popen(
                    [sys.executable, "-B", "-W", "ignore", "-m", "ptbench.worker"],
                    env={**os.environ, "PYTHONPATH": f"{tree}:{shared}"},
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    text=True,
                )
            )
            for name, tree in trees.items()
        }

    def seconds(self, name: str, *job: str | int) -> float:
        process = self._processes[name]
        assert process.stdin and process.stdout
        print(json.dumps(job), file=process.stdin, flush=True)
        return float(process.stdout.readline())

    def least_seconds(self, *job: str | int, rounds: int = _ROUNDS) -> dict[str, float]:
        runs = [{name: self.seconds(name, *job) for name in self._processes} for _ in range(rounds)]
        return {name: min(run[name] for run in runs) for name in self._processes}


def _rewriting_figures(workers: Workers) -> Iterator[Figure]:
    for graph in rewriting.WITHOUT_FACTS:
        least_s = workers.least_seconds("rewrite", graph)
        ours, peer = (least_s[name] / least_s["unpatched"] for name in ("reference", "peer"))
        yield Figure(f"rewriting {graph}, over unpatched", ours, "times", peer=peer, target=1.05)
    for what, label in (("pass", "the new pass"), ("all", "all rewriting")):
        small_s, large_s = (
            min(workers.seconds("reference", "grow", what, steps) for _ in range(2)) / steps
            for steps in rewriting.STEPS
        )
        growth = large_s / small_s
        yield Figure(
            f"{label}: time for each step, at 8 times the steps", growth, "times", target=1.5
        )


def _model_figures(workers: Workers) -> Iterator[Figure]:
    times_s = {}
    for model in models.MODELS:
        runs = [
            {
                "SciPy, by hand": workers.seconds("reference", "by hand", model),
                **workers.least_seconds("model", model, rounds=1),
            }
            for _ in range(_ROUNDS)
        ]
        times_s[model] = {name: min(run[name] for run in runs) for name in runs[0]}
        by_hand_s = times_s[model]["SciPy, by hand"]
        ours_s, peer_s = times_s[model]["reference"], times_s[model]["peer"]
        yield Figure(f"{model}", 1e3 * ours_s, "ms", peer=1e3 * peer_s, target=1e3 * peer_s)
        ours, peer = ours_s / by_hand_s, peer_s / by_hand_s
        yield Figure(f"{model}, over SciPy by hand", ours, "times", peer=peer, target=1.2)
    _plot(times_s, Path("/out/models.png"))


def _plot(times_s: dict[str, dict[str, float]], file: Path) -> None:
    figure, axes = plt.subplots(figsize=(8, 4.5), layout="constrained")
    rows = np.arange(len(times_s))
    for offset, name in enumerate(next(iter(times_s.values()))):
        times_ms = [1e3 * of_model[name] for of_model in times_s.values()]
        bars = axes.barh(rows + 0.2 * offset, times_ms, height=0.19, label=name)
        axes.bar_label(bars, fmt="%.3g", padding=2, fontsize=8)
    axes.set_yticks(rows + 0.3, list(times_s))
    axes.set(xscale="log", xlabel="CPU time of one call under Numba (ms)")
    axes.margins(x=0.1)
    axes.invert_yaxis()
    figure.legend(loc="outside upper center", ncols=4)
    figure.savefig(file, dpi=120)


def main(reference: str) -> None:
    trees = {"reference": reference, "peer": "/opt/peer", "unpatched": "/opt/pytensor"}
    figures = []
    with ExitStack() as stack:
        workers = Workers(trees, stack)
        for part in (_rewriting_figures, _model_figures):
            for figure in part(workers):
                print(f"{figure.name}: {figure.value:.3g}", flush=True)
                figures.append(figure)
    seed = int(os.environ.get("SOLVABLE_SEED", "0"))
    report_figures([*fact_figures(trees["reference"], trees["peer"], seed), *figures])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(sys.argv[1])
