"""Start a set of containers through the Compose tool, on either engine, and remove it whole."""

import contextlib
import functools
import graphlib
import ipaddress
import os
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from solvable.engine.client import Engine, RefusedError, call
from solvable.engine.container import Container
from solvable.engine.health import await_health, ended_early, require_running
from solvable.engine.ownership import scratch_folder
from solvable.engine.process import spawn, uninterrupted
from solvable.errors import InfrastructureError, SilentEngineError
from solvable.support.files import write_json, write_text

Model = dict[str, Any]  # A Compose file, as read.

MAIN = "main"
_SOCKET_PATIENCE_S = 60.0
_SECRET = re.compile("KEY|TOKEN|SECRET")
_LOG_LINES = 2000
_FIRST_FIXED_ADDRESS = 100
_PODMAN_POOL = ipaddress.IPv4Network("10.90.0.0/15")  # One of its own defaults.
# The second sweep takes what a Compose that outlived the driver was still making.
_SWEEP = """import sys, time; sys.path.insert(0, sys.argv[1])
from solvable.engine.detect import find_engine
for pause_s in (0, 5): time.sleep(pause_s); find_engine(sys.argv[2]).remove_stack(sys.argv[3])"""


@functools.cache
def find_compose() -> tuple[str, ...]:
    """Docker's plugin, or the program alone, which needs no Docker to drive Podman."""
    with contextlib.suppress(InfrastructureError):
        if "Docker Compose" in call(["docker", "compose", "version"]):
            return ("docker", "compose")
    if shutil.which("docker-compose"):
        return ("docker-compose",)
    raise InfrastructureError(
        "a task with sidecars needs Compose 1.29 or later; install the package docker-compose"
    )


def resolve(files: Sequence[Path], folder: Path, env: Mapping[str, str]) -> Model:
    """The files merged, with variables and paths filled in. Raises RefusedError for bad ones."""
    import yaml

    options = ["--project-name=task", f"--project-directory={folder}"]
    argv = [*find_compose(), *options, *(f"--file={file}" for file in files), "config"]
    # An env_file or an included file could take one unseen, such as a model's key.
    withheld = dict.fromkeys(filter(_SECRET.search, os.environ), "")
    model: Model = yaml.safe_load(call(argv, env={**withheld, **env}))
    return model


@dataclass(frozen=True)
class Stack(Container):
    """The main container, with its sidecars. `switched` services come and go from the outside.

    `servers` are the sidecars that were running once all had started.
    """

    services: Mapping[str, Container]
    switched: Sequence[str]
    servers: list[str] = field(default_factory=list)

    def service(self, name: str | None) -> Container:
        return self.services.get(name or MAIN, self)

    def stopped_services(self) -> dict[str, int]:
        states = {name: self.services[name].inspect()["State"] for name in self.servers}
        return {name: state["ExitCode"] for name, state in states.items() if not state["Running"]}

    def set_network(self, connected: bool) -> None:
        for name in self.switched:
            self.services[name].set_network(connected)


@contextlib.contextmanager
def start_stack(
    engine: Engine, name: str, model: Model, switched: Sequence[str], logs: Path, timeout_s: float
) -> Iterator[Stack]:
    """Every service, healthy, and removed however the block ends. `logs` takes their output.

    In `model`, each container, network and volume has a name that starts with `name`.
    """
    services = {key: Container(engine, s["container_name"]) for key, s in model["services"].items()}
    stack = Stack(engine, services[MAIN].name, services, switched)
    logs.mkdir(parents=True, exist_ok=True)
    with _swept_after_a_kill(engine, name):
        removable = True
        try:
            _start_in_order(stack, name, model, logs, timeout_s)
            yield stack
        except SilentEngineError:
            removable = False
            raise
        finally:
            if removable:
                with uninterrupted():
                    try:
                        for key, container in services.items():
                            write_text(logs / f"{key}.log", container.last_output(_LOG_LINES))
                    finally:
                        engine.remove_stack(name)


