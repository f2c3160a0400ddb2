"""The reference on QEMU beside the float64 peer, on the same drives and faults."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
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
from verifier.inputs import describe, drive_makers, origin

REFERENCE = Path("/repo/firmware/nav/src")
TARGET_RATIO = 1.10
PERCENTILES = (50, 92)
Figures = Mapping[str, float]


@dataclass(frozen=True)
class Comparison:
    reference: DriveRun
    peer: Figures
    peer_from_fixes: Figures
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


def verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def print_accuracy(title: str, pairs: Sequence[tuple[Figures, Figures]], gates: Any) -> None:
    print(f"\n{title}")
    print(f"{'median / 92nd percentile':<26}{'reference':>14}{'peer':>16}{'ratio':>16}")
    for metric in METRICS:
        values = [(ours[metric], theirs[metric]) for ours, theirs in pairs]
        own, peer = np.percentile(values, PERCENTILES, axis=0).T
        cells = (f"{points[0]:.2f} / {points[1]:.2f}" for points in (own, peer, own / peer))
        name = f"{metric} ({gates[metric]['unit']})"
        row = f"{name:<24}" + "".join(f"{cell:>16}" for cell in cells)
        print(f"{row}  {verdict(bool((own <= TARGET_RATIO * peer).all()))}")


def print_costs(values: Iterable[tuple[str, float]], gates: Any) -> None:
    print(f"\n{'worst drive':<26}{'reference':>14}{'target':>16}")
    for name, value in values:
        if (target := gates[name]["target"]) is not None:
            label = f"{name} ({gates[name]['unit']})"
            print(f"{label:<26}{value:>14.5g}{target:>16g}  {verdict(value <= target)}")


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
    print(f"The target is a ratio of at most {TARGET_RATIO:.2f} at both points.")
    print_accuracy(
        "Against the peer with the true start, mounting and scale",
        [(one.reference.figures, one.peer) for one in done],
        gates,
    )
    print_accuracy(
        "For context: the same peer, left to find its starting position from the fixes",
        [(one.reference.figures, one.peer_from_fixes) for one in done],
        gates,
    )
    runs = [one.reference for one in done]
    print_costs(((f.gate, f.value) for f in judge(firmware, runs, limits, parameters)), gates)
    return 1 if any(run.failure for run in runs) else 0


if __name__ == "__main__":
    sys.exit(main())
