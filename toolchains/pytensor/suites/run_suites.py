"""Runs the suites on /app/pytensor, and lists what differs from PyTensor 3.0.2."""

import sys

from solvable.kit.upstream import Project, Runner


def main() -> int:
    project, status = Project.read(), 0
    for name, suite in project.suites.items():
        result, baseline = suite.run(Runner(project.env)), suite.baseline()
        print(f"{name}: {result.tests} tests, {len(baseline.failures)} known failures", flush=True)
        for problem in result.regressions(baseline):
            print(f"  {problem}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
