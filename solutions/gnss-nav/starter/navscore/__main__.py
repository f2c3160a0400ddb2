"""Builds an engine, meters it on the practice drives and grades it by the verifier's rules."""

import argparse
import json
import math
import os
import pprint
import sys
import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from navharness.build import Firmware, build_firmware
from navharness.errors import BuildError, HarnessError, LinkError
from navharness.serial_client import BAUD, replay_serial
from navscore.drive import DriveError, during
from navscore.drive_files import find_drives, read_drive
from navscore.metrics import ERROR_RATIO, HARD_STRETCHES, METRICS, Errors, accuracy, solution_errors
from navscore.rules import judge
from navscore.runs import COSTS, DriveRun, run_drive
from navscore.scenario import Scenario, make_scenario
from navscore.stretches import stretches

HOME = Path(__file__).resolve().parents[1]
YARDSTICK_FILE = "yardstick.json"
"""In a practice drive's folder: the yardstick's figures, by seed."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="practice", description=__doc__)
    add = parser.add_argument
    add("--engine", type=Path, default=HOME / "engine", metavar="DIR", help="the sources")
    add("--drives", type=Path, default=HOME / "drives", metavar="DIR", help="one drive or many")
    add("--seed", type=int, default=1, metavar="N", help="of the faults (default: 1)")
    add("--seeds", type=int, default=1, metavar="N", help="how many seeds to run, from that one")
    add("--profile", action="store_true", help="list the functions that take the most cycles")
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="keep the firmware, and each drive's errors and faults",
    )
    add("--port", help="replay to a board on this serial port or pyserial URL, unmetered")
    add("--baud", type=int, default=BAUD, metavar="N", help=f"for --port (default: {BAUD})")
    arguments = parser.parse_args()
    if arguments.seeds < 1 or arguments.baud < 1:
        parser.error("--seeds and --baud must be at least 1")
    return arguments


def load_scenarios(folder: Path, seeds: range) -> dict[str, Scenario]:
    drives = [read_drive(path, label) for path, label in find_drives(folder, str(folder))]
    return {
        f"{drive.name}@{seed}": make_scenario(drive, seed) for seed in seeds for drive in drives
    }


def load_yardsticks(folder: Path) -> dict[str, dict[str, float]]:
    """By the names that `load_scenarios` gives. Only the practice drives have any."""
    files = [path.resolve() / YARDSTICK_FILE for path, _ in find_drives(folder, str(folder))]
    return {
        f"{file.parent.name}@{seed}": figures
        for file in files
        if file.is_relative_to(HOME / "drives") and file.exists()
        for seed, figures in json.loads(file.read_text()).items()
    }


def print_row(name: str, cells: Sequence[object], widths: Sequence[int] = ()) -> None:
    text = [f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells]
    padded = map(str.rjust, text, widths or [13] * len(text))
    print(f"{name:<18}" + "".join(padded), flush=True)


def print_figures(name: str, columns: Sequence[str], figures: Mapping[str, float] | None) -> None:
    """Without figures, the heading. A dash is a metric with nothing to judge."""
    cells = columns if figures is None else [figures.get(column) or "-" for column in columns]
    print_row(name, cells, [max(len(column), 8) + 1 for column in columns])


def save_errors(path: Path, scenario: Scenario, errors: Errors) -> None:
    time_s, episodes = scenario.truth.time_s, scenario.episodes
    faults = [during(episodes.outages, time_s), during(episodes.multipath, time_s)]
    hard = HARD_STRETCHES
    faults += [during((s for s in stretches(episodes) if s.metric == m), time_s) for m in hard]
    columns = [time_s, errors.position_en_m, errors.heading_deg, *faults, np.sqrt(errors.misfit)]
    np.savetxt(
        path,
        np.column_stack(columns),
        fmt=["%.3f"] * 4 + ["%d"] * len(faults) + ["%.2f"],
        delimiter=",",
        header=f"t,east_error_m,north_error_m,heading_error_deg,outage,multipath,{','.join(hard)},"
        "error_sigmas",
        comments="",
    )
    path.with_suffix(".txt").write_text(pprint.pformat(episodes) + "\n")


def replay_to_board(scenarios: Mapping[str, Scenario], port: str, baud: int) -> bool:
    columns = ["stack", *METRICS]
    print_figures("drive@seed", columns, None)
    for name, scenario in scenarios.items():
        result = replay_serial(port, scenario.stream, baud=baud)
        if result.failure:
            print(f"{name}: {result.failure.message}")
            return False
        figures = accuracy(scenario, solution_errors(scenario, result.solutions))
        print_figures(name, columns, figures | {"stack": result.stack_bytes})
    return True


def report(firmware: Firmware, runs: Sequence[DriveRun], rules: Mapping[str, Any]) -> bool:
    limits = {name: gate["limit"] for name, gate in rules["gates"].items()}
    passed = not any(run.failure for run in runs)
    print()
    findings = {f.gate: f for f in judge(firmware, runs, limits, rules["parameters"])}
    for found in findings.values():
        within = found.value <= limits[found.gate]
        passed &= within
        limit = f"{limits[found.gate]:g} {rules['gates'][found.gate]['unit']}"
        line = f"{'ok' if within else 'FAIL':<5}{found.gate:<18}{found.value:>9.5g} of {limit:<11}"
        print(f"{line}{found.detail or found.drive or ''}".rstrip())
    cycles = sum((Counter(run.profile) for run in runs), Counter[str]())
    if cycles:
        print("\nshare of all cycles")
    for function, count in cycles.most_common(15):
        print(f"{count / cycles.total():7.1%}  {function}")
    if not passed:
        outcome = "FAIL, score 0,"
    elif ERROR_RATIO in findings:
        gate = rules["gates"][ERROR_RATIO]
        ratio = max(findings[ERROR_RATIO].value, gate["target"])
        share = math.log(gate["limit"] / ratio) / math.log(gate["limit"] / gate["target"])
        outcome = f"PASS, score {100 * share:.0f},"
    else:
        outcome = f"PASS but for {ERROR_RATIO}, which is not known for these drives or seeds,"
    print(f"\n{outcome} on {len(runs)} practice runs")
    return passed


def practise(arguments: argparse.Namespace, scratch_dir: Path) -> bool:
    seeds = range(arguments.seed, arguments.seed + arguments.seeds)
    scenarios = load_scenarios(arguments.drives, seeds)
    if arguments.port:
        return replay_to_board(scenarios, arguments.port, arguments.baud)

    rules = json.loads((HOME / "gates.json").read_text())
    work_dir = (arguments.out or scratch_dir).resolve()
    work_dir.mkdir(parents=True, exist_ok=True)
    stack_limit_bytes = int(rules["gates"]["stack"]["limit"])
    firmware = build_firmware(arguments.engine, work_dir, stack_limit_bytes=stack_limit_bytes)
    print(firmware.warnings, end="", file=sys.stderr)
    load_limit = rules["gates"]["cpu-load"]["limit"]
    yardsticks = load_yardsticks(arguments.drives)

    def run(name: str) -> DriveRun:
        done = run_drive(
            *(scenarios[name], firmware, work_dir, load_limit),
            profile=arguments.profile,
            yardstick=yardsticks.get(name),
        )
        if arguments.out and done.errors:
            save_errors(work_dir / f"{name}.csv", scenarios[name], done.errors)
        return replace(done, name=name)

    runs, columns = [], [*COSTS, *METRICS, ERROR_RATIO]
    print_figures("drive@seed", columns, None)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for done in pool.map(run, scenarios):
            runs.append(done)
            if done.failure:
                print(f"{done.name:<18} {done.failure}")
            else:
                print_figures(done.name, columns, done.figures)
    if arguments.out:
        print(f"\nto flash: {firmware.harness_elf} and {firmware.engine_elf}")
    return report(firmware, runs, rules)


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return 0 if practise(arguments, Path(scratch)) else 1
    except BuildError as error:
        print(f"The engine does not build:\n{error}", file=sys.stderr)
        return 1
    except (DriveError, HarnessError, LinkError, OSError) as error:
        print(f"practice: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
