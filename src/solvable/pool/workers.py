"""What the pool needs of the place where jobs run."""

from dataclasses import dataclass
from typing import Protocol

from solvable.errors import InfrastructureError
from solvable.pool.jobs import Job


class LostWorkerError(InfrastructureError):
    """A worker died. Its job is not at fault, and runs again."""


@dataclass(frozen=True)
class Ending:
    """`value` is what the job returned, or the error that it raised."""

    job: Job
    value: object


class Workers(Protocol):
    @property
    def builds_ahead(self) -> bool:
        """Whether one Build job serves all later jobs."""

    def start(self, job: Job) -> bool:
        """False if there is no room for it now."""

    def wait(self, timeout_s: float) -> list[Ending]:
        """The jobs that have ended; none if the time ran out first."""

    def cancel(self, job: Job) -> None:
        """Stop a running job, which then has no ending."""

    def close(self) -> None:
        """Stop every job, and leave no container."""
