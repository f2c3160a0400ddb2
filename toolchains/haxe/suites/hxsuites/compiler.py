"""Runs commands with one build of the compiler on the path."""

from dataclasses import replace
from pathlib import Path

from solvable.kit.upstream import Runner

PATCHED = Path("/app/haxe")
PRISTINE = Path("/opt/haxe")
_MEMORY_MB, _FILE_MB = 3072, 256


def with_compiler(folder: Path, runner: Runner | None = None) -> Runner:
    """`folder` holds `haxe` and `std`."""
    env = {"PATH": f"{folder}:/usr/local/bin:/usr/bin:/bin", "HAXE_STD_PATH": str(folder / "std")}
    return replace(runner or Runner(), env=env, memory_mb=_MEMORY_MB, file_mb=_FILE_MB)
