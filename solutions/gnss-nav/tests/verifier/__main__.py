"""Grades /app/engine: build it, replay the drives under the meter, apply the gates."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from navharness.build import Firmware, build_firmware
from navharness.errors import BuildError
from navscore.drive import Drive
from navscore.metrics import COVERAGE, ERROR_RATIO, METRICS
from navscore.rules import judge, listing
from navscore.runs import COSTS, DriveRun, run_drive
from navscore.scenario import make_scenario
from solvable.kit import Check, Verifier, run_verifier
from verifier.inputs import describe, drive_makers, origin
from verifier.records import save_figures, save_track
from verifier.yardstick import yardstick_figures

SUBMISSION = Path("/app/engine")
_LONG_DRIVE_S = 300.0  # A longer one gets more time to replay, in proportion.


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
            timeout_s=verifier.parameters["build_s"],
        )
    except BuildError as error:
        yield Check("build", False, detail=str(error))
        return
    print(firmware.warnings, end="")
    yield Check("build", True)

    makers = drive_makers(verifier.data_dir, verifier.seed, verifier.parameters["drives"])
    runs = replay_drives(verifier, firmware, work_dir, makers)
    save_figures(verifier.logs_dir, runs)
    failed = [run for run in runs if run.failure]
    yield Check(
        "replay",
        not failed,
        input=failed[0].name if failed else None,
        detail=listing([f"{run.name}: {run.failure}" for run in failed], separator="\n"),
    )
    yield from measure(verifier, firmware, runs, len(makers))


def measure(
    verifier: Verifier, firmware: Firmware, runs: list[DriveRun], count: int
) -> Iterator[Check]:
    """Those of `count` drives that have not run count as flawless, so a failure here is final."""
    flawless = dict.fromkeys([*COSTS, *METRICS, *COVERAGE, ERROR_RATIO], 0.0)
    rest = [DriveRun(f"not run/{n}", flawless, None, None, {}) for n in range(len(runs), count)]
    limits = {name: gate.limit for name, gate in verifier.gates.items()}
    for found in judge(firmware, [*runs, *rest], limits, verifier.parameters):
        yield verifier.measure(found.gate, found.value, input=found.drive, detail=found.detail)


def replay_drives(
    verifier: Verifier, firmware: Firmware, work_dir: Path, makers: list[Callable[[], Drive]]
) -> list[DriveRun]:
    load_limit = verifier.gates["cpu-load"].limit

    def replay_one(make_drive: Callable[[], Drive]) -> tuple[DriveRun, str]:
        scenario = make_scenario(make_drive(), verifier.seed)
        timeout_s = verifier.parameters["drive_s"] * max(1, scenario.duration_s / _LONG_DRIVE_S)
        run = run_drive(
            *(scenario, firmware, work_dir, load_limit),
            wrap=verifier.sandbox.command,
            timeout_s=timeout_s,
            yardstick=yardstick_figures(scenario),
        )
        save_track(verifier.logs_dir, scenario, run)
        return run, origin(scenario.drive)

    def has_failed() -> bool:
        checks = measure(verifier, firmware, runs, len(makers))
        return bool(runs[-1].failure) or not all(check.passed for check in checks)

    runs: list[DriveRun] = []
    origins = []
    with ThreadPoolExecutor(verifier.cpus) as pool:
        for run, drive_origin in pool.map(replay_one, makers):
            runs.append(run)
            origins.append(drive_origin)
            verifier.progress(f"replayed {len(runs)} of {len(makers)} drives")
            if verifier.fail_fast and len(runs) < len(makers) and has_failed():
                verifier.note(f"{len(runs)} of {len(makers)} drives settled the verdict")
                pool.shutdown(cancel_futures=True)
                break
    verifier.note(describe(origins))
    return runs


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
