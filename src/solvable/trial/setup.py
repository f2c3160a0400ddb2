"""Make a container ready for a script, as Harbor does."""

import time
from pathlib import Path

from solvable.engine.container import Command, Container
from solvable.engine.upload import Upload
from solvable.errors import InfrastructureError
from solvable.task.config import Healthcheck
from solvable.task.stages import Place, Stage

_SETUP_TIMEOUT_S = 3600.0


def log_folders() -> list[Upload]:
    """The folders that Harbor gives every container, open to all as there."""
    return [Upload(None, f"/logs/{name}", 0o777) for name in ("agent", "artifacts", "verifier")]


def working_folder(container: Container, place: Place) -> str:
    return place.config.workdir or container.image_workdir()


def prepare_place(container: Container, place: Place, log: Path) -> None:
    """Beside a prebuilt image, environment/ holds files for the working folder."""
    has_files = place.folder.is_dir() and not (place.folder / "Dockerfile").exists()
    if place.role == "solve" and has_files:
        container.upload(Upload(place.folder, working_folder(container, place), folder_mode=None))
    if place.config.healthcheck:
        _await_health(container, place.config.healthcheck, None, place.config.workdir, log)


def prepare_step(container: Container, place: Place, stage: Stage, log: Path) -> None:
    user, workdir = stage.agent.user, place.config.workdir
    files = stage.folder / "workdir"
    if stage.name and files.is_dir():
        target = working_folder(container, place)
        container.upload(Upload(files, target, folder_mode=None))
        if (files / "setup.sh").is_file():
            command = Command(["bash", f"{target}/setup.sh"], user=user, workdir=workdir)
            if (ended := container.run(command, log, _SETUP_TIMEOUT_S)).code != 0:
                raise InfrastructureError(
                    f"{files / 'setup.sh'} failed; the log is {log}\n{ended.last_lines(5)}"
                )
    if stage.healthcheck:
        _await_health(container, stage.healthcheck, user, workdir, log)


def _await_health(
    container: Container, check: Healthcheck, user: str | int | None, workdir: str | None, log: Path
) -> None:
    command = Command(["bash", "-c", check.command], user=user, workdir=workdir)
    grace_ends = time.monotonic() + check.start_period_sec
    failures = 0
    while True:
        in_grace = time.monotonic() < grace_ends
        if container.run(command, log, check.timeout_sec).code == 0:
            return
        failures += not in_grace
        if not in_grace and failures >= check.retries:
            raise InfrastructureError(
                f"the health check `{check.command}` failed {failures} times; the log is {log}"
            )
        time.sleep(check.start_interval_sec if in_grace else check.interval_sec)
