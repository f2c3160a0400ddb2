"""Wait until a container passes the health check of its image or its Compose service.

The probe is run from here: Docker would first try it after a whole interval, and Podman without
systemd never would.
"""

import time
from pathlib import Path

from solvable.engine.container import Command, Container
from solvable.errors import InfrastructureError

_DEFAULT_S, _DEFAULT_RETRIES = 30.0, 3  # Docker's, for the interval and the timeout alike.
_PAUSE_S = 0.25


def await_health(container: Container, label: str, log: Path) -> None:
    """It gets the time that the engine would give it before calling it unhealthy."""
    check = container.inspect()["Config"].get("Healthcheck") or {}
    kind, *words = check.get("Test") or ["NONE"]
    if kind == "NONE":
        return
    argv = ["sh", "-c", *words] if kind == "CMD-SHELL" else words
    interval_s, timeout_s = (check.get(k, 0) / 1e9 or _DEFAULT_S for k in ("Interval", "Timeout"))
    retries = check.get("Retries") or _DEFAULT_RETRIES
    deadline = time.monotonic() + check.get("StartPeriod", 0) / 1e9 + retries * interval_s
    while True:
        started = time.monotonic()
        ended = container.probe(Command(argv), log, timeout_s)
        if ended.code == 0:
            return
        if started > deadline:
            raise InfrastructureError(
                f"{label} never passed its health check `{' '.join(words)}`; the log is {log}\n"
                f"{ended.last_lines(3)}".strip()
            )
        require_running(container, label)
        time.sleep(min(_PAUSE_S, interval_s))


def require_running(container: Container, label: str) -> None:
    """One that the engine will start again counts."""
    facts = container.inspect()
    restarts = (facts["HostConfig"].get("RestartPolicy") or {}).get("Name") not in (None, "", "no")
    if not facts["State"]["Running"] and not restarts:
        raise ended_early(container, label)


def ended_early(container: Container, label: str) -> InfrastructureError:
    code = container.inspect()["State"]["ExitCode"]
    return InfrastructureError(f"{label} exited with {code}\n{container.last_output()}".strip())
