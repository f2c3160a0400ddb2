"""Local equivalents of Debian's and Python's slim images, for machines that reach no registry."""

import hashlib
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from solvable.engine.client import Engine
from solvable.engine.ownership import scratch_folder
from solvable.engine.process import run_logged
from solvable.errors import InfrastructureError
from solvable.support.dockerfile import qualified
from solvable.support.folders import repository_root

_PYTHON_SLIM = re.compile(
    r"[^/]+/(?:docker/)?library/python:3\.(?P<minor>\d+)(?:\.\d+)?-slim(?:-(?P<suite>[a-z]+))?"
)
_DEBIAN = re.compile(r"[^/]+/(?:docker/)?library/debian:(?P<release>[a-z]+|\d+)(?:[.-].*)?")
_SUITES = {
    **dict.fromkeys(("bullseye", "11", "oldoldstable"), "bullseye"),
    **dict.fromkeys(("bookworm", "12", "oldstable"), "bookworm"),
    **dict.fromkeys(("trixie", "13", "stable", "latest"), "trixie"),
    **dict.fromkeys(("forky", "14", "testing"), "forky"),
    **dict.fromkeys(("sid", "unstable"), "sid"),
}
_OUR_PYTHON = "3.12"
_FIRST_MINOR_ON_TRIXIE = 9
_TIMEOUT_S = 1800.0


def _script() -> Path:
    return repository_root() / "images/stand-in/build.sh"


@dataclass(frozen=True)
class StandIn:
    """A Debian release, with or without a CPython."""

    suite: str
    python: str | None

    @classmethod
    def of(cls, base: str) -> "StandIn | None":
        """None if we cannot stand in for `base`. A digest or a point release is not matched."""
        name = qualified(base.partition("@")[0])
        if match := _PYTHON_SLIM.fullmatch(name):
            usual = "trixie" if int(match["minor"]) >= _FIRST_MINOR_ON_TRIXIE else "bookworm"
            suite = _SUITES.get(match["suite"] or usual)
            return cls(suite, f"3.{match['minor']}") if suite else None
        if (match := _DEBIAN.fullmatch(name)) and match["release"] in _SUITES:
            return cls(_SUITES[match["release"]], None)
        return None

    @property
    def tag(self) -> str:
        version = hashlib.sha256(_script().read_bytes()).hexdigest()[:16]
        kind = {None: "-bare", _OUR_PYTHON: ""}.get(self.python, f"-python-{self.python}")
        return f"localhost/solvable/stand-in-{self.suite}{kind.replace('.', '-')}:{version}"

    def missing_tools(self) -> list[str]:
        """Each with how to get it."""
        tools = {"apt-get": "on a Debian host"}
        if self.python:
            tools["micromamba"] = "one program, from the mamba project"
        return [f"{tool} ({source})" for tool, source in tools.items() if not shutil.which(tool)]

    def build(self, engine: Engine, log: Path) -> None:
        settings = ["ENV PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin"]
        settings += ["ENV LANG=C.UTF-8", 'CMD ["python3"]'] if self.python else ['CMD ["bash"]']
        with scratch_folder() as scratch:
            rootfs = str(scratch / "rootfs.tar")
            prepare = ["sh", str(_script().with_name("prepare.sh")), str(scratch)]
            build = ["sh", str(_script()), self.suite, rootfs, self.python or ""]
            ended = run_logged([*prepare, *build], log, _TIMEOUT_S)
            if ended.code != 0:
                raise InfrastructureError(
                    f"the stand-in base failed to build; mend the cause, or name a base with "
                    f"--base OLD=NEW. The log is {log}:\n{ended.last_lines()}"
                )
            engine.call("import", *(f"--change={line}" for line in settings), rootfs, self.tag)
