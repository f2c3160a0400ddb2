"""The one command that builds a solver."""

from pathlib import Path


def build_command(harness: Path, sources: Path, folder: Path, jobs: int) -> list[str]:
    """It leaves `folder`/solver."""
    makefile = harness / "build.mk"
    return ["make", "-s", f"-j{jobs}", f"-C{folder}", f"-f{makefile}", f"SOURCES={sources}"]
