"""The schema of task.toml: Harbor's keys, with those that we cannot honour refused by name."""

import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from solvable.errors import unsupported
from solvable.task.fields import Env, Seconds, Table, Text, rule
from solvable.task.settings import Settings


def _unsupported(feature: str, *harmless: object) -> BeforeValidator:
    def refuse(value: object) -> object:
        if value and value not in harmless:
            raise ValueError(unsupported(feature))
        return value

    return BeforeValidator(refuse)


def _as_table(artifact: object) -> object:
    return artifact if isinstance(artifact, dict) else {"source": artifact}


def _refuse_allowlist(mode: str) -> str:
    if mode == "allowlist":
        raise ValueError(unsupported("allow lists", 'use "no-network" or "public"'))
    return mode


def size_to_mb(size: object) -> int | None:
    if not isinstance(size, str):
        return None  # Harbor passes over it.
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *([KMG])", str(size).strip().upper())
    if not match:
        raise ValueError('must be a size such as "512M" or "2G"')
    return int(float(match[1]) * {"K": 1 / 1024, "M": 1, "G": 1024}[match[2]])


def _from_root(path: str) -> str:
    return f"/{PurePosixPath(path)}" if not path.startswith("/") else f"/{path.lstrip('/')}"


_Path = Annotated[
    str,
    rule(lambda v: v.isprintable() and ".." not in v.split("/"), "must be a path without .."),
]
_Service = Annotated[str, rule(re.compile(r"[A-Za-z0-9][\w.-]*").fullmatch, "must name a service")]
_NetworkMode = Annotated[
    Literal["public", "no-network", "allowlist"], AfterValidator(_refuse_allowlist)
]
_STEP_NAME = re.compile(r'(?!\.+$)[^<>:"/\\|?*\x00-\x1f\x7f]{1,100}')
_Megabytes = Annotated[int, Field(ge=6)]  # The least memory that engines start a container with.
_Pause = Annotated[float, Field(ge=0, le=86_400)]
_Size = Annotated[_Megabytes | None, BeforeValidator(size_to_mb)]


class _HarborTable(Table):
    """Harbor converts types, so that `cpus = "2"` and `memory_mb = 2048.0` are numbers."""

    model_config = ConfigDict(strict=False)


class Author(_HarborTable):
    name: str
    email: str | None = None


class Package(_HarborTable):
    name: Annotated[str, rule(re.compile(r"[\w.-]+/[\w.-]+").fullmatch, "must be ORG/NAME")]
    version: str | None = None
    description: str = ""
    authors: list[Author] = Field(default_factory=list)
    keywords: list[str] = Field(default_factory=list)


class Artifact(_HarborTable):
    """A relative `source` starts at the root. `destination` only says where Harbor files it."""

    source: Annotated[
        _Path,
        rule(lambda v: v.strip("/."), "must be a path below the root"),
        AfterValidator(_from_root),
    ]
    destination: str | None = None
    exclude: list[Text] = Field(default_factory=list)
    service: _Service | None = None


_Artifact = Annotated[Artifact, BeforeValidator(_as_table)]


class Collect(_HarborTable):
    command: Text
    service: _Service | None = None
    timeout_sec: Seconds = 60
    user: Text | int | None = None


class Healthcheck(_HarborTable):
    command: Text
    interval_sec: _Pause = 5
    timeout_sec: Seconds = 30
    start_period_sec: _Pause = 0
    start_interval_sec: _Pause = 5
    retries: Annotated[int, Field(ge=0)] = 3


class _Phase(_HarborTable):
    user: Text | int | None = None
    network_mode: _NetworkMode | None = None
    allowed_hosts: Annotated[Any, _unsupported("allow lists")] = None


class AgentConfig(_Phase):
    timeout_sec: Seconds | None = None


class SolutionConfig(_HarborTable):
    env: Env = Field(default_factory=dict)


class EnvironmentConfig(_HarborTable):
    build_timeout_sec: Seconds = 600
    docker_image: Text | None = None
    cpus: Annotated[float, Field(ge=0.01)] | None = None
    memory_mb: _Megabytes | None = None
    memory: _Size = None
    storage_mb: int | None = None
    storage: _Size = None
    network_mode: _NetworkMode | None = None
    allow_internet: bool = True
    workdir: _Path | None = None
    env: Env = Field(default_factory=dict)
    os: Annotated[str, _unsupported("systems other than Linux", "linux", "Linux", "LINUX")] = (
        "linux"
    )
    allowed_hosts: Annotated[Any, _unsupported("allow lists")] = None
    gpus: Annotated[int, Field(ge=0)] = 0
    gpu_types: list[str] | None = None
    tpu: Annotated[Any, _unsupported("TPUs")] = None
    mcp_servers: list[dict[str, Any]] = Field(default_factory=list)
    skills_dir: str | None = None
    healthcheck: Healthcheck | None = None

    @property
    def has_network(self) -> bool:
        return self.network_mode == "public" if self.network_mode else self.allow_internet

    @property
    def memory_limit_mb(self) -> int | None:
        return self.memory_mb or self.memory


class VerifierConfig(_Phase):
    timeout_sec: Seconds = 600
    env: Env = Field(default_factory=dict)
    environment_mode: Literal["shared", "separate"] | None = None
    environment: EnvironmentConfig | None = None
    collect: list[Collect] = Field(default_factory=list)

    @property
    def mode(self) -> str | None:
        """None leaves it to the task, whose default is shared."""
        return self.environment_mode or ("separate" if self.environment else None)

    @model_validator(mode="after")
    def _shares_no_environment_of_its_own(self) -> Self:
        if self.environment and self.environment_mode == "shared":
            raise ValueError("a shared verifier has no environment table; remove one of the two")
        return self


class StepConfig(_HarborTable):
    name: Annotated[str, rule(_STEP_NAME.fullmatch, "must be a folder's name")]
    agent: AgentConfig = Field(default_factory=AgentConfig)
    verifier: VerifierConfig = Field(default_factory=VerifierConfig)
    min_reward: float | dict[str, float] | None = None
    healthcheck: Healthcheck | None = None
    artifacts: list[_Artifact] = Field(default_factory=list)


class Metadata(_HarborTable):
    model_config = ConfigDict(extra="allow")

    solvable: Settings | None = None


class TaskConfig(_HarborTable):
    schema_version: str | None = None
    version: str | None = None
    source: str | None = None
    artifacts: list[_Artifact] = Field(default_factory=list)
    task: Package | None = None
    metadata: Metadata = Field(default_factory=Metadata)
    agent: AgentConfig = Field(default_factory=AgentConfig)
    verifier: VerifierConfig = Field(default_factory=VerifierConfig)
    solution: SolutionConfig = Field(default_factory=SolutionConfig)
    environment: EnvironmentConfig = Field(default_factory=EnvironmentConfig)
    steps: list[StepConfig] = Field(default_factory=list)
    multi_step_reward_strategy: Literal["mean", "final"] = "mean"

    @property
    def artifact_paths(self) -> list[str]:
        return [artifact.source for artifact in self.artifacts]

    @property
    def settings(self) -> Settings:
        return self.metadata.solvable or Settings()

    @property
    def is_ours(self) -> bool:
        """Whether the task follows our rules, and so writes checks.json."""
        return self.metadata.solvable is not None

    @property
    def has_separate_verifier(self) -> bool:
        return self.verifier.mode == "separate"
