"""A task as rounds of solving and verifying, with Harbor's rules of precedence applied."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from solvable.task.config import (
    Artifact,
    Collect,
    EnvironmentConfig,
    Healthcheck,
    StepConfig,
    TaskConfig,
)


@dataclass(frozen=True)
class Place:
    """What a container is made from: `prebuilt`, or else the Dockerfile in `folder`."""

    role: str
    config: EnvironmentConfig
    folder: Path
    prebuilt: str | None


@dataclass(frozen=True)
class Role:
    """How a script runs."""

    user: str | int | None
    timeout_s: float | None
    network: bool
    env: Mapping[str, str]


@dataclass(frozen=True)
class Stage:
    """One of a task's steps, or the whole of a task that has none, with no `name`.

    `verifier_place` is None if the verifier shares the attempt's container. `tests` are copied
    to /tests in order, unless the verifier's image holds them.
    """

    name: str | None
    folder: Path
    agent: Role
    verifier: Role
    verifier_place: Place | None
    solution: Path
    tests: tuple[Path, ...]
    artifacts: tuple[Artifact, ...]
    collect: tuple[Collect, ...]
    healthcheck: Healthcheck | None
    least_rewards: Mapping[str, float]

    @property
    def image_holds_tests(self) -> bool:
        return self.verifier_place is not None and self.verifier_place.role != "solve"


def solve_place(config: TaskConfig, bundle: Path) -> Place:
    environment = config.environment
    return Place("solve", environment, bundle / "environment", environment.docker_image)


def stages(config: TaskConfig, bundle: Path) -> list[Stage]:
    steps: list[StepConfig | None] = list(config.steps) or [None]
    return [_stage(config, bundle, step) for step in steps]


def _stage(config: TaskConfig, bundle: Path, step: StepConfig | None) -> Stage:
    folder = bundle / "steps" / step.name if step else bundle
    agents = [*([step.agent] if step else []), config.agent]
    verifiers = [*([step.verifier] if step else []), config.verifier]
    place = _verifier_place(config, bundle, step)
    least = step.min_reward if step else None
    return Stage(
        name=step.name if step else None,
        folder=folder,
        agent=Role(
            next((a.user for a in agents if a.user is not None), None),
            next((a.timeout_sec for a in agents if a.timeout_sec), None),
            _has_network([a.network_mode for a in agents], config.environment),
            config.solution.env,
        ),
        verifier=Role(
            next((v.user for v in verifiers if v.user is not None), None),
            verifiers[0].timeout_sec,  # Harbor gives a step its own default, never the task's.
            _has_network(
                [v.network_mode for v in verifiers], place.config if place else config.environment
            ),
            {**config.verifier.env, **verifiers[0].env},
        ),
        verifier_place=place,
        solution=(folder if (folder / "solution").is_dir() else bundle) / "solution",
        tests=tuple(f / "tests" for f in dict.fromkeys([bundle, folder]) if (f / "tests").is_dir()),
        artifacts=(*config.artifacts, *(step.artifacts if step else ())),
        collect=tuple(command for verifier in reversed(verifiers) for command in verifier.collect),
        healthcheck=step.healthcheck if step else None,
        least_rewards={"reward": least} if isinstance(least, int | float) else least or {},
    )


def _has_network(modes: list[str | None], environment: EnvironmentConfig) -> bool:
    return next((mode == "public" for mode in modes if mode), environment.has_network)


def _verifier_place(config: TaskConfig, bundle: Path, step: StepConfig | None) -> Place | None:
    if ((step and step.verifier.mode) or config.verifier.mode) != "separate":
        return None
    sources = [("verify", config.verifier.environment, bundle / "tests")]
    if step:
        own_tests = bundle / "steps" / step.name / "tests"
        sources.insert(0, (f"{step.name} verify", step.verifier.environment, own_tests))
    environment = next((table for _, table, _ in sources if table), config.environment)
    for role, table, folder in sources:
        prebuilt = table.docker_image if table else None
        if prebuilt or (folder / "Dockerfile").is_file():
            return Place(role, environment, folder, prebuilt)
    return Place("solve", environment, bundle / "environment", config.environment.docker_image)
