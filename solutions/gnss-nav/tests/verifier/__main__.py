"""Grades /app/engine: build it, replay the drives under the meter, apply the gates."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from navharness.build import Firmware, build_firmware
from navharness.errors import BuildError
from navscore.drive import Drive
from navscore.rules import judge, listing
from navscore.runs import DriveRun, run_drive
from navscore.scenario import make_scenario
from solvable.kit import Check, Verifier, run_verifier
from verifier.inputs import describe, drive_makers, origin
from verifier.records import save_figures, save_track

SUBMISSION = Path("/app/engine")


def grade(verifier: Verifier) -> Iterator[Check]:
    sandbox = verifier.sandbox
    work_dir = sandbox.make_dir("firmware")
    verifier.progress("building the engine")
    try:
        firmware = build_firmware(
            sandbox.copy_in(SUBMISSION, "engine"),
            work_dir,
            stack_limit_bytes=int(verifier.gates["stack"].limit),
            wrap=sandbox.command,
        )
    except BuildError as error:
        yield Check("build", False, detail=str(error))
        return
    print(firmware.warnings, end="")
    yield Check("build", True)

    runs = replay_drives(verifier, firmware, work_dir)
    save_figures(verifier.logs_dir, runs)
    failed = [run for run in runs if run.failure]
    yield Check(
        "replay",
        not failed,
        input=failed[0].name if failed else None,
        detail=listing([f"{run.name}: {run.failure}" for run in failed], separator="\n"),
    )
    limits = {name: gate.limit for name, gate in verifier.gates.items()}
    for found in judge(firmware, runs, limits, verifier.parameters):
        yield verifier.measure(found.gate, found.value, input=found.drive, detail=found.detail)


def replay_drives(verifier: Verifier, firmware: Firmware, work_dir: Path) -> list[DriveRun]:
    makers = drive_makers(verifier.data_dir, verifier.seed, verifier.parameters["drives"])
    load_limit = verifier.gates["cpu-load"].limit

    def replay_one(make_drive: Callable[[], Drive]) -> tuple[DriveRun, str]:
        scenario = make_scenario(make_drive(), verifier.seed)
        run = run_drive(scenario, firmware, work_dir, load_limit, wrap=verifier.sandbox.command)
        save_track(verifier.logs_dir, scenario, run)
        return run, origin(scenario.drive)

    runs, origins = [], []
    with ThreadPoolExecutor(verifier.cpus) as pool:
        for run, drive_origin in pool.map(replay_one, makers):
            runs.append(run)
            origins.append(drive_origin)
            verifier.progress(f"replayed {len(runs)} of {len(makers)} drives")
    verifier.note(describe(origins))
    return runs


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
