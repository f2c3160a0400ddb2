"""The reference compiler, and a way to run what must succeed."""

from pathlib import Path

from hxsuites.compiler import PATCHED, with_compiler
from solvable.kit.upstream import Runner

REFERENCE = with_compiler(PATCHED, Runner(command_limit_s=3600))


def run(runner: Runner, cwd: Path, *argv: str) -> str:
    finished = runner.run(argv, cwd)
    if finished.status != 0:
        raise SystemExit(f"{' '.join(argv)} {finished.describe()}")
    return finished.stdout
