"""A copy of the suites that a compiler under test can add files to, but not change."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from hxsuites.launcher import Finished, Launcher

PRISTINE = Path("/opt/haxe")
_REPOSITORY = Path("/opt/haxelib/repository")
_FOLDERS = ("unit", "optimization", "nullsafety", "sourcemaps", "misc")


@dataclass(frozen=True)
class Workspace:
    root: Path
    launcher: Launcher
    jobs: int

    @classmethod
    def create(cls, root: Path, launcher: Launcher, jobs: int) -> "Workspace":
        """Fills the empty folder `root`, leaving out the expected outputs."""
        answers = shutil.ignore_patterns("*.hxml.stdout", "*.hxml.stderr")
        for name in _FOLDERS:
            shutil.copytree(PRISTINE / "tests" / name, root / name, ignore=answers)
        shutil.copytree(_REPOSITORY, root / "haxelib")
        root.chmod(0o755)
        for path in list(root.rglob("*")):
            if path.is_dir():
                path.chmod(0o1777)
        return cls(root, launcher, jobs)

    def run(self, folder: str | Path, *argv: str) -> Finished:
        repository = f"HAXELIB_PATH={self.root / 'haxelib'}"
        return self.launcher.run(argv, self.root / folder, [repository])
