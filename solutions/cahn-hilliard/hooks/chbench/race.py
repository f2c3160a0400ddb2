"""CPU time to reach the gate: the reference beside the tuned peer."""

import math
import multiprocessing
import statistics
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from matplotlib import pyplot as plt

from chbench.peer import PeerRun, Settings, run_peer
from chbench.reference import REPEATS, Reference
from chbench.tuning import tune
from chharness.oracle import start_oracle
from chharness.question import Question
from solvable.kit.bench import Figure
from solvable.kit.cpus import usable_cpus

TARGET_RATIO = 20


def race(
    reference: Reference, questions: Sequence[Question], gate: float, plot: Path
) -> tuple[bool, list[Figure]]:
    """Whether the reference reached the gate on every instance, and the figures."""
    print("Tuning the peer for each instance, which takes some minutes", flush=True)
    workers = min(4, usable_cpus())
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        tuned = list(pool.map(partial(_tune, reference, gate), questions))

    print(f"\nCPU time to reach {gate:g}, on one thread")
    print(
        f"{'instance':22} {'ours s':>7} {'error':>8} {'NGSolve s':>10} {'error':>8} {'ratio':>6}"
        "  NGSolve's degree, unknowns, order, steps"
    )
    figure, axes = plt.subplots(figsize=(9, 5), layout="constrained")
    axes.set_prop_cycle(color=[plt.get_cmap("tab20")(index) for index in range(20)])
    times_s, reached = [], True
    for question, best in zip(questions, tuned, strict=True):
        ladder = [reference.run(question, gate * factor) for factor in (10, 1, 0.1)]
        ours, settings = ladder[1], best.settings
        peers = [_run_peer(reference, question, settings) for _ in range(REPEATS)]
        peer = min(peers, key=lambda run: run.cpu_s)
        reached &= ours.error <= gate
        ratio = "missed"
        if max(ours.error, peer.error) <= gate:
            times_s.append((ours.cpu_s, peer.cpu_s))
            ratio = f"{peer.cpu_s / ours.cpu_s:.1f}"
        name = question.instance.name
        print(
            f"{name:22} {ours.cpu_s:7.3f} {ours.error:8.1e} {peer.cpu_s:10.3f} {peer.error:8.1e} "
            f"{ratio:>6}  {settings.degree}, {peer.unknowns}, {settings.order}, {settings.steps}"
        )
        times, errors = [run.cpu_s for run in ladder], [run.error for run in ladder]
        (line,) = axes.loglog(times, errors, ".-", label=name)
        axes.loglog(peer.cpu_s, peer.error, "x", color=line.get_color())

    axes.axhline(gate, color="black", linestyle="--")
    axes.set(xlabel="CPU time (s)", ylabel="relative L2 error")
    axes.set_title("Lines: the reference at three tolerances. Crosses: NGSolve")
    figure.legend(loc="outside right upper", fontsize="small")
    figure.savefig(plot, dpi=100)
    return reached, [_mean_time(times_s)]


def _mean_time(times_s: Sequence[tuple[float, float]]) -> Figure:
    name = "CPU time to reach the gate"
    if not times_s:
        return Figure(name, None, note="no instance was solved by both")
    ours_s, peer_s = map(statistics.geometric_mean, zip(*times_s, strict=True))
    note = f"geometric mean of {len(times_s)}; the target is 1/{TARGET_RATIO} of NGSolve's"
    return Figure(name, ours_s, "s", peer_s, peer_s / TARGET_RATIO, note=note)


def _tune(reference: Reference, gate: float, question: Question) -> PeerRun:
    return tune(question, partial(_run_peer, reference, question), gate)


def _run_peer(reference: Reference, question: Question, settings: Settings) -> PeerRun:
    with start_oracle(reference.oracle, question.instance, reference.caps) as oracle:
        try:
            return run_peer(question, oracle.solver_end, settings)
        except ConnectionError:  # So coarse a mesh has points outside the ring.
            return PeerRun(settings, 0, math.inf, math.inf)
