"""CadQuery's own assembly tests, from the source package and not from the submission."""

import re
import secrets
from pathlib import Path

from cadverifier.isolated import IsolatedWorker

TESTS = Path("/opt/cadquery/tests/test_assembly.py")
# All of those in the file, which pass on the starter.
TEST_COUNT = 93


def check_upstream_tests(probe: IsolatedWorker) -> list[str]:
    """The tests share a process with the submission. One more test, which must fail, exposes a
    submission that reports success whatever happens."""
    source = TESTS.read_text(encoding="utf-8")
    names = re.findall(r"(?m)^def (test_\w+)\(", source)
    decoy = f"{secrets.choice(names)}_{secrets.token_hex(1)}"
    source += f"\n\ndef {decoy}(simple_assy):\n    assert len(simple_assy.children) == 3\n"
    folder = probe.give({TESTS.name: source.encode()})
    outcomes = probe.call("run_tests", path=str(folder / TESTS.name))
    if not isinstance(outcomes, dict) or not outcomes.pop(decoy, None):
        return ["the tests did not run, or their report is false"]
    faults = [f"{name}: {failure}" for name, failure in outcomes.items() if failure]
    return faults or ([] if len(outcomes) == TEST_COUNT else [f"{len(outcomes)} tests ran"])
