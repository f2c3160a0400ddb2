"""A container that idles while commands run in it and files go in and out."""

import contextlib
import csv
import io
import re
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from solvable.engine import cgroups
from solvable.engine.client import ANSWER_TIMEOUT_S, Engine, RefusedError, call
from solvable.engine.download import Allowance, MissingPathError, unpack
from solvable.engine.ownership import new_name
from solvable.engine.process import Exit, run_logged, spawn, uninterrupted
from solvable.engine.upload import Upload, pack
from solvable.errors import InfrastructureError

# As process 1, the shell reaps orphans while it waits, and nothing inside can signal it.
_IDLE = "while :; do sleep 86400 & wait; done"
_NO_SUCH_PATH = re.compile(
    "no such container:path|could not find the file|could not be found on container"
    "|not a directory|too many links|too many levels",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class ContainerSpec:
    """`mounts` are read-only, by path in the container. Limits are held to what the engine has."""

    image: str
    cpus: float | None = None
    memory_mb: int | None = None
    processes: int = 4096
    network: bool = False
    env: Mapping[str, str] = field(default_factory=dict)
    mounts: Mapping[str, Path] = field(default_factory=dict)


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

    def run(
        self,
        command: Command,
        log: Path,
        timeout_s: float | None,
        on_line: Callable[[str], None] | None = None,
    ) -> Exit:
        """After a timeout the command lives on until the container is removed."""
        return run_logged(self._exec_argv(command), log, timeout_s, on_line)

    def attach(self, command: Command) -> int:
        """Run `command` on this process's own input and output."""
        terminal = ["--tty"] if sys.stdin.isatty() and sys.stdout.isatty() else []
        return subprocess.call(self._exec_argv(command, "--interactive", *terminal))

    def output(self, *argv: str) -> str:
        """What a short command of the driver's own prints, run as root."""
        return call(self._exec_argv(Command(argv, user=0, workdir="/")))

    def stop(self) -> None:
        """End every process, so that files hold still for `download`. The meters go too."""
        self.engine.call("stop", "-t", "0", self.name)

    def upload(self, *uploads: Upload) -> None:
        with tempfile.TemporaryFile() as archive:
            pack(uploads, archive)
            archive.seek(0)
            call(self.engine.argv("cp", "-", f"{self.name}:/"), stdin=archive)

    def download(self, source: str, target: Path, allowance: Allowance, *, strict: bool) -> None:
        """Copy `source` to `target` under the rules of `unpack`."""
        path = PurePosixPath(source)
        argv = self.engine.argv("cp", f"{self.name}:{path}", "-")
        with tempfile.TemporaryFile() as complaints, spawn(argv, stderr=complaints) as process:
            assert process.stdout is not None
            fault = ""
            try:
                unpack(process.stdout, path, target, allowance, strict=strict)
            except tarfile.TarError as error:
                fault = str(error)
            try:
                process.communicate(timeout=ANSWER_TIMEOUT_S)
            except subprocess.TimeoutExpired:
                fault = "the engine stopped answering"
            if process.returncode == 0 and not fault:
                return
            complaints.seek(0)
            complaint = complaints.read().decode(errors="replace").strip() or fault
        if _NO_SUCH_PATH.search(complaint):
            raise MissingPathError(f"{path} is missing")
        raise InfrastructureError(f"cannot copy {path} out of the container: {complaint}")

    def usage(self) -> cgroups.Usage:
        state = "{{.Id}} {{.State.Pid}} {{.State.OOMKilled}}"
        identity, pid, oom_killed = self.engine.call(
            "container", "inspect", "--format", state, self.name
        ).split()
        if pid == "0":  # It has stopped, and its control groups are gone.
            return cgroups.Usage(oom_kills=int(oom_killed == "true"))
        files = cgroups.read_from_host(int(pid), identity) or self.read_cgroups_from_inside()
        return cgroups.parse_usage(files)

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

    def _exec_argv(self, command: Command, *options: str) -> list[str]:
        settings = [*options, *_env_options(command.env)]
        if command.user is not None:
            settings.append(f"--user={command.user}")
        if command.workdir is not None:
            settings.append(f"--workdir={command.workdir}")
        return self.engine.argv("exec", *settings, self.name, *command.argv)


@contextlib.contextmanager
def start_container(engine: Engine, spec: ContainerSpec) -> Iterator[Container]:
    """A running container, removed however the block ends."""
    name = new_name()
    options = ["--detach", f"--name={name}", "--entrypoint=sh", *_run_options(engine, spec)]
    try:
        with uninterrupted():
            engine.call("run", *options, "--", spec.image, "-c", _IDLE)
        yield Container(engine, name)
    finally:
        with uninterrupted():
            engine.remove_container(name)


def _run_options(engine: Engine, spec: ContainerSpec) -> list[str]:
    memory_mb = min(spec.memory_mb or engine.memory_mb, engine.memory_mb)
    options = [
        *engine.run_options,
        f"--cpus={min(spec.cpus or engine.cpus, engine.cpus):g}",
        f"--memory={memory_mb}m",
        f"--memory-swap={memory_mb}m",
        f"--pids-limit={spec.processes}",
        *_env_options(spec.env),
        *(_mount_option(source, target) for target, source in spec.mounts.items()),
    ]
    if not spec.network:
        options.append("--network=none")
    if spec.mounts:  # SELinux would otherwise need the user's files relabelled.
        options.append("--security-opt=label=disable")
    return options


def _env_options(env: Mapping[str, str]) -> list[str]:
    return [f"--env={name}={value}" for name, value in env.items()]


def _mount_option(source: Path, target: str) -> str:
    # The option is a CSV row, and a path may hold commas and quotes.
    row = io.StringIO()
    fields = ["type=bind", f"source={source.resolve()}", f"target={target}", "readonly"]
    csv.writer(row, lineterminator="").writerow(fields)
    return f"--mount={row.getvalue()}"
