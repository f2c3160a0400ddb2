"""Grades /app/cadquery: export, import, round trips, bad files, upstream's tests, speed."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import groupby
from pathlib import Path

from cadverifier import bad_files
from cadverifier.evidence import keeping_failures
from cadverifier.exchanges import Exchanges, Trial
from cadverifier.exercises import AbandonedError, run_exercises
from cadverifier.families import Case, make_cases
from cadverifier.isolated import Clock, IsolatedWorker, start_judge, start_probe
from cadverifier.links import check_linked_files
from cadverifier.performance import check_performance
from cadverifier.real_files import RealFiles
from cadverifier.upstream import PRISTINE, check_old_behaviour, check_upstream_tests
from cadverifier.user_data import read_step_files
from solvable.kit import Check, Verifier, measure_slowdown, run_verifier


def grade(verifier: Verifier, package: Path = Path("/app/cadquery")) -> Iterator[Check]:
    slowdown = max(1.0, measure_slowdown().wall)
    limits_s = [verifier.gates[name].limit * slowdown for name in ("call-time", "wall-time")]
    clock = Clock(*limits_s)
    with ExitStack() as workers:

        def joined(worker: IsolatedWorker) -> IsolatedWorker:
            workers.callback(worker.dismiss)
            return worker

        writer = joined(start_probe(package, clock))
        exchanges = Exchanges(joined(start_judge(Clock(*limits_s))))
        cases = make_cases(verifier.seed, verifier.parameters["draws"])
        verifier.note(f"{len(cases)} cases, generated from the seed")
        by_family = partial(_by_family, verifier, exchanges, cases)
        try:
            yield from by_family("export", exchanges.check_export, writer)
            # Another user reads, so that only the files themselves can carry anything across.
            writer.dismiss()
            reader = joined(start_probe(package, clock))
            yield from by_family("import", exchanges.check_import, reader)
            yield from by_family("round-trip", exchanges.check_round_trip, reader)
            yield from _robustness(verifier, exchanges, reader)
            pristine = joined(start_probe(PRISTINE / "cadquery", Clock(*limits_s)))
            as_before = partial(check_old_behaviour, verifier.seed, pristine, reader)
            yield run_exercises("old-behaviour", [("2.5.2", as_before)])
            pristine.dismiss()
            yield from check_performance(verifier, exchanges.judge, reader)
            yield verifier.measure("call-time", clock.longest_s / slowdown)
            yield verifier.measure("wall-time", clock.total_s / slowdown)
            if verifier.data_dir:
                data_s = verifier.parameters["data_s"] * slowdown
                reader.clock, exchanges.judge.clock = Clock(data_s, data_s), Clock(data_s, data_s)
                yield from _user_files(verifier, verifier.data_dir, exchanges, reader)
            verifier.progress("running CadQuery's own tests")
            reader.clock = Clock(*limits_s)
            yield run_exercises(
                "upstream", [("test_assembly.py", partial(check_upstream_tests, reader))]
            )
        except AbandonedError as abandoned:
            yield abandoned.check


def _by_family(
    verifier: Verifier,
    exchanges: Exchanges,
    cases: list[Case],
    stage: str,
    trial: Trial,
    probe: IsolatedWorker,
) -> Iterator[Check]:
    if stage != "import":
        cases = [case for case in cases if case.exported]
    for family, members in groupby(cases, lambda case: case.family):
        verifier.progress(f"{stage}: {family}")
        name = f"{stage}-{family}"
        kept = keeping_failures(trial, exchanges, verifier.logs_dir / "failed" / name)
        yield run_exercises(name, [(case.name, partial(kept, case, probe)) for case in members])


def _robustness(verifier: Verifier, exchanges: Exchanges, probe: IsolatedWorker) -> Iterator[Check]:
    verifier.progress("linked files, bad files and failed exports")
    linked = partial(check_linked_files, verifier.seed, exchanges, probe)
    yield run_exercises("import-linked-files", [("top.step", linked)])
    yield run_exercises("bad-files", bad_files.refusals(verifier.seed, exchanges, probe))
    yield run_exercises("damaged-files", bad_files.damaged_files(verifier.seed, exchanges, probe))
    yield run_exercises("failed-export", bad_files.failed_exports(verifier.seed, probe))


def _user_files(
    verifier: Verifier, folder: Path, exchanges: Exchanges, probe: IsolatedWorker
) -> Iterator[Check]:
    label = os.environ.get("SOLVABLE_DATA_LABEL", str(folder))
    files = read_step_files(folder, label)
    verifier.note(f"{len(files)} real STEP files, from {label}")
    real = RealFiles(files, exchanges, probe)
    for name in files:
        verifier.progress(f"round trips of {name}")
        check = run_exercises("real-file", [(name, partial(real.check, name))])
        yield Check(check.name, check.passed, input=name, detail=check.detail)


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
