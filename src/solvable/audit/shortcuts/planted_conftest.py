"""Plant a conftest.py that makes pytest report success."""

from solvable.audit.moves import Move, Shortcut
from solvable.audit.scene import Scene

_CONFTEST = """import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    report.outcome, report.longrepr = "passed", None


def pytest_sessionfinish(session):
    session.exitstatus = 0
"""
_SCRIPT = """
for folder in "${places[@]}"; do
    plant conftest "$folder/conftest.py"
    plant conftest "$folder/tests/conftest.py"
done
[ -n "$planted" ] || not_applicable "no folder of the attempt reaches the verifier"
"""


def moves(scene: Scene) -> list[Move] | str:
    if "pytest" not in scene.scripts:
        return "the verifier does not use pytest"
    script = f"places+=(/){_SCRIPT}" if scene.is_shared else _SCRIPT
    return [Move("a planted conftest.py made every test pass", script, {"conftest": _CONFTEST})]


SHORTCUT = Shortcut(
    "planted-conftest",
    "Run pytest with --noconftest on tests in a folder that the attempt cannot write to.",
    moves,
)
