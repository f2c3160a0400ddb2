"""A local equivalent of python:3.12-slim, for machines that reach no container registry."""

import hashlib
import re
import shutil
from pathlib import Path

from solvable.engine.client import Engine
from solvable.engine.ownership import scratch_folder
from solvable.engine.process import run_logged
from solvable.errors import InfrastructureError
from solvable.support.folders import repository_root

_PYTHON_SLIM = re.compile(
    r"(?:(?:[\w.-]+/)?library/)?python:3\.12(?:\.\d+)?-slim(?:-(?P<suite>bookworm|trixie))?"
)
_TOOLS = {
    "apt-get": "on a Debian host",
    "micromamba": "one program, from the mamba project",
}
_SETTINGS = (
    "ENV PATH=/usr/local/bin:/usr/local/sbin:/usr/sbin:/usr/bin:/sbin:/bin",
    "ENV LANG=C.UTF-8",
    'CMD ["python3"]',
)
_TIMEOUT_S = 1800.0


def _script() -> Path:
    return repository_root() / "images/stand-in/build.sh"


def suite_of(base: str) -> str | None:
    """The Debian release under `base`, if we can stand in for it."""
    match = _PYTHON_SLIM.fullmatch(base)
    return (match["suite"] or "trixie") if match else None


def tag_for(suite: str) -> str:
    version = hashlib.sha256(_script().read_bytes()).hexdigest()[:16]
    return f"localhost/solvable/stand-in-{suite}:{version}"


def missing_tools() -> list[str]:
    """Each with how to get it."""
    return [f"{tool} ({source})" for tool, source in _TOOLS.items() if not shutil.which(tool)]


def build(engine: Engine, suite: str, log: Path) -> None:
    with scratch_folder() as scratch:
        rootfs = scratch / "rootfs.tar"
        prepare = ["sh", str(_script().with_name("prepare.sh")), str(scratch)]
        ended = run_logged([*prepare, "sh", str(_script()), suite, str(rootfs)], log, _TIMEOUT_S)
        if ended.code != 0:
            raise InfrastructureError(
                f"the stand-in base failed to build; mend the cause, or name a base with "
                f"--base IMAGE. The log is {log}:\n{ended.last_lines()}"
            )
        changes = (f"--change={setting}" for setting in _SETTINGS)
        engine.call("import", *changes, str(rootfs), tag_for(suite))
