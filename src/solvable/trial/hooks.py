"""Run the commands by which a task checks data, plots and benchmarks."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from solvable.engine.container import Command, Container, ContainerSpec, start_container
from solvable.engine.download import Allowance, DownloadRefusedError
from solvable.engine.process import Exit
from solvable.engine.upload import Upload
from solvable.errors import InfrastructureError, UsageError
from solvable.kit.bench import FIGURES_FILE, Figure
from solvable.support.runs import read_record
from solvable.task.settings import Hook
from solvable.task.sources import BENCH_MODULE, KIT
from solvable.trial.context import Context, toolchain_image

_REFUSAL_CODE = 2
_MAX_OUTPUT_MB = 1024


@dataclass(frozen=True)
class Bench:
    """`succeeded` is the hook's word, by its exit code. A missed target is no failure."""

    task: str
    revision: int
    seed: int | None
    succeeded: bool
    figures: tuple[Figure, ...]
    folder: str

    def document(self) -> dict[str, Any]:
        figures = [figure.document() for figure in self.figures]
        return {"schema": 1, "kind": "bench", **vars(self), "figures": figures}


def check_data(context: Context) -> None:
    """Raises UsageError with the hook's words if it refuses the user's data."""
    hook = context.task.config.settings.hooks.check_data
    if hook is None or context.options.data is None:
        return
    log = context.folder / "check_data.log"
    with _hook_container(context, hook, {}) as container:
        context.progress.step(f"Checking {context.options.data}")
        container.upload(*_verifier_inputs(context))
        only_stderr = ["sh", "-c", 'exec "$@" >/dev/null', "sh", *hook.command]
        command = Command(only_stderr, context.private_env())
        ended = container.run(command, log, context.task.config.verifier.timeout_sec)
    if ended.code == _REFUSAL_CODE:
        complaint = log.read_text(encoding="utf-8", errors="replace").strip()
        raise UsageError(complaint or f"{context.task.name} refuses {context.options.data}")
    _require_success("check_data", ended, log)


def plot(context: Context) -> str | None:
    """Draw the run's plots. Returns a warning if that failed, which never changes a verdict."""
    hook = context.task.config.settings.hooks.plot
    logs = context.folder / "verifier"
    if hook is None or not any(logs.glob("*")):
        return None
    log = context.folder / "plot.log"
    mounts = {"/repo": context.task.root, "/logs/verifier": logs}
    try:
        with _hook_container(context, hook, mounts) as container:
            context.progress.step("Plotting")
            container.upload(Upload(None, "/out"))
            command = Command(hook.command, context.private_env())
            ended = container.run(command, log, context.task.config.verifier.timeout_sec)
            _keep_output(container, context.folder / "plots")
        _require_success("plot", ended, log)
    except InfrastructureError as error:
        return f"warning: {error}"
    return None


def bench(context: Context, on_line: Callable[[str], None]) -> Bench:
    """What it writes to /out lands in the run's bench/."""
    hook = context.task.config.settings.hooks.bench
    if hook is None:
        raise UsageError(f"{context.task.config_file} has no metadata.solvable.hooks.bench")
    check_data(context)
    with _hook_container(context, hook, {"/repo": context.task.root}) as container:
        context.progress.step("Benchmarking")
        reporter = Upload(KIT / BENCH_MODULE, f"/tests/solvable/kit/{BENCH_MODULE}")
        container.upload(*_verifier_inputs(context), reporter, Upload(None, "/out"))
        command = Command(hook.command, context.private_env())
        ended = container.run(command, context.folder / "bench.log", None, on_line)
        _keep_output(container, context.folder / "bench")
    return Bench(
        task=context.task.name,
        revision=context.task.config.settings.revision,
        seed=context.seed,
        succeeded=ended.code == 0,
        figures=_read_figures(context.folder / "bench" / FIGURES_FILE),
        folder=str(context.folder),
    )


def _read_figures(file: Path) -> tuple[Figure, ...]:
    if not file.exists():
        return ()
    try:
        return TypeAdapter(tuple[Figure, ...]).validate_python(read_record(file).get("figures"))
    except ValueError as error:
        raise InfrastructureError(
            f"{file} is malformed; write it with solvable.kit.bench"
        ) from error


@contextlib.contextmanager
def _hook_container(
    context: Context, hook: Hook, mounts: Mapping[str, Path]
) -> Iterator[Container]:
    environment = context.task.config.environment
    spec = ContainerSpec(
        toolchain_image(context.images, context.task.root, hook.image, context.task),
        cpus=environment.cpus,
        memory_mb=environment.memory_limit_mb,
        env={"PYTHONUNBUFFERED": "1"},
        mounts=mounts,
        open_files=context.task.config.settings.sandbox.open_files,
    )
    with start_container(context.engine, spec) as container:
        yield container


def _verifier_inputs(context: Context) -> list[Upload]:
    return [Upload(context.bundle / "tests", "/tests", 0o700), *context.data_uploads()]


def _keep_output(container: Container, folder: Path) -> None:
    try:
        container.download("/out", folder, Allowance(_MAX_OUTPUT_MB), strict=False)
    except DownloadRefusedError as refusal:
        raise InfrastructureError(f"the hook's output was not kept: {refusal}") from refusal


def _require_success(name: str, ended: Exit, log: Path) -> None:
    if ended.code != 0:
        how = "ran out of time" if ended.code is None else f"exited with {ended.code}"
        raise InfrastructureError(f"the {name} hook {how}; the log is {log}\n{ended.last_lines(3)}")