@contextlib.contextmanager
def _swept_after_a_kill(engine: Engine, name: str) -> Iterator[None]:
    """Sidecars are servers that work, so they do not wait for the next run to remove them."""
    sweep = [sys.executable, "-P", "-c", _SWEEP, str(Path(__file__).parents[2]), engine.name, name]
    with subprocess.Popen(
        ["sh", "-c", 'read -r _ || exec "$@"', "sh", *sweep],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watcher:
        try:
            yield
        finally:
            watcher.communicate(b"\n")


def _start_in_order(stack: Stack, name: str, model: Model, logs: Path, timeout_s: float) -> None:
    """The order and the waiting are ours, since Compose waits on the engine's health checks."""
    needs = {key: service.pop("depends_on", {}) for key, service in model["services"].items()}
    if stack.engine.name == "podman":
        _make_podman_networks(stack.engine, model)
    jobs = {
        key
        for conditions in needs.values()
        for key, need in conditions.items()
        if need["condition"] == "service_completed_successfully"
    }
    healthy: set[str] = set()

    def wait_for(key: str) -> None:
        container, label = stack.services[key], f"the service {key}"
        if key in jobs:
            if call(stack.engine.argv("wait", container.name), timeout_s=timeout_s).strip() != "0":
                raise ended_early(container, label)
        elif key not in healthy:
            await_health(container, label, logs / "health.txt")
            if key == MAIN or container.inspect()["State"]["ExitCode"]:  # A helper may end well.
                require_running(container, label)
        healthy.add(key)

    with scratch_folder() as scratch:
        write_json(scratch / "compose.json", model)
        compose = [*find_compose(), f"--project-name={name}", f"--file={scratch / 'compose.json'}"]

        def up(*arguments: str) -> None:
            with _compose_environment(stack.engine, scratch) as env:
                call([*compose, "up", "--no-recreate", *arguments], env=env, timeout_s=timeout_s)

        if stack.switched:
            up("--no-start")
            stack.set_network(True)
        order = graphlib.TopologicalSorter(needs)
        order.prepare()
        while ready := order.get_ready():
            for key, need in (item for service in ready for item in needs[service].items()):
                if need["condition"] != "service_started":
                    wait_for(key)
            up("--detach", "--no-deps", *ready)
            order.done(*ready)
    for key, container in stack.services.items():
        wait_for(key)
        if key != MAIN and container.inspect()["State"]["Running"]:
            stack.servers.append(key)


@contextlib.contextmanager
def _compose_environment(engine: Engine, scratch: Path) -> Iterator[dict[str, str]]:
    """Compose speaks Docker's API, which Podman serves on a private socket for as long as that."""
    env = {"COMPOSE_HTTP_TIMEOUT": "300", "COMPOSE_PROFILES": ""}
    if engine.name != "podman":
        yield env
        return
    socket = scratch / "api"
    socket.unlink(missing_ok=True)
    address, deadline = f"unix://{socket}", time.monotonic() + _SOCKET_PATIENCE_S
    serve = engine.argv("system", "service", f"--time={_SOCKET_PATIENCE_S:g}", address)
    with (scratch / "api.log").open("wb") as log, spawn(serve, stderr=log) as service:
        while not socket.exists():
            if service.poll() is not None or time.monotonic() > deadline:
                complaint = (scratch / "api.log").read_text(errors="replace")
                raise RefusedError(f"`podman system service` did not start: {complaint}")
            time.sleep(0.02)
        yield {**env, "DOCKER_HOST": address, "DOCKER_CONTEXT": "", "DOCKER_TLS_VERIFY": ""}


def _make_podman_networks(engine: Engine, model: Model) -> None:
    """Services get fixed addresses and each other's names, since Podman may have no name server."""
    for key, network in model["networks"].items():
        subnet = _make_podman_network(engine, network)
        model["networks"][key] = {"name": network["name"], "external": True}
        members = {n: s for n, s in model["services"].items() if key in s.get("networks", {})}
        first = min(_FIRST_FIXED_ADDRESS, subnet.num_addresses // 2)
        hosts = []
        for index, (name, service) in enumerate(members.items()):
            link = service["networks"][key]
            address = link.setdefault("ipv4_address", str(subnet[first + index]))
            hosts += [f"{alias}:{address}" for alias in dict.fromkeys([name, *link["aliases"]])]
        for service in members.values():
            own = service.get("extra_hosts", [])
            if isinstance(own, dict):  # As Compose 1.29 gives them.
                own = [f"{name}:{address}" for name, address in own.items()]
            service["extra_hosts"] = [*own, *hosts]


def _make_podman_network(engine: Engine, network: Model) -> ipaddress.IPv4Network:
    """With a gateway that leads nowhere: Compose 5 cannot read a network that has none.

    Podman takes a gateway only beside a subnet, and refuses a subnet that is in use.
    """
    declared = [entry["subnet"] for entry in network.get("ipam", {}).get("config", [])]
    declared = [subnet for subnet in declared if ":" not in subnet]
    *others, last = declared[:1] or random.sample(list(_PODMAN_POOL.subnets(new_prefix=24)), 10)

    def make(addresses: object) -> ipaddress.IPv4Network:
        subnet = ipaddress.IPv4Network(addresses, strict=False)
        options = ["--internal", "--disable-dns", f"--subnet={subnet}", f"--gateway={subnet[1]}"]
        engine.call("network", "create", *options, network["name"])
        return subnet

    for addresses in others:
        with contextlib.suppress(RefusedError):
            return make(addresses)
    return make(last)
