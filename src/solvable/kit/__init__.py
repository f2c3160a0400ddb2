"""What a verifier imports inside its container. Standard library only."""

from .check import Check, Gate, Timing
from .metered import Usage, run_metered
from .run import run_verifier
from .sandbox import ArtifactError, Sandbox, SandboxLimits, open_plain
from .speed import Slowdown, measure_slowdown
from .verifier import Verifier

__all__ = [
    "ArtifactError",
    "Check",
    "Gate",
    "Sandbox",
    "SandboxLimits",
    "Slowdown",
    "Timing",
    "Usage",
    "Verifier",
    "measure_slowdown",
    "open_plain",
    "run_metered",
    "run_verifier",
]
