"""How one trial is to be run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class PassRule:
    """Without `key`: the reward called `reward`, or else every reward."""

    key: str | None = None
    threshold: float = 1


@dataclass(frozen=True)
class Conditions:
    """Departures from what the task declares, for measuring it.

    `limits` replace gates' limits, and `timeouts_s` the verifier's timeouts by step name.
    `contended` puts a busy process on each of the trial's cores.
    """

    limits: Mapping[str, float] = field(default_factory=dict)
    timeouts_s: Mapping[str | None, float] = field(default_factory=dict)
    solve_timeout_s: float | None = None
    memory_factor: float = 1
    contended: bool = False
    offline_verifier: bool = False


@dataclass(frozen=True)
class Options:
    """`data` is the path as the user typed it. Without `seed`, the task's own is used.

    `bases` replaces the base images that it names, and `base` all others.
    """

    data: str | None = None
    seed: int | None = None
    base: str | None = None
    runs_dir: Path = Path("runs")
    rule: PassRule = field(default_factory=PassRule)
    fail_fast: bool = False
    plots: bool = True
    max_tries: int = 3
    cores: tuple[int, ...] = ()
    conditions: Conditions = field(default_factory=Conditions)
    bases: Mapping[str, str] = field(default_factory=dict)
