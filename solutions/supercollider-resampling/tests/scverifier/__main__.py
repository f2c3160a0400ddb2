"""Grades /app/supercollider: rebuild it, render scores, play under JACK, and count instructions."""

import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from random import Random

from scverifier import canaries
from scverifier.grading import COMMAND_LIMIT_S, Grader
from scverifier.inside.recitals import user_cases
from scverifier.native import compile_native
from scverifier.plan import planned_checks
from scverifier.servers import UNPATCHED, Failure, install
from scverifier.user_synths import read_synths
from solvable.kit import Check, Verifier, run_verifier
from solvable.kit.upstream import Project, TimeAccount, rebuild

_MOST_SERVERS = 8  # each supernova takes 4 MB of shared memory


def grade(verifier: Verifier) -> Iterator[Check]:
    project = Project.read()
    UNPATCHED.chmod(0o700)
    if not (yield from rebuild(verifier, project)):
        return
    native = Path(tempfile.mkdtemp(prefix="native-"))
    compile_native(project.pristine, native)
    account = TimeAccount(verifier, "test-time", project.env)

    with ThreadPoolExecutor(min(verifier.cpus, _MOST_SERVERS)) as pool:
        grader = Grader(verifier, project, install(project.tree / "build"), native, account, pool)
        for name, cases in planned_checks(verifier.seed):
            verifier.progress(name)
            yield grader.renderings(name, cases)
        yield grader.language()
        if verifier.data_dir:
            yield _your_synths(grader, verifier.data_dir)
        verifier.progress("playing under JACK")
        yield grader.real_time()
        suite = project.suites["language"]
        with account.turn(COMMAND_LIMIT_S) as runner:
            result = suite.run(runner, plant=partial(canaries.plant, verifier.seed))
        yield suite.check(result)
        verifier.progress("counting instructions")
        yield from grader.costs()
    yield account.check()


def _your_synths(grader: Grader, folder: Path) -> Check:
    cases = list(user_cases(Random(grader.verifier.seed), read_synths(folder)))
    try:
        return grader.renderings("your-synths", cases)
    except Failure as failure:
        return Check(
            "your-synths", False, detail=f"No truth to compare with: the unpatched server {failure}"
        )


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
