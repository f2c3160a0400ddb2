"""Find an engine that answers."""

import contextlib
import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from solvable.engine.client import Engine, answer_timeout_s, call
from solvable.errors import InfrastructureError

_INFO_TIMEOUT_S = 30.0
_GPU_KIND = "nvidia.com/gpu"
_CDI_FOLDERS = ("/etc/cdi", "/var/run/cdi")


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
    # A rootless daemon without cgroups claims each limit, and sets none.
    has_cgroups = info.get("CgroupDriver") != "none"
    claims = {"cpu": "CpuCfsQuota", "memory": "MemoryLimit", "pids": "PidsLimit"}
    return Engine(
        "docker",
        info["ServerVersion"],
        info["NCPU"],
        info["MemTotal"] >> 20,
        pins_cores=has_cgroups and info.get("CPUSet", False),
        unenforced=tuple(
            limit for limit, key in claims.items() if not (has_cgroups and info.get(key, True))
        ),
        has_gpus="nvidia" in (info.get("Runtimes") or ())
        or _GPU_KIND in str(info.get("DiscoveredDevices"))
        or bool(shutil.which("nvidia-container-runtime-hook")),
    )


def _has_gpu_specification() -> bool:
    """Podman finds GPUs through the files of the Container Device Interface."""
    with contextlib.suppress(OSError):
        files = [file for folder in _CDI_FOLDERS for file in Path(folder).glob("*")]
        return any(_GPU_KIND.encode() in file.read_bytes() for file in files)
    return False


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
    controllers = host.get("cgroupControllers") or ()
    # Systemd gives a user only some controllers, and Podman refuses a limit that needs another.
    limits = ("cpu", "memory", "pids") if host["security"]["rootless"] else ()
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
        pins_cores="cpuset" in controllers,
        unenforced=tuple(limit for limit in limits if limit not in controllers),
        has_gpus=_has_gpu_specification(),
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
