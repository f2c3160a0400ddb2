"""An engine's command-line client, and what differs between Docker's and Podman's."""

import contextlib
import os
import re
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import IO

from solvable.engine.ownership import is_orphan, name_prefix, stack_of
from solvable.engine.process import spawn
from solvable.errors import InfrastructureError, SilentEngineError, UsageError, full_disk

_MAX_COMPLAINT_BYTES = 1000
_REMOVAL_POLL_S = 0.05
_NO_DAEMON = re.compile(
    "(cannot|unable to|failed to) connect to (the )?(docker|podman)|error during connect",
    re.IGNORECASE,
)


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
    env: Mapping[str, str] | None = None,
) -> str:
    """The output of a short command that must succeed."""
    timeout_s = timeout_s or answer_timeout_s()
    with spawn(argv, stdin=stdin, stderr=subprocess.PIPE, env=env) as process:
        try:
            output, complaint = process.communicate(timeout=timeout_s)
        except subprocess.TimeoutExpired:
            raise silence(argv[0], timeout_s) from None
    if process.returncode != 0:
        # Docker puts a failure to start the command of `exec` on standard output.
        said = complaint.strip() or output[-_MAX_COMPLAINT_BYTES:].strip()
        message = f"{argv[0]}: {said.decode(errors='replace')}"
        raise_if_outage(message)
        raise RefusedError(message)
    return output.decode(errors="replace")


@dataclass(frozen=True)
class Engine:
    """`unenforced` are the limits, of `cpu`, `memory` and `pids`, that this host cannot set."""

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
    unenforced: tuple[str, ...] = ()
    has_gpus: bool = False

    def describe_unenforced(self) -> str:
        names = " and ".join(self.unenforced)
        return f"{self.name} cannot limit {names} here; delegate those cgroups, or run as root"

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
        """Returns once it is gone, whoever removed it."""
        # Podman keeps a container whose network another shares, unless both go.
        dependants = ("--depend",) if self.name == "podman" and stack_of(name) else ()
        try:
            self.call("rm", "--force", "--volumes", *self.remove_options, *dependants, name)
        except RefusedError as refusal:
            # Never made, or another run is sweeping it up. Its network is in use until that ends.
            wait_s = answer_timeout_s() if "in progress" in str(refusal) else 0
            deadline = time.monotonic() + wait_s
            while name in self.container_names():
                if time.monotonic() >= deadline:
                    raise
                time.sleep(_REMOVAL_POLL_S)

    def remove_stack(self, stack: str) -> None:
        """Its containers, networks and volumes, whose names all start with its own."""
        for name in self.container_names():
            if stack_of(name) == stack:
                self.remove_container(name)
        self._remove_parts(lambda name: stack_of(name) == stack)

    def remove_orphans(self, *, thoroughly: bool = False) -> None:
        """Networks and volumes are looked for only after a stack's container, or `thoroughly`."""
        names = list(filter(is_orphan, self.container_names()))
        for name in names:
            self.remove_container(name)
        if thoroughly or any(map(stack_of, names)):
            self._remove_parts(is_orphan)

    def _remove_parts(self, is_wanted: Callable[[str], bool]) -> None:
        for kind in ("network", "volume"):
            for name in filter(is_wanted, self.call(kind, "ls", "--format", "{{.Name}}").split()):
                with contextlib.suppress(RefusedError):  # Another run is sweeping it up.
                    self.call(kind, "rm", name)
