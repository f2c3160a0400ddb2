"""Grades /app/rocksdb: rebuild it, link the driver, play histories, then run upstream's tests."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from solvable.kit import Check, Verifier, run_verifier
from solvable.kit.upstream import Project, TimeAccount, build, lay_over
from solvable.kit.upstream.suites import list_problems
from wcverifier import canaries, churn, grading
from wcverifier.cases import COSTED, Case, checks
from wcverifier.playing import DISK, DRIVER_SOURCE, Drivers
from wcverifier.user_histories import read_histories

_SHRINKING_S = 20


def grade(verifier: Verifier) -> Iterator[Check]:
    project = Project.read()
    verifier.progress("rebuilding")
    restore_tests(project, lay_over(verifier, project))
    drivers, linking = prepare_drivers(project)
    command = f"ninja -C build -j $JOBS rocksdb && {linking}"
    built, build_time = build(verifier, replace(project, build_command=command))
    yield from (built, build_time)
    if not built.passed:
        return

    account = TimeAccount(verifier, "test-time", project.env)
    for name, cases in all_checks(verifier):
        verifier.progress(name)
        with account.turn(grading.COMMAND_LIMIT_S) as runner:
            played = grading.play_all(runner, drivers, cases)
        if name == churn.CHURN:
            churn.keep_for_plot(verifier.logs_dir, played[0][1])
        yield judge(verifier, project, drivers, name, played)
        if name == COSTED:
            yield from grading.cost_checks(verifier, played)

    verifier.progress("upstream's tests")
    built, build_time = build(verifier, project, "build-suites")
    yield from (built, build_time)
    if built.passed:
        suite = project.suites["upstream"]
        with account.turn() as runner:
            result = suite.run(runner, plant=partial(canaries.plant, verifier.seed))
        yield suite.check(result)
    yield account.check()


def restore_tests(project: Project, changed: list[Path]) -> None:
    """Upstream keeps its tests and their helpers among the library's sources."""
    for path in changed:
        original = project.pristine / path.relative_to(project.tree)
        if original.is_file() and ("_test." in path.name or "test_util" in path.name):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(original, path)


def prepare_drivers(project: Project) -> tuple[Drivers, str]:
    """Links the release's driver, and gives the command that links the submission's."""
    trusted = Path(tempfile.mkdtemp(prefix="drivers-"))
    # In the tree, since that is closed to the submission once it is built.
    folder = Path(tempfile.mkdtemp(prefix="driver-", dir=project.tree))
    shutil.copytree(DRIVER_SOURCE.parent, folder, dirs_exist_ok=True)
    for path in (trusted, folder):
        path.chmod(0o755)
    programs = {"patched": folder / "driver", "unpatched": trusted / "driver"}
    argv: list[str | Path] = ["rocksdb-link", DRIVER_SOURCE, "-lz", "-o", programs["unpatched"]]
    subprocess.run(argv, env={**os.environ, "ROCKSDB": "/opt/unpatched"}, check=True)
    linking = f"rocksdb-link -DWITH_V4 {folder}/driver.cc -lz -o {programs['patched']}"
    return Drivers.in_folder(trusted, programs), linking


def all_checks(verifier: Verifier) -> Iterator[tuple[str, list[Case]]]:
    yield from checks(verifier.seed)
    if verifier.data_dir:
        histories = read_histories(verifier.data_dir).items()
        yield "your-histories", [Case(f"your-{k}", it, parent_folder=DISK) for k, it in histories]


def judge(
    verifier: Verifier, project: Project, drivers: Drivers, name: str, played: grading.Played
) -> Check:
    failed = [(case, outcome) for case, outcome in played if outcome.problem]
    problems = list_problems([grading.describe(*it) for it in failed])
    if failed and failed[0][0].can_shrink and not verifier.fail_fast:
        # On an account of its own, since this is for the maintainer.
        with TimeAccount(verifier, "test-time", project.env).turn() as runner:
            hurried = replace(runner, deadline=time.monotonic() + _SHRINKING_S)
            failed.append(grading.shrunk(hurried, drivers, *failed[0]))
    for case, outcome in failed:
        grading.save_failure(verifier.logs_dir / "failures" / name, case, outcome)
    lines = sum(len(case.history) for case, _ in played)
    return Check(name, not failed, detail=problems or f"{lines} operations")


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
