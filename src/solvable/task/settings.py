"""Our own part of task.toml: [metadata.solvable]."""

from typing import Annotated, Self

from pydantic import Field, JsonValue, model_validator

from solvable.task.fields import MAX_SEED, Name, Positive, RelativePath, Table, Text, rule

_BUNDLE_FOLDERS = ("starter/", "solution/", "tests/")
_BundlePath = Annotated[
    RelativePath,
    rule(lambda v: v.startswith(_BUNDLE_FOLDERS), "must start with starter/, solution/ or tests/"),
]


class GateSettings(Table):
    limit: float
    target: float | None = None
    unit: str = ""

    @model_validator(mode="after")
    def _target_is_within_limit(self) -> Self:
        if self.target is not None and self.target > self.limit:
            raise ValueError(f"target {self.target:g} must not exceed limit {self.limit:g}")
        return self


class ScoreSettings(Table):
    check: Name


class Hook(Table):
    image: Name
    command: Annotated[list[Text], Field(min_length=1)]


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


class Settings(Table):
    """With `image`, the task is a source to assemble; without, it is already a bundle."""

    domain: str = ""
    image: Name | None = None
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] | None = None
    artifact_limit_mb: Positive = 256
    score: ScoreSettings | None = None
    gates: dict[Name, GateSettings] = Field(default_factory=dict)
    parameters: dict[Name, JsonValue] = Field(default_factory=dict)
    bundle: dict[_BundlePath, RelativePath] = Field(default_factory=dict)
    hooks: Hooks = Field(default_factory=Hooks)
    calibration: CalibrationSettings = Field(default_factory=CalibrationSettings)
    audit: AuditSettings = Field(default_factory=AuditSettings)
