"""Turn a task's Compose file into a stack that is one trial's alone, and keeps to its limits."""

import copy
import graphlib
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from solvable.engine.client import Engine, RefusedError
from solvable.engine.compose import MAIN, Model, resolve
from solvable.engine.container import IDLE, ContainerSpec, gpu_devices
from solvable.engine.images import ImageBuilder, Recipe, read_dockerfile
from solvable.engine.ownership import scratch_folder
from solvable.errors import InvalidTaskError, Problem, refusal
from solvable.support.files import write_json
from solvable.task.compose import (
    COMPOSE_FILE,
    LOG_VARIABLES,
    mount_source,
    refused_settings,
    variables_in,
)
from solvable.task.steps import Environment

_MAIN_IMAGE = "solvable-main"
# Published ports would collide between trials, and open the services to the outside.
_DROPPED_KEYS = ("build", "ports", "pull_policy", "platform", "scale")


@dataclass(frozen=True)
class Services:
    """An environment's Compose file, resolved, with an image of this machine for each service."""

    model: Model
    task_folder: Path

    @property
    def main_image(self) -> str:
        return str(self.model["services"][MAIN]["image"])

    def for_trial(
        self, engine: Engine, name: str, spec: ContainerSpec, scratch: Path
    ) -> tuple[Model, list[str]]:
        """The model under names that start with `name`, and the services that switch networks.

        `spec` is the main container's. The stack's own networks never lead outside, so that the
        way there can come and go while the services still reach each other.
        """
        model = copy.deepcopy(self.model)
        for key, service in model["services"].items():
            _join_networks(service, key, model["services"])
            _limit(service, (spec if key == MAIN else ContainerSpec("", cores=spec.cores)), engine)
            if not spec.network and "networks" in service:
                service.setdefault("dns", ["127.0.0.1"])  # Or Docker asks outside for it.
            service["container_name"] = f"{name}-{key}"
            service["volumes"] = [
                self._with_own_copy(volume, scratch) for volume in service.get("volumes", [])
            ]
        main = model["services"][MAIN]
        own_env = {key: value.replace("$", "$$") for key, value in spec.env.items()}
        main["environment"] = {**main.get("environment", {}), **own_env}
        declared = {key: net or {} for key, net in (model.get("networks") or {}).items()}
        joined = {key: service.get("networks", {}) for key, service in model["services"].items()}
        model["networks"] = {
            key: _network(f"{name}_{key}", declared.get(key, {}))
            for networks in joined.values()
            for key in networks
        }
        model["volumes"] = {key: {"name": f"{name}_{key}"} for key in model.get("volumes") or {}}
        outward = [
            key
            for key, networks in joined.items()
            if any(not declared.get(network, {}).get("internal") for network in networks)
        ]
        return model, outward if spec.network else []

    def _with_own_copy(self, volume: object, scratch: Path) -> object:
        """So that no trial changes the task's files."""
        source = Path(mount_source(volume))
        if not source.is_absolute() or not source.is_relative_to(self.task_folder):
            return volume
        own = scratch / "mounts" / source.relative_to(self.task_folder)
        own.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, own, symlinks=True, dirs_exist_ok=True)
        elif source.exists():
            shutil.copy2(source, own)
        else:
            own.mkdir(exist_ok=True)
        if isinstance(volume, dict):
            return {**volume, "source": str(own)}
        return f"{own}{str(volume).removeprefix(mount_source(volume))}"


