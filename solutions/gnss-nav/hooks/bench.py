"""The reference on QEMU beside the float64 peer, on the same drives and faults."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from navharness.build import Firmware, build_firmware
from navscore.drive import Drive
from navscore.metrics import METRICS, accuracy, canyon_fixes_rms_m, rms
from navscore.rules import judge
from navscore.runs import DriveRun, run_drive
from navscore.scenario import make_scenario
from navscore.sensor_faults import with_faults
from peer import PeerTuning, run_peer
from solvable.kit.bench import Figure, report_figures
from verifier.inputs import describe, drive_makers, origin

REFERENCE = Path("/repo/firmware/nav/src")
TARGET_RATIO = 1.10
TARGET_SHARE_OF_FIXES = 0.5
# The peer has no sensor faults and no covariance here, so it says nothing of the others.
PEER_METRICS = (*METRICS[:5], "canyon", "tunnel")
PERCENTILES = {"median": 50, "92nd percentile": 92}
FROM_FIXES = "the peer starts from fixes"
Metrics = Mapping[str, float]


@dataclass(frozen=True)
class Comparison:
    reference: DriveRun
    peer: Metrics
    peer_from_fixes: Metrics
    origin: str
    canyon_fixes_m: float = 0.0


def compare(
    firmware: Firmware, work_dir: Path, seed: int, load_limit: float, make: Callable[[], Drive]
) -> Comparison:
    drive = make()
    scenario = make_scenario(drive, seed)
    # The peer's sensors never fail, but its gyro warms as the engine's does, and it is told so.
    warming = scenario.episodes.warming
    sound = replace(scenario, drive=with_faults(drive, [warming] if warming else []))
    tuning = PeerTuning(gyro_walk_radps_rt_s=2e-5) if warming else PeerTuning()
    return Comparison(
        run_drive(scenario, firmware, work_dir, load_limit),
        accuracy(scenario, run_peer(sound, tuning)),
        accuracy(scenario, run_peer(sound, tuning, true_position=False)),
        origin(scenario.drive),
        canyon_fixes_rms_m(scenario),
    )


def canyon_figures(done: Sequence[Comparison]) -> Iterator[Figure]:
    """The RMS over all drives that have a canyon."""
    rows = [
        (one.reference.figures["canyon"], one.canyon_fixes_m, one.peer_from_fixes["canyon"])
        for one in done
        if one.canyon_fixes_m
    ]
    if rows:
        own, fixes, peer = map(rms, np.transpose(rows))
        target = TARGET_SHARE_OF_FIXES * fixes
        yield Figure("canyon, against the fixes", own, "m", fixes, target, note="raw fixes as peer")
        yield Figure("canyon, against the peer", own, "m", peer, peer, note=FROM_FIXES)


def accuracy_figures(
    pairs: Sequence[tuple[Metrics, Metrics]], gates: Any, *, has_target: bool, note: str
) -> Iterator[Figure]:
    for metric in PEER_METRICS:
        values = [(ours[metric], theirs[metric]) for ours, theirs in pairs if theirs[metric]]
        if not values:
            continue
        points = np.percentile(values, list(PERCENTILES.values()), axis=0)
        for point, (own, peer) in zip(PERCENTILES, points, strict=True):
            # Told its start, the peer need not use a canyon's fixes at all.
            target = TARGET_RATIO * peer if has_target and metric != "canyon" else None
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
            *canyon_figures(done),
            *accuracy_figures(told, gates, has_target=True, note="the peer is told its start"),
            *accuracy_figures(untold, gates, has_target=False, note=FROM_FIXES),
            *cost_figures(costs, gates),
        ]
    )
    return 1 if any(run.failure for run in runs) else 0


if __name__ == "__main__":
    sys.exit(main())
