"""The reference on QEMU beside the float64 peer, on the same drives and faults."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from navharness.build import Firmware, build_firmware
from navscore.drive import Drive
from navscore.metrics import METRICS, accuracy
from navscore.rules import judge
from navscore.runs import DriveRun, run_drive
from navscore.scenario import make_scenario
from peer import PeerTuning, run_peer
from solvable.kit.bench import Figure, report_figures
from verifier.inputs import describe, drive_makers, origin

REFERENCE = Path("/repo/firmware/nav/src")
TARGET_RATIO = 1.10
PERCENTILES = {"median": 50, "92nd percentile": 92}
Metrics = Mapping[str, float]


@dataclass(frozen=True)
class Comparison:
    reference: DriveRun
    peer: Metrics
    peer_from_fixes: Metrics
    origin: str


def compare(
    firmware: Firmware, work_dir: Path, seed: int, load_limit: float, make: Callable[[], Drive]
) -> Comparison:
    scenario = make_scenario(make(), seed)
    return Comparison(
        run_drive(scenario, firmware, work_dir, load_limit),
        accuracy(scenario, run_peer(scenario, PeerTuning())),
        accuracy(scenario, run_peer(scenario, PeerTuning(), true_position=False)),
        origin(scenario.drive),
    )


def accuracy_figures(
    pairs: Sequence[tuple[Metrics, Metrics]], gates: Any, *, has_target: bool, note: str
) -> Iterator[Figure]:
    for metric in METRICS:
        values = [(ours[metric], theirs[metric]) for ours, theirs in pairs]
        points = np.percentile(values, list(PERCENTILES.values()), axis=0)
        for point, (own, peer) in zip(PERCENTILES, points, strict=True):
            target = TARGET_RATIO * peer if has_target else None
            name = f"{metric}, {point}" + ("" if has_target else ", for context")
            yield Figure(name, own, gates[metric]["unit"], peer, target, note=note)


def cost_figures(values: Iterable[tuple[str, float]], gates: Any) -> Iterator[Figure]:
    for name, value in values:
        if (target := gates[name]["target"]) is not None:
            yield Figure(name, value, gates[name]["unit"], target=target, note="worst drive")


def main() -> int:
    rules = json.loads(Path("/tests/gates.json").read_text())
    gates, parameters = rules["gates"], rules["parameters"]
    limits = {name: gate["limit"] for name, gate in gates.items()}
    seed, data = int(os.environ["SOLVABLE_SEED"]), os.environ.get("SOLVABLE_DATA")
    makers = drive_makers(Path(data) if data else None, seed, parameters["drives"])

    work_dir = Path(tempfile.mkdtemp())
    firmware = build_firmware(REFERENCE, work_dir, stack_limit_bytes=int(limits["stack"]))
    done: list[Comparison] = []
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for one in pool.map(partial(compare, firmware, work_dir, seed, limits["cpu-load"]), makers):
            done.append(one)
            run = one.reference
            print(f"{len(done)}/{len(makers)} {run.name} {run.failure or ''}", file=sys.stderr)

    by_drive = {
        one.reference.name: vars(one) | {"reference": one.reference.figures} for one in done
    }
    Path("/out/bench.json").write_text(json.dumps(by_drive, indent=1) + "\n")
    print(f"\n{describe([one.origin for one in done])}. Seed {seed}.")
    print(f"The peer knows the mounting and scale. The target is {TARGET_RATIO} times its error.")
    runs = [one.reference for one in done]
    told = [(one.reference.figures, one.peer) for one in done]
    untold = [(one.reference.figures, one.peer_from_fixes) for one in done]
    costs = ((found.gate, found.value) for found in judge(firmware, runs, limits, parameters))
    report_figures(
        [
            *accuracy_figures(told, gates, has_target=True, note="the peer is told its start"),
            *accuracy_figures(untold, gates, has_target=False, note="the peer starts from fixes"),
            *cost_figures(costs, gates),
        ]
    )
    return 1 if any(run.failure for run in runs) else 0


if __name__ == "__main__":
    sys.exit(main())
