"""Our own part of task.toml: [metadata.solvable]."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, JsonValue, model_validator

from solvable.kit.check import Bound, is_within
from solvable.kit.sandbox import SandboxLimits
from solvable.task.fields import (
    MAX_SEED,
    AbsolutePath,
    Env,
    Name,
    Positive,
    RelativePath,
    Table,
    Text,
    rule,
)

_BUNDLE_FOLDERS = ("starter/", "solution/", "tests/")
_BundlePath = Annotated[
    RelativePath,
    rule(lambda v: v.startswith(_BUNDLE_FOLDERS), "must start with starter/, solution/ or tests/"),
]
_Command = Annotated[list[Text], Field(min_length=1)]
_FileName = Annotated[str, rule(re.compile(r"\w[\w.+~-]*").fullmatch, "must be a plain name")]
_Pattern = Annotated[str, rule(lambda v: v and "/" not in v, "must match a file's name, without /")]
_Sha256 = Annotated[str, rule(re.compile("[0-9a-fA-F]{64}").fullmatch, "must be 64 hex digits")]


class GateSettings(Table):
    limit: float
    target: float | None = None
    unit: str = ""
    bound: Bound = "upper"

    @model_validator(mode="after")
    def _target_is_within_limit(self) -> Self:
        if self.target is not None and not is_within(self.target, self.limit, self.bound):
            relation = "be under" if self.bound == "lower" else "exceed"
            raise ValueError(f"target {self.target:g} must not {relation} limit {self.limit:g}")
        return self


class ScoreSettings(Table):
    check: Name


class Hook(Table):
    image: Name
    command: _Command


class Hooks(Table):
    check_data: Hook | None = None
    plot: Hook | None = None
    bench: Hook | None = None


class CalibrationSettings(Table):
    """`waits` counts how often one grading can spend a gate or a parameter, in seconds, in full."""

    limits: list[Name] = Field(default_factory=list)
    waits: dict[Name, Positive] = Field(default_factory=dict)
    factors: dict[Name, Positive] = Field(default_factory=dict)


class AuditSettings(Table):
    """`harmless` says, by a mutant's name, why it may pass."""

    harmless: dict[Name, Text] = Field(default_factory=dict)


class SandboxSettings(Table):
    """The greatest are what an engine's container can be counted on to allow."""

    files: Annotated[int, Field(ge=1)] = SandboxLimits.files
    size_mb: Annotated[int, Field(ge=1, le=1 << 20)] = SandboxLimits.size_mb
    open_files: Annotated[int, Field(ge=16, le=1 << 20)] = SandboxLimits.open_files
    processes: Annotated[int, Field(ge=1, le=4000)] = SandboxLimits.processes


class UpstreamSource(Table):
    """One archive, unpacked into the folder `into` of the tree."""

    registry: Literal["debian", "pypi", "cargo"]
    package: _FileName
    version: _FileName
    sha256: _Sha256
    file: _FileName | None = None
    into: RelativePath = "."

    @property
    def file_name(self) -> str:
        """As declared, or else as its registry usually calls it."""
        usual = {
            "debian": f"{self.package}_{self.version}.orig.tar.gz",
            "pypi": f"{re.sub('[-_.]+', '_', self.package).lower()}-{self.version}.tar.gz",
            "cargo": f"{self.package}-{self.version}.crate",
        }
        return self.file or usual[self.registry]


class UpstreamSuite(Table):
    folder: RelativePath
    tests: Annotated[int, Field(ge=1)]
    commands: list[Text] = Field(default_factory=list)
    hidden: list[_Pattern] = Field(default_factory=list)


class UpstreamSettings(Table):
    """docs/upstream.md explains each key."""

    tree: AbsolutePath
    sources: Annotated[list[UpstreamSource], Field(min_length=1)]
    prepare: Text = ""
    build: Text = "true"
    build_folders: list[_FileName] = Field(default_factory=list)
    env: Env = Field(default_factory=dict)
    accept: Annotated[dict[RelativePath, list[_Pattern]], Field(min_length=1)]
    suites: dict[Name, UpstreamSuite] = Field(default_factory=dict)


class LintSettings(Table):
    """`command` takes the place of the usual run of mypy."""

    image: Name | None = None
    command: _Command | None = None
    clang_format: list[RelativePath] = Field(default_factory=list)
    untyped_imports: list[Text] = Field(default_factory=list)


class DevelopmentSettings(Table):
    """How the repository lints and tests the task. Paths start at the repository's root."""

    image: Name | None = None
    python_paths: list[RelativePath] = Field(default_factory=list)
    folders: list[RelativePath] = Field(default_factory=list)
    lint: LintSettings = Field(default_factory=LintSettings)
    nightly: list[_Command] = Field(default_factory=list)
    shared_data: Name | None = None
    in_make_test: bool = False
    cold_minutes: Positive = 20


class Settings(Table):
    """With `image`, the task is a source to assemble; without, it is already a bundle."""

    domain: str = ""
    revision: Annotated[int, Field(ge=1)] = 1
    image: Name | None = None
    verifier_image: Name | None = None
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] | None = None
    artifact_limit_mb: Positive = 256
    score: ScoreSettings | None = None
    gates: dict[Name, GateSettings] = Field(default_factory=dict)
    parameters: dict[Name, JsonValue] = Field(default_factory=dict)
    bundle: dict[_BundlePath, RelativePath] = Field(default_factory=dict)
    hooks: Hooks = Field(default_factory=Hooks)
    calibration: CalibrationSettings = Field(default_factory=CalibrationSettings)
    audit: AuditSettings = Field(default_factory=AuditSettings)
    sandbox: SandboxSettings = Field(default_factory=SandboxSettings)
    upstream: UpstreamSettings | None = None
    development: DevelopmentSettings = Field(default_factory=DevelopmentSettings)
