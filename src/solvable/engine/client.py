"""An engine's command-line client, and what differs between Docker's and Podman's."""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from solvable.engine.ownership import is_orphan, name_prefix
from solvable.engine.process import spawn
from solvable.errors import InfrastructureError, SilentEngineError, UsageError, full_disk

_NO_DAEMON = re.compile("cannot connect to|error during connect", re.IGNORECASE)


def answer_timeout_s() -> float:
    """How long the engine may be silent before it counts as down."""
    text = os.environ.get("SOLVABLE_ENGINE_TIMEOUT_S") or "300"
    if not re.fullmatch(r"[1-9]\d{0,5}", text):
        raise UsageError(f"SOLVABLE_ENGINE_TIMEOUT_S is {text!r}; give a whole number of seconds")
    return float(text)


def silence(engine_name: str, timeout_s: float) -> SilentEngineError:
    return SilentEngineError(
        f"{engine_name} gave no answer in {timeout_s:g} s; restart it, and try `solvable doctor`"
    )


def raise_if_outage(complaint: str) -> None:
    """For an engine's own words on why it failed."""
    if "no space left on device" in complaint.lower():
        raise full_disk(complaint)
    if _NO_DAEMON.search(complaint):
        raise SilentEngineError(f"the engine is down ({complaint}); start it again")


class RefusedError(InfrastructureError):
    """The client ran, and said no."""


def call(
    argv: Sequence[str],
    *,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    timeout_s: float | None = None,
) -> str:
    """The output of a short command that must succeed."""
    timeout_s = timeout_s or answer_timeout_s()
    with spawn(argv, stdin=stdin, stderr=subprocess.PIPE) as process:
        try:
            output, complaint = process.communicate(timeout=timeout_s)
        except subprocess.TimeoutExpired:
            raise silence(argv[0], timeout_s) from None
    if process.returncode != 0:
        message = f"{argv[0]}: {complaint.decode(errors='replace').strip()}"
        raise_if_outage(message)
        raise RefusedError(message)
    return output.decode(errors="replace")


@dataclass(frozen=True)
class Engine:
    name: str
    version: str
    cpus: int
    memory_mb: int
    global_options: tuple[str, ...] = ()
    run_options: tuple[str, ...] = ()
    build_options: tuple[str, ...] = ()
    remove_options: tuple[str, ...] = ()
    network: str = "bridge"
    pins_cores: bool = True

    def argv(self, *arguments: str) -> list[str]:
        return [self.name, *self.global_options, *arguments]

    def call(self, *arguments: str) -> str:
        return call(self.argv(*arguments))

    def image_id(self, image: str) -> str | None:
        """None if the image is not on this machine."""
        try:
            return self.call("image", "inspect", "--format", "{{.Id}}", "--", image).strip()
        except RefusedError:
            return None

    def container_names(self) -> list[str]:
        """Our containers from this host, running or not."""
        pattern = f"name={name_prefix()}"
        return self.call("ps", "--all", "--filter", pattern, "--format", "{{.Names}}").split()

    def remove_container(self, name: str) -> None:
        try:
            self.call("rm", "--force", "--volumes", *self.remove_options, name)
        except RefusedError as refusal:
            # Never made, or another run is sweeping it up.
            if "in progress" not in str(refusal) and name in self.container_names():
                raise

    def remove_orphans(self) -> None:
        for name in filter(is_orphan, self.container_names()):
            self.remove_container(name)
