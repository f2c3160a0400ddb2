"""A task as rounds of solving and verifying, with Harbor's rules of precedence applied."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from solvable.task.compose import COMPOSE_FILE
from solvable.task.config import (
    Artifact,
    Collect,
    EnvironmentConfig,
    Healthcheck,
    StepConfig,
    TaskConfig,
)


@dataclass(frozen=True)
class Environment:
    """What a container is made from: `prebuilt`, or else the Dockerfile in `folder`."""

    role: str
    config: EnvironmentConfig
    folder: Path
    prebuilt: str | None

    @property
    def has_services(self) -> bool:
        return (self.folder / COMPOSE_FILE).is_file()

    @property
    def has_dockerfile(self) -> bool:
        return (self.folder / "Dockerfile").is_file()


@dataclass(frozen=True)
class ScriptSettings:
    """How a script runs."""

    user: str | int | None
    timeout_s: float | None
    network: bool
    env: Mapping[str, str]


@dataclass(frozen=True)
class Step:
    """One of a task's steps, or the whole of a task that has none, with no `name`.

    `verifier_environment` is None if the verifier shares the attempt's container. `tests` are
    copied to /tests in order, unless the verifier's image holds them.
    """

    name: str | None
    folder: Path
    agent: ScriptSettings
    verifier: ScriptSettings
    verifier_environment: Environment | None
    solution: Path
    tests: tuple[Path, ...]
    artifacts: tuple[Artifact, ...]
    collect: tuple[Collect, ...]
    healthcheck: Healthcheck | None
    least_rewards: Mapping[str, float]

    @property
    def image_holds_tests(self) -> bool:
        return self.verifier_environment is not None and self.verifier_environment.role != "solve"


def solve_environment(config: TaskConfig, bundle: Path) -> Environment:
    environment = config.environment
    return Environment("solve", environment, bundle / "environment", environment.docker_image)


def environments(config: TaskConfig, bundle: Path) -> list[Environment]:
    """That of solving, and each verifier's own."""
    own = (step.verifier_environment for step in steps(config, bundle))
    return [solve_environment(config, bundle), *filter(None, own)]


def steps(config: TaskConfig, bundle: Path) -> list[Step]:
    tables: list[StepConfig | None] = list(config.steps) or [None]
    return [_step(config, bundle, declared) for declared in tables]


def _step(config: TaskConfig, bundle: Path, declared: StepConfig | None) -> Step:
    folder = bundle / "steps" / declared.name if declared else bundle
    agents = [*([declared.agent] if declared else []), config.agent]
    verifiers = [*([declared.verifier] if declared else []), config.verifier]
    separate = _verifier_environment(config, bundle, declared)
    least = declared.min_reward if declared else None
    return Step(
        name=declared.name if declared else None,
        folder=folder,
        agent=ScriptSettings(
            next((a.user for a in agents if a.user is not None), None),
            next((a.timeout_sec for a in agents if a.timeout_sec), None),
            _has_network([a.network_mode for a in agents], config.environment),
            config.solution.env,
        ),
        verifier=ScriptSettings(
            next((v.user for v in verifiers if v.user is not None), None),
            verifiers[0].timeout_sec,  # Harbor gives a step its own default, never the task's.
            _has_network(
                [v.network_mode for v in verifiers],
                separate.config if separate else config.environment,
            ),
            {**config.verifier.env, **verifiers[0].env},
        ),
        verifier_environment=separate,
        solution=(folder if (folder / "solution").is_dir() else bundle) / "solution",
        tests=tuple(f / "tests" for f in dict.fromkeys([bundle, folder]) if (f / "tests").is_dir()),
        artifacts=(*config.artifacts, *(declared.artifacts if declared else ())),
        collect=tuple(command for verifier in reversed(verifiers) for command in verifier.collect),
        healthcheck=declared.healthcheck if declared else None,
        least_rewards={"reward": least} if isinstance(least, int | float) else least or {},
    )


def _has_network(modes: list[str | None], environment: EnvironmentConfig) -> bool:
    return next((mode == "public" for mode in modes if mode), environment.has_network)


def _verifier_environment(
    config: TaskConfig, bundle: Path, declared: StepConfig | None
) -> Environment | None:
    if ((declared and declared.verifier.mode) or config.verifier.mode) != "separate":
        return None
    sources = [("verify", config.verifier.environment, bundle / "tests")]
    if declared:
        own_tests = bundle / "steps" / declared.name / "tests"
        sources.insert(0, (f"{declared.name} verify", declared.verifier.environment, own_tests))
    environment = next((table for _, table, _ in sources if table), config.environment)
    for role, table, folder in sources:
        prebuilt = table.docker_image if table else None
        if prebuilt or any((folder / name).is_file() for name in ("Dockerfile", COMPOSE_FILE)):
            return Environment(role, environment, folder, prebuilt)
    return Environment(
        "solve", environment, bundle / "environment", config.environment.docker_image
    )