def load_services(
    environment: Environment,
    bundle: Path,
    env: Mapping[str, str],
    images: ImageBuilder,
    build: Callable[[str, Path, Recipe | None], str],
    *,
    is_offline: bool,
) -> Services:
    """`build` takes a service's name, its context and its recipe."""
    file = environment.folder / COMPOSE_FILE
    model = _resolved(environment, env, images.engine)
    model["services"] = _active(model["services"])
    services = model["services"]
    if problems := list(refused_settings(services, file, bundle, is_offline=is_offline)):
        raise refusal(problems)
    for service in services.values():
        service["depends_on"] = _needs(service, services)
    try:
        graphlib.TopologicalSorter({k: s["depends_on"] for k, s in services.items()}).prepare()
    except graphlib.CycleError as error:
        message = f"{' and '.join(error.args[1][1:])} wait for each other"
        raise InvalidTaskError([Problem(file, "services", message)]) from error

    def built(key: str) -> str:
        context = Path(services[key]["build"]["context"])
        return build(key, context, _recipe(services[key]["build"], file, key))

    builders = {s.get("image"): key for key, s in services.items() if "build" in s}
    found = {}
    for key, service in services.items():
        image = service.get("image")
        if key == MAIN and "build" in service and image == environment.prebuilt:
            found[key] = images.prebuilt_or(image, lambda: built(MAIN))
        elif "build" in service or image in builders:
            found[key] = built(key if "build" in service else builders[image])
        elif image == _MAIN_IMAGE:
            message = "has no image; give it one, or add a Dockerfile"
            raise InvalidTaskError([Problem(file, f"services.{key}", message)])
        else:
            found[key] = images.obtain(image, is_base=key == MAIN)
    for key, service in services.items():
        services[key] = {k: v for k, v in service.items() if k not in _DROPPED_KEYS}
        services[key]["image"] = found[key]
    model.pop("name", None)
    return Services(model, bundle.resolve())


def _resolved(environment: Environment, env: Mapping[str, str], engine: Engine) -> Model:
    """Over the main service, and with the variables, that Harbor gives it."""
    folder, config = environment.folder.resolve(), environment.config
    main: Model = {
        "image": environment.prebuilt or _MAIN_IMAGE,
        "command": ["sh", "-c", IDLE],
        "volumes": [],
    }
    if (folder / "Dockerfile").is_file():
        main["build"] = {"context": "."}
    base: Model = {"services": {MAIN: main}, "volumes": {}}
    given = {
        "CONTEXT_DIR": str(folder),
        "MAIN_IMAGE_NAME": _MAIN_IMAGE,
        "PREBUILT_IMAGE_NAME": main["image"],
        "CPUS": f"{config.cpus or engine.cpus:g}",
        "MEMORY": f"{config.memory_limit_mb or engine.memory_mb}M",
    }
    asked = variables_in(folder / COMPOSE_FILE)
    for kind, path in LOG_VARIABLES.items():
        volume = kind.lower()  # In the place of Harbor's folder on the host.
        given |= {f"ENV_{kind}_PATH": path, f"HOST_{kind}_PATH": volume}
        if f"HOST_{kind}_PATH" in asked:
            base["volumes"][volume] = {}
            main["volumes"].append(f"{volume}:{path}")
    with scratch_folder() as scratch:
        write_json(scratch / "base.json", base)
        try:
            return resolve([scratch / "base.json", folder / COMPOSE_FILE], folder, {**env, **given})
        except RefusedError as error:
            problem = Problem(environment.folder / COMPOSE_FILE, "", str(error))
            raise InvalidTaskError([problem]) from error


def _active(services: Mapping[str, Model]) -> dict[str, Model]:
    """Without those of a profile that nothing waits for. Compose 1.29's `config` lists them too."""
    wanted = [key for key, service in services.items() if not service.pop("profiles", None)]
    wanted += [] if MAIN in wanted else [MAIN]
    for key in wanted:
        wanted += [need for need in _needs(services[key], services) if need not in wanted]
    return {key: service for key, service in services.items() if key in wanted}


