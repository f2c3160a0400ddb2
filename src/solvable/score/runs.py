"""One agent's run on one task, whatever it was read from, and the rules for counting it."""

from dataclasses import dataclass, field, fields, replace
from operator import attrgetter
from typing import Literal, NamedTuple

_NUMBERS = (int, float)
# What an agent brings on itself. Such a run is graded.
AGENT_ERRORS = frozenset(
    {
        "AgentTimeoutError",
        "NonZeroAgentExitCodeError",
        "AgentSafetyRefusalError",
        "ContentPolicyViolationError",
        "ContextLengthExceededError",
        "ContextWindowExceededError",
        "OutputLengthExceededError",
        "OutputTokenExceededError",
    }
)
# The submission kept the verifier from ending. Such a run has failed.
HUNG_VERIFIER = "VerifierTimeoutError"
Settings = tuple[tuple[str, str], ...]  # By name.


class Setup(NamedTuple):
    """How a run was configured, beyond the name of its model and agent.

    Runs share a row only if they share `settings`, and what their trajectories `told`. That is
    None without a trajectory, and its model is empty if it is the one that was configured.
    Where `lesser` settings differ, that is only noted.
    """

    settings: Settings = ()
    told: Settings | None = ()
    lesser: Settings = ()


@dataclass(frozen=True, slots=True)
class AgentRun:
    """`is_agent` is false for a reference or another script, whose time says nothing of a limit.

    `task_version` is a kind of version, such as `checksum`, then a space and its value.
    """

    model: str
    task: str
    source: str
    state: Literal["graded", "lost", "unfinished"]
    passed: bool = False
    timed_out: bool = False
    error: str = ""
    domain: str = ""
    is_agent: bool = True
    score: float | None = None
    tokens: float | None = None
    steps: float | None = None
    cost_usd: float | None = None
    repeated_calls: float | None = None
    seconds: float | None = None
    limit_s: float | None = None
    setup: Setup = field(default_factory=Setup)
    task_version: str = ""

    def __reduce__(self) -> tuple[type["AgentRun"], tuple[object, ...]]:
        """Several times quicker to pickle than by a dataclass's own way."""
        return AgentRun, _RUN_FIELDS(self)


_RUN_FIELDS = attrgetter(*(each.name for each in fields(AgentRun)))


@dataclass(frozen=True, slots=True)
class Skipped:
    path: str
    reason: str


@dataclass
class Reading:
    """`short_jobs` holds how many trials each has finished, and how many it planned."""

    runs: list[AgentRun] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    short_jobs: dict[str, tuple[int, int]] = field(default_factory=dict)
    last_run_s: float = 0


@dataclass(frozen=True)
class Counting:
    lost: Literal["rerun", "fail"] = "rerun"
    timeouts: Literal["graded", "zero"] = "graded"

    def counted(self, run: AgentRun) -> AgentRun | None:
        """The run as it is scored, or None if it is not."""
        if run.state == "unfinished" or (run.state == "lost" and self.lost == "rerun"):
            return None
        if run.state == "lost" or (run.timed_out and self.timeouts == "zero"):
            return replace(run, passed=False, score=None if run.score is None else 0.0)
        return run

    def __str__(self) -> str:
        lost = "are listed for a rerun and not scored" if self.lost == "rerun" else "are failures"
        timeouts = "is graded on what it left" if self.timeouts == "graded" else "scores zero"
        return f"Runs lost to infrastructure {lost}. An agent that timed out {timeouts}."


def amount(value: object) -> float | None:
    """`value` if it is a number from 0 to 10^15, which keeps every sum finite."""
    if isinstance(value, _NUMBERS) and not isinstance(value, bool) and 0 <= value <= 1e15:
        return float(value)
    return None
