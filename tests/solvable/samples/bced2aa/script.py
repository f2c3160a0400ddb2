"""Written against release bced2aa, where it runs unchanged. Run it in a copy of this folder."""

from pathlib import Path

import solvable
from solvable.kit import Check, Gate, Slowdown, Timing, Usage, Verifier
from solvable.kit.cpus import usable_cpus
from solvable.testing import assert_rejected

assert [folder.name for folder in solvable.find_tasks(".")] == ["inversions", "theirs"]

result = solvable.verify_task("inversions", solution="plain", seed=3, data=None, runs_dir="mine")
outcome = result.outcome
assert (outcome.verdict, outcome.passed, outcome.seed, result.attempts) == ("pass", True, 3, 1)
assert "mistakes" in [check.name for check in outcome.checks]
assert result.document()["schema"] == 1 and Path(result.folder, "result.json").is_file()
assert assert_rejected("theirs", "starter", check="reward").outcome.failed_checks == ["reward"]

calibration = solvable.calibrate_task(
    "theirs", idle=1, contended=0, factors={"least_runs": 1}, write=False, runs_dir="mine"
)
assert (calibration.verdict, calibration.pass_rates[0].passes) == ("pass", 1)
assert calibration.samples[0].role == "accepted"

audit = solvable.audit_task("theirs", only=["solutions"], mutants=0, repeats=0, runs_dir="mine")
assert [(item.name, item.status) for item in audit.items] == [
    ("reference", "ok"),
    ("starter", "ok"),
]
assert solvable.score_runs("mine", tasks=".").counts["passed"] == 1

try:
    solvable.verify_task("absent")
except solvable.UsageError as error:
    assert not isinstance(error, solvable.InfrastructureError)
else:
    raise AssertionError("a task that is not there was found")

verifier = Verifier(0, None, Path(), {"size": Gate(9, "B", 1)}, {}, usable_cpus(), None)
assert verifier.measure("size", 10, input="a") == Check("size", False, 10, 9, "B", "a", "")
assert verifier.record("a", Usage(0, 4, 6, 1), Slowdown(2, 3)) == Timing("a", 2, 2, 1)
