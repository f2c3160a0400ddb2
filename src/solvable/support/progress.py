"""How library code tells a front end what it is doing."""


class Progress:
    """Ignores everything. Front ends override what they show."""

    def step(self, text: str) -> None:
        """A long step begins."""

    def detail(self, text: str) -> None:
        """How far the current step has got."""

    def count(self, text: str) -> None:
        """How far a pool of trials has got."""

    def notice(self, text: str) -> None:
        """Something that the user should know, and that stays on screen."""
