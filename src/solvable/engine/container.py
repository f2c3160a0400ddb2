"""A container that idles while commands run in it and files go in and out."""

import contextlib
import csv
import functools
import io
import json
import posixpath
import re
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

from solvable.engine import cgroups
from solvable.engine.client import (
    Engine,
    RefusedError,
    answer_timeout_s,
    call,
    raise_if_outage,
    silence,
)
from solvable.engine.download import Allowance, MissingPathError, unpack
from solvable.engine.ownership import new_name
from solvable.engine.process import Exit, PatientReader, run_logged, spawn, uninterrupted
from solvable.engine.upload import Upload, pack
from solvable.errors import InfrastructureError, SilentEngineError

# As process 1, the shell reaps orphans while it waits, and nothing inside can signal it.
IDLE = "while :; do sleep 86400 & wait; done"
_USUAL_OPEN_FILES = 4096  # Every engine allows this many unasked.
_SLOWEST_COPY_BYTES_PER_S = 5 << 20
_NO_SUCH_PATH = re.compile(
    "no such container:path|could not find the file|could not be found on container"
    "|not a directory|too many links|too many levels",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ContainerSpec:
    """`mounts` are read-only, by path in the container. Limits are held to what the engine has.

    With `entrypoint`, the image's own starts the idling shell, and so any services first.
    `open_files` is how many descriptors a process must be allowed.
    """

    image: str
    cpus: float | None = None
    memory_mb: int | None = None
    processes: int = 4096
    network: bool = False
    env: Mapping[str, str] = field(default_factory=dict)
    mounts: Mapping[str, Path] = field(default_factory=dict)
    cores: Sequence[int] = ()
    entrypoint: bool = False
    open_files: int = 0
    gpus: int = 0

    def within(self, engine: Engine) -> "ContainerSpec":
        """With the limits that `engine` will really set, and None or 0 for the others."""
        return replace(
            self,
            cpus=None if "cpu" in engine.unenforced else min(self.cpus or engine.cpus, engine.cpus),
            memory_mb=None
            if "memory" in engine.unenforced
            else min(self.memory_mb or engine.memory_mb, engine.memory_mb),
            processes=0 if "pids" in engine.unenforced else self.processes,
            cores=self.cores if engine.pins_cores else (),
        )


@dataclass(frozen=True)
class Command:
    """None leaves the choice to the image."""

    argv: Sequence[str]
    env: Mapping[str, str] = field(default_factory=dict)
    user: str | int | None = None
    workdir: str | None = None


@dataclass(frozen=True)
class Container:
    engine: Engine
    name: str

    def service(self, name: str | None) -> "Container":
        """One of the containers that were started together. Alone, this one is all there is."""
        return self

    def stopped_services(self) -> dict[str, int]:
        """The exit codes of those beside it that were up when it was handed over."""
        return {}

    def inspect(self) -> dict[str, Any]:
        document: dict[str, Any] = json.loads(self.engine.call("container", "inspect", self.name))[
            0
        ]
        return document

    def run(
        self,
        command: Command,
        log: Path,
        timeout_s: float | None,
        on_line: Callable[[str], None] | None = None,
    ) -> Exit:
        """After a timeout the command lives on until the container is removed."""
        # An engine carries standard output and error apart, and loses their order. So they are
        # joined inside. Bash stays bash, since sh drops variables with unusual names.
        shell = "bash" if command.argv[0] == "bash" else "sh"
        joined = replace(command, argv=[shell, "-c", 'exec "$@" 2>&1', shell, *command.argv])
        # A silent command and a silent engine look alike, until the engine is asked.
        return run_logged(self.exec_argv(joined), log, timeout_s, on_line, self._state)

    def probe(self, command: Command, log: Path, timeout_s: float) -> Exit:
        """As `run`, for an image that may have no shell."""
        return run_logged(self.exec_argv(command), log, timeout_s)

    def last_output(self, lines: int = 12) -> str:
        """What its first process printed."""
        with spawn(self.engine.argv("logs", f"--tail={lines}", self.name)) as process:
            try:
                return process.communicate(timeout=answer_timeout_s())[0].decode(errors="replace")
            except subprocess.TimeoutExpired:
                raise silence(self.engine.name, answer_timeout_s()) from None

    def start(self, *argv: str) -> None:
        """Leave a command running until the container ends."""
        call(self.exec_argv(Command(argv), "--detach"))

    def set_network(self, connected: bool) -> None:
        """For a container that started with a network."""
        verb = "connect" if connected else "disconnect"
        self.engine.call("network", verb, self.engine.network, self.name)

    def link(self, targets: Mapping[str, str]) -> None:
        """Make each path a link to its target."""
        script = (
            'while [ $# != 0 ]; do mkdir -p "${1%/*}/" && rm -rf "$1" && ln -s "$2" "$1" || exit; '
            "shift 2; done"
        )
        if targets:
            self.output("sh", "-c", script, "sh", *(p for link in targets.items() for p in link))

    def image_workdir(self) -> str:
        template = "{{.Config.WorkingDir}}"
        answer = self.engine.call("container", "inspect", "--format", template, self.name)
        return answer.strip() or "/"

    def working_folder(self, workdir: str | None) -> str:
        """A relative one starts at the image's, if it is there, or else at the root."""
        if workdir and workdir.startswith("/"):
            return workdir
        below = posixpath.normpath(posixpath.join(self.image_workdir(), workdir or "."))
        try:
            if workdir:
                self.output("test", "-d", below)
        except RefusedError:
            return f"/{workdir}"
        return below

    def changes(self) -> dict[str, str]:
        """By path, folders included: A for added since the image, C for changed, D for deleted."""
        lines = self.engine.call("diff", self.name).splitlines()
        return {line[2:]: line[0] for line in lines if line[1:3] == " /"}

    def changed_paths(self) -> list[str]:
        """What has been added or changed."""
        return sorted(path for path, kind in self.changes().items() if kind != "D")

    def attach(self, command: Command) -> int:
        """Run `command` on this process's own input and output."""
        terminal = ["--tty"] if sys.stdin.isatty() and sys.stdout.isatty() else []
        return subprocess.call(self.exec_argv(command, "--interactive", *terminal))

    def output(self, *argv: str) -> str:
        """What a short command of the driver's own prints, run as root."""
        return call(self.exec_argv(Command(argv, user=0, workdir="/")))

    def ids_of(self, user: str | int | None) -> tuple[int, int]:
        """The user's number and its group's."""
        command = Command(["sh", "-c", "id -u; id -g"], user=user, workdir="/")
        user_id, group_id = call(self.exec_argv(command)).split()
        return int(user_id), int(group_id)

    def stop(self) -> None:
        """End every process, so that files hold still for `download`. The meters go too."""
        self.engine.call("stop", "-t", "0", self.name)

    def upload(self, *uploads: Upload) -> None:
        with tempfile.TemporaryFile() as archive:
            pack(uploads, archive)
            timeout_s = answer_timeout_s() + archive.tell() // _SLOWEST_COPY_BYTES_PER_S
            archive.seek(0)
            # Or Podman gives everything to the image's user, whoever owns it in the archive.
            as_packed = ["--archive=false"] if self.engine.name == "podman" else []
            argv = self.engine.argv("cp", *as_packed, "-", f"{self.name}:/")
            call(argv, stdin=archive, timeout_s=timeout_s)

    def download(
        self,
        source: str,
        target: Path,
        allowance: Allowance,
        *,
        strict: bool,
        exclude: Sequence[str] = (),
        verbatim: bool = False,
    ) -> dict[str, str]:
        """Copy `source` to `target` under the rules of `unpack`."""
        path, timeout_s = PurePosixPath(source), answer_timeout_s()
        argv = self.engine.argv("cp", f"{self.name}:{path}", "-")
        with tempfile.TemporaryFile() as complaints, spawn(argv, stderr=complaints) as process:
            stream, fault = io.BufferedReader(PatientReader(process, timeout_s)), ""
            try:
                try:
                    links = unpack(
                        stream,
                        path,
                        target,
                        allowance,
                        strict=strict,
                        exclude=exclude,
                        verbatim=verbatim,
                    )
                except tarfile.TarError as error:
                    fault = str(error)
                process.communicate(timeout=timeout_s)
            except (TimeoutError, subprocess.TimeoutExpired):
                raise silence(self.engine.name, timeout_s) from None
            if process.returncode == 0 and not fault:
                return links
            complaints.seek(0)
            complaint = complaints.read().decode(errors="replace").strip() or fault
        if _NO_SUCH_PATH.search(complaint):
            raise MissingPathError(f"{path} is missing")
        raise_if_outage(complaint)
        raise InfrastructureError(f"cannot copy {path} out of the container: {complaint}")

    def usage(self) -> cgroups.Usage:
        identity, pid, _ = self._first_state
        if files := cgroups.read_from_host(pid, identity):
            return cgroups.parse_usage(files)
        _, pid, oom_killed = self._state()
        if pid == 0:  # It has stopped, and its control groups are gone.
            return cgroups.Usage(oom_kills=int(oom_killed))
        return cgroups.parse_usage(self.read_cgroups_from_inside())

    def _state(self) -> tuple[str, int, bool]:
        """The id, the first process (0 once it has ended), and whether memory ended it."""
        template = "{{.Id}} {{.State.Pid}} {{.State.OOMKilled}}"
        answer = self.engine.call("container", "inspect", "--format", template, self.name)
        identity, pid, oom_killed = answer.split()
        return identity, int(pid), oom_killed == "true"

    @functools.cached_property
    def _first_state(self) -> tuple[str, int, bool]:
        return self._state()

    def read_cgroups_from_inside(self) -> dict[str, str]:
        """The second choice, since a submission that is root can replace the tools it uses."""
        script = 'cd "$0" && grep -s "" "$@"; exit 0'
        files: dict[str, str] = {}
        with contextlib.suppress(RefusedError):
            listing = self.output("sh", "-c", script, str(cgroups.MOUNT), *cgroups.FILES)
            for line in listing.splitlines():
                name, _, content = line.partition(":")
                files[name] = f"{files.get(name, '')}{content}\n"
        return files

    def exec_argv(self, command: Command, *options: str) -> list[str]:
        """What runs `command` from the host. `options` are those of the engine's `exec`."""
        settings = [*options, *_env_options(command.env)]
        if command.user is not None:
            settings.append(f"--user={command.user}")
        if command.workdir is not None:
            settings.append(f"--workdir={self.working_folder(command.workdir)}")
        return self.engine.argv("exec", *settings, self.name, *command.argv)


@contextlib.contextmanager
def start_container(engine: Engine, spec: ContainerSpec) -> Iterator[Container]:
    """A running container, removed however the block ends."""
    name = new_name()
    options = ["--detach", f"--name={name}", *_run_options(engine, spec)]
    idle = ["--", spec.image, "sh"] if spec.entrypoint else ["--entrypoint=sh", "--", spec.image]
    removable = True
    try:
        with uninterrupted():
            engine.call("run", *options, *idle, "-c", IDLE)
        yield Container(engine, name)
    except SilentEngineError:
        removable = False  # A later run removes it.
        raise
    finally:
        if removable:
            with uninterrupted():
                engine.remove_container(name)


def _run_options(engine: Engine, spec: ContainerSpec) -> list[str]:
    spec = spec.within(engine)
    options = [
        *engine.run_options,
        *_env_options(spec.env),
        *(_mount_option(source, target) for target, source in spec.mounts.items()),
    ]
    if spec.cpus:
        options.append(f"--cpus={spec.cpus:g}")
    if spec.memory_mb:
        options += [f"--memory={spec.memory_mb}m", f"--memory-swap={spec.memory_mb}m"]
    if spec.processes:
        options.append(f"--pids-limit={spec.processes}")
    if spec.gpus and engine.name == "podman":
        options += [f"--device={device}" for device in gpu_devices(spec.gpus)]
    elif spec.gpus:
        options.append(f"--gpus={spec.gpus}")
    if spec.open_files > _USUAL_OPEN_FILES:
        options = [option for option in options if not option.startswith("--ulimit=nofile")]
        options.append(f"--ulimit=nofile={spec.open_files}:{spec.open_files}")
    if spec.cores:
        options.append(f"--cpuset-cpus={','.join(map(str, spec.cores))}")
    if not spec.network:
        options.append("--network=none")
    elif engine.name == "podman":  # Its default without root cannot be disconnected.
        options.append(f"--network={engine.network}")
    if spec.mounts:  # SELinux would otherwise need the user's files relabelled.
        options.append("--security-opt=label=disable")
    return options


def gpu_devices(count: int) -> list[str]:
    """As Podman names them."""
    return [f"nvidia.com/gpu={index}" for index in range(count)]


def _env_options(env: Mapping[str, str]) -> list[str]:
    return [f"--env={name}={value}" for name, value in env.items()]


def _mount_option(source: Path, target: str) -> str:
    # The option is a CSV row, and a path may hold commas and quotes.
    row = io.StringIO()
    fields = ["type=bind", f"source={source.resolve()}", f"target={target}", "readonly"]
    csv.writer(row, lineterminator="").writerow(fields)
    return f"--mount={row.getvalue()}"
