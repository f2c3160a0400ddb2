"""The reference passes the verifier's generated cases on many seeds, and not just on a few.

SOLVABLE_SEED is the first seed, and CAD_SEEDS their number.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from math import inf
from pathlib import Path

import pytest

from cadverifier import bad_files
from cadverifier.exchanges import Exchanges
from cadverifier.exercises import AbandonedError, Exercise, run_exercises
from cadverifier.families import FAMILIES, make_cases
from cadverifier.isolated import Clock, IsolatedWorker, start_judge, start_probe
from cadverifier.links import check_linked_files

FIRST_SEED = int(os.environ.get("SOLVABLE_SEED", "0"))
SEEDS = int(os.environ.get("CAD_SEEDS", "30"))
DRAWS = 3
OTHER_FILES = "linked-and-bad-files"
# Only against a hang: the verifier judges speed.
CALL_LIMIT_S = 300


@pytest.fixture
def workers(solved: Path) -> Iterator[tuple[Exchanges, IsolatedWorker]]:
    """Processes of their own, as in the verifier, since OpenCascade's settings are global."""
    with ExitStack() as stack:
        judge = start_judge(Clock(CALL_LIMIT_S, inf))
        stack.callback(judge.dismiss)
        probe = start_probe(solved / "cadquery", Clock(CALL_LIMIT_S, inf))
        stack.callback(probe.dismiss)
        yield Exchanges(judge), probe


def trials(
    family: str, seed: int, exchanges: Exchanges, probe: IsolatedWorker
) -> Iterator[tuple[str, Exercise]]:
    if family == OTHER_FILES:
        yield "linked files", partial(check_linked_files, seed, exchanges, probe)
        yield from bad_files.refusals(seed, exchanges, probe)
        yield from bad_files.damaged_files(seed, exchanges, probe)
        yield from bad_files.failed_exports(seed, probe)
        return
    for case in (case for case in make_cases(seed, DRAWS) if case.family == family):
        yield f"import of {case.name}", partial(exchanges.check_import, case, probe)
        if case.exported:
            yield f"export of {case.name}", partial(exchanges.check_export, case, probe)
            yield f"round trip of {case.name}", partial(exchanges.check_round_trip, case, probe)


@pytest.mark.nightly
@pytest.mark.parametrize("family", [*FAMILIES, OTHER_FILES])
def test_the_reference_passes_on_every_seed(
    workers: tuple[Exchanges, IsolatedWorker], family: str
) -> None:
    faults = []
    for seed in range(FIRST_SEED, FIRST_SEED + SEEDS):
        for trial in trials(family, seed, *workers):
            try:
                check = run_exercises(family, [trial])
            except AbandonedError as lost:
                pytest.fail("\n".join([*faults, f"seed {seed}, {trial[0]}: {lost.check.detail}"]))
            if not check.passed:
                faults.append(f"seed {seed}, {trial[0]}: {check.detail}")
    assert not faults, "\n".join(faults)
