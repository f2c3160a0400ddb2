"""Usage: ci/harbor [TASK...]

Harbor itself runs each exported task: its `oracle` agent must get reward 1, and `nop` reward 0.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import tomlkit

from repository import ROOT
from solvable.cli import exit_codes
from solvable.cli.main import guarded
from solvable.cli.terminal import TerminalProgress
from solvable.engine.client import Engine
from solvable.engine.detect import find_engine
from solvable.errors import InfrastructureError
from solvable.report.text import table
from solvable.task.bundle import export
from solvable.task.finding import find_task, task_folders
from solvable.task.loading import load_task
from solvable.task.model import Task
from solvable.task.reading import read_toml
from solvable.trial.context import open_context
from solvable.trial.options import Options

TOOLS = ROOT / "build/harbor"
LOCK = ROOT / "toolchains/harbor/requirements.txt"
DUE_REWARDS = {"oracle": 1, "nop": 0}


def run(*argv: str | Path, env: dict[str, str] | None = None) -> None:
    if subprocess.run(argv, env=env, stdout=sys.stderr).returncode != 0:
        raise InfrastructureError(f"{argv[0]} failed; its output is above")


def from_conda_forge(package: str, prefix: Path) -> Path:
    """The folder of the package's programs."""
    if not (prefix / "bin").is_dir():
        if not shutil.which("micromamba"):
            raise InfrastructureError(f"{package} is missing; install micromamba, which fetches it")
        run("micromamba", "create", "-yq", "-p", prefix, "-c", "conda-forge", package)
    return prefix / "bin"


def install_harbor(venv: Path = TOOLS / "venv") -> Path:
    installed = venv / LOCK.name
    if not installed.is_file() or installed.read_bytes() != LOCK.read_bytes():
        python = shutil.which("python3.12")
        if not python or subprocess.run([python, "-V"], capture_output=True).returncode != 0:
            python = str(from_conda_forge("python=3.12", TOOLS / "python") / "python")
        run(python, "-m", "venv", "--clear", venv)
        run(venv / "bin/pip", "install", "--quiet", "--require-hashes", "-r", LOCK)
        shutil.copy(LOCK, installed)
    return venv / "bin/harbor"


def install_harbor_with_our_agent() -> Path:
    """In an environment of its own, since the harness may move the pinned packages."""
    harbor = install_harbor(TOOLS / "agent-venv")
    run(harbor.with_name("pip"), "install", "--quiet", "--editable", f"{ROOT}[harness]")
    return harbor


def harbor_environment() -> dict[str, str]:
    # Or Harbor calls home, and its LiteLLM fetches a list of prices.
    env = {**os.environ, "HARBOR_TELEMETRY": "off", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    if subprocess.run(["docker", "compose", "version"], capture_output=True).returncode != 0:
        plugins = from_conda_forge("docker-compose", TOOLS / "compose")
        config = TOOLS / "docker"
        (config / "cli-plugins").mkdir(parents=True, exist_ok=True)
        shutil.copy(plugins / "docker-compose", config / "cli-plugins")
        # Without buildx, only the classic builder works, and it holds our layers.
        env |= {"DOCKER_CONFIG": str(config), "DOCKER_BUILDKIT": "0"}
    return env


def export_for_this_machine(task: Task, engine: Engine) -> Path:
    """Export into a new run's folder, with the images' layers already in the engine's cache."""
    with TerminalProgress() as progress, open_context(task, Options(), engine, progress) as context:
        context.build_images()
    stand_in = next(iter(context.images.substitutions.values()), None)
    folder = context.folder / task.name
    export(task, folder, stand_in)
    if stand_in:  # No registry answers, and Harbor cuts the network with an image that it pulls.
        document = read_toml(folder / "task.toml")
        document["environment"]["network_mode"] = "public"
        (folder / "task.toml").write_text(tomlkit.dumps(document), encoding="utf-8")
    return folder


def reward_in(job: Path) -> float | None:
    for file in job.glob("*/result.json"):
        verifier_result = json.loads(file.read_text(encoding="utf-8"))["verifier_result"]
        if verifier_result:
            return float(verifier_result["rewards"]["reward"])
    return None


def main() -> int:
    tasks = [load_task(find_task(name)) for name in sys.argv[1:] or task_folders()]
    engine = find_engine("docker")
    harbor, env = install_harbor(), harbor_environment()
    rows = [("task", "agent", "reward", "due", "logs")]
    all_as_due = True
    for task in tasks:
        folder = export_for_this_machine(task, engine)
        cpus = min(task.config.environment.cpus or engine.cpus, engine.cpus)
        for agent, due in DUE_REWARDS.items():
            job = ("--jobs-dir", folder.parent, "--job-name", agent, f"--override-cpus={cpus:g}")
            run(harbor, "run", "--path", folder, "--agent", agent, "--yes", "-q", *job, env=env)
            reward = reward_in(folder.parent / agent)
            all_as_due &= reward == due
            rows.append((task.name, agent, str(reward), str(due), str(folder.parent / agent)))
    print(*table(rows), sep="\n")
    return exit_codes.PASSED if all_as_due else exit_codes.FAILED


if __name__ == "__main__":
    sys.exit(guarded(main))
