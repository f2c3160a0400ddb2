"""The errors of this package. What an engine does wrong while it runs is a Failure instead."""


class BuildError(Exception):
    """The engine's sources do not make a valid image."""


class HarnessError(Exception):
    """A tool is missing, or the harness is broken. Never the engine's doing."""


class LinkError(HarnessError):
    """A serial port cannot be opened, stays silent, or was lost."""
