"""An engine's command-line client, and what differs between Docker's and Podman's."""

import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO

from solvable.engine.ownership import is_orphan, name_prefix
from solvable.engine.process import spawn
from solvable.errors import InfrastructureError

ANSWER_TIMEOUT_S = 300.0


class RefusedError(InfrastructureError):
    """The client ran, and said no."""


def call(
    argv: Sequence[str],
    *,
    stdin: IO[bytes] | int = subprocess.DEVNULL,
    timeout_s: float = ANSWER_TIMEOUT_S,
) -> str:
    """The output of a short command that must succeed."""
    with spawn(argv, stdin=stdin, stderr=subprocess.PIPE) as process:
        try:
            output, complaint = process.communicate(timeout=timeout_s)
        except subprocess.TimeoutExpired:
            raise InfrastructureError(
                f"{argv[0]} gave no answer in {timeout_s:g} s; try `solvable doctor`"
            ) from None
    if process.returncode != 0:
        raise RefusedError(f"{argv[0]}: {complaint.decode(errors='replace').strip()}")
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
