"""Runs the compiler's own suites on /app/haxe/haxe, and lists what differs from Haxe 4.3.7."""

import argparse
import os
import sys
from collections.abc import Sequence

from hxsuites.compiler import PATCHED, with_compiler
from hxsuites.suites import READERS, run_suite
from solvable.kit.upstream import Project, Runner, read_tap


def as_nobody(command: Sequence[str]) -> list[str]:
    """Like the verifier, which does not run a compiler as root."""
    if os.geteuid() != 0:
        return list(command)
    user = ["--reuid=65534", "--regid=65534", "--clear-groups"]
    return ["setpriv", *user, "env", "-i", "HOME=/nonexistent", "LANG=C.UTF-8", *command]


def main() -> int:
    suites = Project.read().suites
    parser = argparse.ArgumentParser(prog="haxe-suites", description=__doc__)
    parser.add_argument("suites", nargs="*", choices=list(suites), help="all by default")
    runner, status = with_compiler(PATCHED, Runner(wrap=as_nobody)), 0
    for name in parser.parse_args().suites or suites:
        result = run_suite(suites[name], runner, len(os.sched_getaffinity(0)))
        baseline = suites[name].baseline(READERS.get(name, read_tap))
        print(f"{name}: {result.tests} tests, {len(baseline.failures)} known failures", flush=True)
        for problem in result.regressions(baseline):
            print(f"  {problem}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
