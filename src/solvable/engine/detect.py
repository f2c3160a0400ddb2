"""Find an engine that answers."""

import json
import shutil
from collections.abc import Callable
from typing import Any

from solvable.engine.client import Engine, answer_timeout_s, call
from solvable.errors import InfrastructureError

_INFO_TIMEOUT_S = 30.0


def _info(name: str) -> Any:
    if not shutil.which(name):
        raise InfrastructureError(f"{name}: not installed")
    timeout_s = min(_INFO_TIMEOUT_S, answer_timeout_s())
    return json.loads(call([name, "info", "--format", "{{json .}}"], timeout_s=timeout_s))


def _docker() -> Engine:
    info = _info("docker")
    if not info.get("ServerVersion"):
        reason = "; ".join(info.get("ServerErrors") or ["is Podman under another name"])
        raise InfrastructureError(f"docker: {reason}")
    size = (info["NCPU"], info["MemTotal"] >> 20)
    return Engine("docker", info["ServerVersion"], *size, pins_cores=info.get("CPUSet", False))


def _podman() -> Engine:
    info = _info("podman")
    host = info["host"]
    global_options: tuple[str, ...] = ()
    if host["cgroupVersion"] == "v1":
        if host["security"]["rootless"]:
            raise InfrastructureError(
                "podman: cannot enforce limits without root on cgroup v1; run as root"
            )
        # crun refuses the hybrid cgroup layout.
        global_options = ("--cgroup-manager=cgroupfs",)
        if shutil.which("runc"):
            global_options += ("--runtime=runc",)
    # Podman's own defaults can exceed what a nested host may grant.
    ulimits = ("--ulimit=nofile=4096:4096", "--ulimit=nproc=16384:16384")
    return Engine(
        "podman",
        info["version"]["Version"],
        host["cpus"],
        host["memTotal"] >> 20,
        global_options=global_options,
        run_options=ulimits,
        build_options=("--layers", "--format=docker", *ulimits),
        remove_options=("--time=0",),
        network="podman",
        pins_cores="cpuset" in (host.get("cgroupControllers") or ()),
    )


_PROBES: dict[str, Callable[[], Engine]] = {"docker": _docker, "podman": _podman}
ENGINE_NAMES = tuple(_PROBES)


def probe_engine(name: str) -> Engine:
    try:
        return _PROBES[name]()
    except (ValueError, KeyError) as error:
        raise InfrastructureError(f"{name}: `{name} info` is unreadable ({error!r})") from error


def find_engine(name: str | None = None) -> Engine:
    """The named engine; or Docker if it answers, else Podman."""
    reasons = []
    for candidate in (name,) if name else ENGINE_NAMES:
        try:
            return probe_engine(candidate)
        except InfrastructureError as error:
            reasons.append(str(error))
    raise InfrastructureError(
        "\n  ".join(["no container engine answers:", *reasons])
        + "\nStart Docker, or install Podman (Debian, Ubuntu: sudo apt-get install podman runc)."
    )