def _recipe(build: Model, file: Path, key: str) -> Recipe | None:
    """None for a plain Dockerfile, which so gives the same image as without Compose."""
    path = Path(build["context"], build.get("dockerfile") or "Dockerfile")
    inline = (build.get("dockerfile_inline") or "").replace("$$", "$")
    if not inline and not path.is_file():
        raise InvalidTaskError([Problem(file, f"services.{key}.build", f"{path} is missing")])
    arguments = {
        name: str(value).replace("$$", "$")
        for name, value in (build.get("args") or {}).items()
        if value is not None
    }
    is_usual = not inline and path == Path(build["context"], "Dockerfile")
    recipe = Recipe(
        None if is_usual else inline or read_dockerfile(path), arguments, build.get("target")
    )
    return None if recipe == Recipe() else recipe


def _needs(service: Model, services: Mapping[str, Model]) -> dict[str, Model]:
    """`depends_on`, with what other keys imply."""
    shared = [service.get(key, "") for key in ("network_mode", "pid", "ipc")]
    implied = [
        *(name.removeprefix("service:") for name in shared),
        *(link.partition(":")[0] for link in service.get("links", [])),
        *(
            name.removeprefix("service:").partition(":")[0]
            for name in service.get("volumes_from", [])
        ),
    ]
    needs = {key: {"condition": "service_started"} for key in implied}
    needs |= service.get("depends_on") or {}
    return {key: need for key, need in needs.items() if key in services}


def _join_networks(service: Model, key: str, services: Mapping[str, Model]) -> None:
    """Each name that it has, its own container name too, becomes an alias."""
    if service.get("network_mode") in ("bridge", "default"):
        del service["network_mode"]
    if "network_mode" in service:
        return
    links = [link.split(":") for other in services.values() for link in other.get("links", [])]
    names = [service.get("container_name"), service.get("hostname")]
    names += [link[-1] for link in links if link[0] == key]
    networks = {n: link or {} for n, link in (service.get("networks") or {"default": {}}).items()}
    service["networks"] = {
        network: {
            **link,
            "aliases": list(dict.fromkeys(filter(None, [*link.get("aliases", []), *names]))),
        }
        for network, link in networks.items()
    }


def _network(name: str, declared: Model) -> Model:
    # With an address of its own, Docker's bridge would still lead to the host.
    options = {"com.docker.network.bridge.inhibit_ipv4": "true"}
    addresses = {"ipam": declared["ipam"]} if declared.get("ipam") else {}
    return {"name": name, "internal": True, "driver_opts": options, **addresses}


def _limit(service: Model, spec: ContainerSpec, engine: Engine) -> None:
    """As under Harbor, a limit in the Compose file comes before that of task.toml."""
    resources = (service.pop("deploy", None) or {}).get("resources") or {}
    own, held = resources.get("limits") or {}, spec.within(engine)
    cpus = float(own.get("cpus") or service.get("cpus") or held.cpus or 0)
    memory = own.get("memory") or service.get("mem_limit") or f"{held.memory_mb}m"
    limits = {
        "cpus": held.cpus and min(cpus, engine.cpus),
        "mem_limit": held.memory_mb and memory,
        "memswap_limit": held.memory_mb and (service.get("memswap_limit") or memory),
        "pids_limit": held.processes
        and (own.get("pids") or service.get("pids_limit") or held.processes),
        "cpuset": ",".join(map(str, held.cores)),
    }
    for key, limit in limits.items():
        service.pop(key, None)
        if limit:
            service[key] = limit
    if engine.name == "podman":  # Its own defaults can exceed what a nested host may grant.
        service["ulimits"] = {"nofile": 4096, "nproc": 16384, **service.get("ulimits", {})}
    devices = (resources.get("reservations") or {}).get("devices")
    if spec.gpus and engine.name == "podman":
        service["devices"] = [*service.get("devices", []), *gpu_devices(spec.gpus)]
    elif devices or spec.gpus:
        devices = devices or [{"driver": "nvidia", "count": spec.gpus, "capabilities": ["gpu"]}]
        service["deploy"] = {"resources": {"reservations": {"devices": devices}}}
