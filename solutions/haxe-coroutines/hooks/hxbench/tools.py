"""The two compilers, and a way to run what must succeed."""

from pathlib import Path

from hxsuites.launcher import Launcher
from hxsuites.workspace import PRISTINE

UNPATCHED = Launcher(PRISTINE, command_limit_s=3600)
REFERENCE = Launcher(Path("/app/haxe"), command_limit_s=3600)


def run(launcher: Launcher, cwd: Path, *argv: str) -> str:
    finished = launcher.run(argv, cwd)
    if finished.status != 0:
        raise SystemExit(f"{' '.join(argv)} {finished.describe()}")
    return finished.stdout


def verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"
