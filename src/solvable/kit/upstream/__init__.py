"""For the verifier of a task that patches an upstream project. docs/upstream.md is its manual."""

from .project import Project
from .rebuilding import build, lay_over, rebuild
from .runner import Finished, Runner, TimeAccount
from .suites import Canaries, Suite, SuiteResult, read_tap

__all__ = [
    "Canaries",
    "Finished",
    "Project",
    "Runner",
    "Suite",
    "SuiteResult",
    "TimeAccount",
    "build",
    "lay_over",
    "read_tap",
    "rebuild",
]
