"""Grades /app/ns-3: rebuild it, link the driver, then play scenarios and the module's own tests."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from ndverifier import canaries
from ndverifier.grading import COMMAND_LIMIT_S, DRIVER_SOURCE, play_all
from ndverifier.scenarios import checks, network_scenario
from ndverifier.summary import keep_for_plot
from ndverifier.user_networks import read_networks
from solvable.kit import Check, Verifier, run_verifier
from solvable.kit.upstream import Project, TimeAccount, build, lay_over
from solvable.kit.upstream.suites import list_problems


def grade(verifier: Verifier) -> Iterator[Check]:
    project = Project.read()
    verifier.progress("rebuilding")
    lay_over(verifier, project)
    # In the tree, since that is closed to the submission once it is built.
    folder = Path(tempfile.mkdtemp(prefix="driver-", dir=project.tree))
    shutil.copytree(DRIVER_SOURCE, folder, dirs_exist_ok=True)
    folder.chmod(0o755)
    driver = folder / "driver"
    command = f"{project.build_command} && ns3-link -o {driver} {folder}/driver.cc"
    built, build_time = build(verifier, replace(project, build_command=command))
    yield from (built, build_time)
    if not built.passed:
        return

    account = TimeAccount(verifier, "test-time", project.env)
    planned = list(checks(verifier.seed))
    if verifier.data_dir:
        networks = read_networks(verifier.data_dir).items()
        planned.append(("your-networks", [network_scenario(f"your-{k}", it) for k, it in networks]))
    for name, scenarios in planned:
        verifier.progress(name)
        with account.turn(COMMAND_LIMIT_S) as runner:
            outcomes = play_all(runner, driver, verifier.seed, scenarios, verifier.cpus)
        failed = [it for it in outcomes if it.problem]
        for outcome in failed:
            outcome.save(verifier.logs_dir / "failures" / outcome.scenario.name)
        keep_for_plot(verifier.logs_dir, name, outcomes)
        problems = list_problems([it.problem or "" for it in failed])
        yield Check(name, not failed, detail=problems or f"{len(outcomes)} scenarios")

    suite = project.suites["sixlowpan"]
    with account.turn() as runner:
        result = suite.run(runner, plant=partial(canaries.plant, verifier.seed))
    yield suite.check(result)
    yield account.check()


if __name__ == "__main__":
    sys.exit(run_verifier(grade))
