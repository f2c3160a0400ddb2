"""Run a file of tests in this process, with no configuration and no plug-in."""

import os
from typing import Any


class _Outcomes:
    def __init__(self) -> None:
        self.failures: dict[str, str] = {}

    def pytest_runtest_logreport(self, report: Any) -> None:
        name = report.nodeid.partition("::")[2]
        failure = "" if report.passed else f"{report.outcome} {report.longreprtext[-300:]}"
        self.failures[name] = self.failures.get(name) or failure


def run_tests(path: str) -> dict[str, str]:
    """Each test with why it failed, or with nothing if it passed."""
    import pytest

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    outcomes = _Outcomes()
    options = ["--noconftest", "-c", os.devnull, "-p", "no:cacheprovider", "--assert=plain"]
    options += ["--rootdir", os.path.dirname(path), "--tb=line", "-q", "-W", "ignore"]
    options += ["--basetemp", os.path.abspath("pytest")]
    pytest.main([*options, path], plugins=[outcomes])
    return outcomes.failures
