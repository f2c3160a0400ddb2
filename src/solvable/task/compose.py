"""Read a task's Compose file, and find what it asks for that a trial must not be given."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from solvable.errors import InvalidTaskError, Problem, unsupported
from solvable.task.reading import read_text

COMPOSE_FILE = "docker-compose.yaml"
LOG_VARIABLES = {
    "VERIFIER_LOGS": "/logs/verifier",
    "AGENT_LOGS": "/logs/agent",
    "ARTIFACTS": "/logs/artifacts",
}
_TRUST = "SOLVABLE_HOST_ACCESS"
_HOST_NAMESPACES = ("network_mode", "pid", "ipc", "uts", "userns_mode", "cgroup")
_MAX_ALIASES = 500


def read_services(file: Path) -> Mapping[str, Any]:
    """As written. Compose itself merges the file and fills it in, when a trial starts."""
    import yaml

    class Loader(yaml.SafeLoader):
        """Passes over Compose's own tags, such as !override."""

    Loader.add_multi_constructor("!", lambda *_: None)
    text = read_text(file)
    try:
        if sum(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)) > _MAX_ALIASES:
            raise _invalid(file, "", f"has over {_MAX_ALIASES} aliases; write some out")
        document = yaml.load(text, Loader) or {}
    except yaml.MarkedYAMLError as error:
        place = f"line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise _invalid(file, place, f"is not valid YAML: {error.problem}") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise _invalid(file, "", f"is not valid YAML: {error}") from error
    services = (document.get("services") or {}) if isinstance(document, dict) else None
    if not isinstance(services, dict) or not all(
        isinstance(service or {}, dict) for service in services.values()
    ):
        raise _invalid(file, "services", "must map each service's name to its settings")
    return {str(name): service or {} for name, service in services.items()}


def _invalid(file: Path, place: str, message: str) -> InvalidTaskError:
    return InvalidTaskError([Problem(file, place, message)])


def variables_in(file: Path) -> set[str]:
    """After `$`, as a secret's source, or named with no value, which takes the host's."""
    text = read_text(file).replace("$$", "")
    names = set(re.findall(r"""(?:\$\{?|\benvironment: +["']?)(\w+)""", text))
    for service in read_services(file).values():
        build = service.get("build")
        for table in (service.get("environment"), isinstance(build, dict) and build.get("args")):
            if isinstance(table, dict):
                names.update(str(name) for name, value in table.items() if value is None)
            elif isinstance(table, list):
                names.update(str(entry) for entry in table if "=" not in str(entry))
    return names


def mount_source(volume: object) -> str:
    """A path on the host, or a volume's name; empty for a volume that has neither."""
    if isinstance(volume, dict):
        return str(volume.get("source") or "")
    source, colon, _ = str(volume).partition(":")
    return source if colon else ""


def refused_settings(
    services: Mapping[str, Any], file: Path, task_folder: Path, *, is_offline: bool
) -> Iterator[Problem]:
    """For services as written, or as Compose has resolved them."""
    for name, service in services.items():
        if service.get("profiles"):
            continue  # If it does start, it has lost that key by the time it is resolved.
        place = f"services.{name}"
        deploy = service.get("deploy")
        replicas = deploy.get("replicas") if isinstance(deploy, dict) else None
        if str(service.get("scale") or replicas or 1) != "1":
            yield Problem(file, place, unsupported("replicas of a service"))
        if is_offline and service.get("network_mode") == "host":
            message = unsupported("the host's network in a task without network")
            yield Problem(file, f"{place}.network_mode", message)
        elif os.environ.get(_TRUST) != "1":
            for key, what in _host_access(service, file.parent, task_folder.resolve()):
                remedy = f"set {_TRUST}=1 if you trust this task with your machine"
                yield Problem(file, f"{place}.{key}", unsupported(f"{what} unasked", remedy))


def _host_access(
    service: Mapping[str, Any], folder: Path, task_folder: Path
) -> Iterator[tuple[str, str]]:
    if str(service.get("privileged")).lower() == "true":
        yield "privileged", "privileged containers"
    if service.get("devices"):
        yield "devices", "passing the host's devices"
    for key in _HOST_NAMESPACES:
        if service.get(key) == "host":
            yield key, "sharing the host's namespaces"
    volumes = service.get("volumes")
    for source in map(mount_source, volumes if isinstance(volumes, list) else ()):
        path = Path(os.path.realpath(folder / os.path.expanduser(source)))
        if source.startswith(("/", ".", "~")) and not path.is_relative_to(task_folder):
            yield "volumes", f"mounting the host's {source}"
