"""What a verifier imports inside its container. Standard library only."""

from .check import Check, Gate
from .run import run_verifier
from .sandbox import ArtifactError, Sandbox
from .verifier import Verifier

__all__ = ["ArtifactError", "Check", "Gate", "Sandbox", "Verifier", "run_verifier"]
