"""How library code tells a front end what it is doing."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RunStatus:
    """Where a model's run stands. `activity` may be the model's own text."""

    step: int
    left_s: float
    tokens: int | None
    activity: str


class Progress:
    """Ignores everything. Front ends override what they show."""

    def step(self, text: str) -> None:
        """A long step begins."""

    def detail(self, text: str) -> None:
        """How far the current step has got."""

    def count(self, text: str) -> None:
        """How far a pool of trials has got."""

    def status(self, run: str, status: RunStatus | None) -> None:
        """How one of several runs is going; None once it is over."""

    def notice(self, text: str) -> None:
        """Something that the user should know, and that stays on screen."""
