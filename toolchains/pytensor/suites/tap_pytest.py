"""Runs pytest with no project's settings, and prints `ok NAME` or `not ok NAME` for each test."""

import sys

import pytest


class TapLines:
    def __init__(self) -> None:
        self.lines: dict[str, str] = {}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        name = report.nodeid
        if report.failed:
            self.lines[name] = f"not ok {name}"
        elif report.skipped:
            self.lines[name] = f"ok {name} # skip"
        elif report.when == "call":
            self.lines[name] = f"ok {name}"


if __name__ == "__main__":
    tap = TapLines()
    options = ["-c", "/dev/null", "--rootdir=.", "-p", "no:cacheprovider", "-W", "ignore", "-qq"]
    status = pytest.main([*options, "--tb=line", *sys.argv[1:]], plugins=[tap])
    print("", *tap.lines.values(), sep="\n")
    sys.exit(status)
