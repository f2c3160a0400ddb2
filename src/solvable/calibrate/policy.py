"""The factors by which measurements become limits. docs/calibrating.md explains each."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from solvable.errors import UsageError, suggest


@dataclass(frozen=True)
class Policy:
    headroom: float = 2
    tight: float = 1.5
    loose: float = 3
    margin: float = 1.5
    lift: float = 4
    slow_machine: float = 3
    memory_headroom: float = 1.25
    least_timeout_s: float = 5
    least_runs: float = 3

    def adjusted(self, factors: Mapping[str, float], place: str) -> "Policy":
        for name, value in factors.items():
            if name not in asdict(self):
                raise UsageError(
                    f"{place}: no factor is called {name}; {suggest(name, asdict(self))}"
                )
            if not 1 <= value <= 1e6:
                raise UsageError(f"{place}: {name} is {value:g}; give a number from 1 to 1000000")
        policy = replace(self, **factors)
        return replace(policy, tight=min(policy.tight, policy.headroom))


def round_up(value: float) -> float:
    """To two significant digits."""
    unit = 10.0 ** (math.floor(math.log10(value)) - 1)
    return float(f"{math.ceil(value / unit - 1e-9) * unit:.2g}")
