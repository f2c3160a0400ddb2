"""What a suite did, and how that compares with the unpatched compiler."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from hxsuites.workspace import PRISTINE

BASELINE = PRISTINE / "baseline.json"


@dataclass(frozen=True)
class Outcome:
    """`failures` explains each by name. `assertions` are by test, where a suite counts them."""

    tests: int
    failures: dict[str, str]
    assertions: dict[str, int] = field(default_factory=dict)

    def regressions(self, baseline: "Outcome") -> list[str]:
        problems = [
            f"{name}: {why}" for name, why in self.failures.items() if name not in baseline.failures
        ]
        if self.tests != baseline.tests:
            problems.append(f"{self.tests} tests ran, not {baseline.tests}")
        else:
            problems += [
                f"{name} made {self.assertions.get(name, 0)} assertions, not {count}"
                for name, count in baseline.assertions.items()
                if self.assertions.get(name) != count and name not in baseline.failures
            ]
        return problems


def read_baseline(path: Path = BASELINE) -> dict[str, Outcome]:
    return {name: Outcome(**fields) for name, fields in json.loads(path.read_text()).items()}


def write_baseline(outcomes: dict[str, Outcome]) -> None:
    document = {name: asdict(outcome) for name, outcome in outcomes.items()}
    BASELINE.write_text(json.dumps(document, indent=1))
