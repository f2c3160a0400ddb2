"""Runs the compiler's own suites on /app/haxe/haxe, and lists what differs from Haxe 4.3.7."""

import argparse
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from hxsuites.launcher import Launcher
from hxsuites.outcome import read_baseline, write_baseline
from hxsuites.suites import SUITES
from hxsuites.workspace import PRISTINE, Workspace


def as_nobody(command: Sequence[str]) -> list[str]:
    """Like the verifier, which does not run a compiler as root."""
    if os.geteuid() != 0:
        return list(command)
    user = ["--reuid=65534", "--regid=65534", "--clear-groups"]
    return ["setpriv", *user, "env", "-i", "HOME=/nonexistent", "LANG=C.UTF-8", *command]


def main() -> int:
    parser = argparse.ArgumentParser(prog="haxe-suites", description=__doc__)
    parser.add_argument("suites", nargs="*", choices=list(SUITES), help="all by default")
    parser.add_argument("--record", action="store_true", help="make the baseline to compare with")
    options = parser.parse_args()
    launcher = Launcher(PRISTINE if options.record else Path("/app/haxe"), as_nobody)
    baseline = {} if options.record else read_baseline()
    status = 0
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.create(Path(folder), launcher, len(os.sched_getaffinity(0)))
        for name in SUITES if options.record else options.suites or SUITES:
            outcome = SUITES[name](workspace)
            problems = outcome.regressions(baseline.setdefault(name, outcome))
            known = len(baseline[name].failures)
            print(f"{name}: {outcome.tests} tests, {known} known failures", flush=True)
            for problem in problems:
                print(f"  {problem}")
                status = 1
    if options.record:
        write_baseline(baseline)
    return status


if __name__ == "__main__":
    sys.exit(main())
