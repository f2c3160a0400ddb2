"""The schema of task.toml: Harbor's keys, with those that we cannot honour refused by name."""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from solvable.task.fields import AbsolutePath, Seconds, Table, Text, rule
from solvable.task.settings import Settings


def _unsupported(feature: str, *harmless: object) -> BeforeValidator:
    def refuse(value: object) -> object:
        if value and value not in harmless:
            raise ValueError(f"solvable does not support {feature}; run this task with Harbor")
        return value

    return BeforeValidator(refuse)


def _refuse_table(value: object) -> object:
    if isinstance(value, dict):
        raise ValueError("solvable does not support artifact tables; give the path alone")
    return value


def _refuse_allowlist(mode: str) -> str:
    if mode == "allowlist":
        raise ValueError('solvable does not support allow lists; use "no-network" or "public"')
    return mode


def _size_to_mb(size: object) -> int:
    match = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *([KMG])", str(size).strip().upper())
    if not match:
        raise ValueError('must be a size such as "512M" or "2G"')
    return int(float(match[1]) * {"K": 1 / 1024, "M": 1, "G": 1024}[match[2]])


_Env = dict[
    Annotated[str, rule(lambda v: v and "=" not in v, "must be a variable's name")],
    Annotated[
        str,
        rule(
            lambda v: not re.fullmatch(r"\$\{.+\}", v),
            "solvable does not support variables from the host; give the value itself",
        ),
    ],
]
_Artifact = Annotated[
    AbsolutePath,
    rule(lambda v: v.strip("/."), "must be a path below the root"),
    BeforeValidator(_refuse_table),
]
_NetworkMode = Annotated[
    Literal["public", "no-network", "allowlist"], AfterValidator(_refuse_allowlist)
]
_Megabytes = Annotated[int, Field(ge=6)]  # The least memory that engines start a container with.
_Size = Annotated[_Megabytes, BeforeValidator(_size_to_mb)]


class Author(Table):
    name: str
    email: str | None = None


class Package(Table):
    name: Annotated[str, rule(re.compile(r"[\w.-]+/[\w.-]+").fullmatch, "must be ORG/NAME")]
    version: str | None = None
    description: str = ""
    authors: list[Author] = Field(default_factory=list)
    keywords: list[str] = Field(default_factory=list)


class _Phase(Table):
    user: Text | int | None = None
    network_mode: Annotated[Any, _unsupported("a network mode per phase")] = None
    allowed_hosts: Annotated[Any, _unsupported("allow lists")] = None


class AgentConfig(_Phase):
    timeout_sec: Seconds | None = None


class VerifierConfig(_Phase):
    timeout_sec: Seconds = 600
    env: _Env = Field(default_factory=dict)
    environment_mode: Literal["shared", "separate"] = "shared"
    environment: Annotated[Any, _unsupported("a verifier's own environment table")] = None
    collect: Annotated[Any, _unsupported("collect commands")] = None


class SolutionConfig(Table):
    env: _Env = Field(default_factory=dict)


class EnvironmentConfig(Table):
    build_timeout_sec: Seconds = 600
    docker_image: Text | None = None
    cpus: Annotated[float, Field(ge=0.01)] | None = None
    memory_mb: _Megabytes | None = None
    memory: _Size | None = None
    storage_mb: int | None = None
    storage: _Size | None = None
    network_mode: _NetworkMode | None = None
    allow_internet: bool = True
    workdir: AbsolutePath | None = None
    env: _Env = Field(default_factory=dict)
    os: Annotated[str, _unsupported("systems other than Linux", "linux")] = "linux"
    allowed_hosts: Annotated[Any, _unsupported("allow lists")] = None
    gpus: Annotated[Any, _unsupported("GPUs")] = None
    gpu_types: Annotated[Any, _unsupported("GPUs")] = None
    tpu: Annotated[Any, _unsupported("TPUs")] = None
    mcp_servers: Annotated[Any, _unsupported("MCP servers")] = None
    skills_dir: Annotated[Any, _unsupported("skills")] = None
    healthcheck: Annotated[Any, _unsupported("health checks")] = None

    @property
    def has_network(self) -> bool:
        return self.network_mode == "public" if self.network_mode else self.allow_internet

    @property
    def memory_limit_mb(self) -> int | None:
        return self.memory_mb or self.memory


class Metadata(Table):
    model_config = ConfigDict(extra="allow")

    solvable: Settings | None = None


class TaskConfig(Table):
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
    steps: Annotated[Any, _unsupported("multi-step tasks")] = None
    multi_step_reward_strategy: Annotated[Any, _unsupported("multi-step tasks")] = None

    @property
    def settings(self) -> Settings:
        return self.metadata.solvable or Settings()

    @property
    def is_ours(self) -> bool:
        """Whether the task follows our rules, and so writes checks.json."""
        return self.metadata.solvable is not None

    @property
    def has_separate_verifier(self) -> bool:
        return self.verifier.environment_mode == "separate"
