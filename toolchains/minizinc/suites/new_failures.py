"""Runs the specs whose paths hold an argument, or all, and lists those that 2.9.2 does not fail."""

import shlex
import sys
from dataclasses import replace

from solvable.kit.upstream import Project, Runner

_LIMIT_S = 3600


def main() -> int:
    project = Project.read()
    suite = project.suites["specs"]
    chosen = replace(suite, commands=(f"{suite.commands[0]} {shlex.join(sys.argv[1:])}",))
    result = chosen.run(Runner(project.env, command_limit_s=_LIMIT_S))
    new = sorted(result.failures.keys() - suite.baseline().failures.keys())
    print(f"{result.tests} specs, {len(new)} new failures", *new, sep="\n  ")
    return 1 if new or not result.tests else 0


if __name__ == "__main__":
    sys.exit(main())
