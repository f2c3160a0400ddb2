"""The kinds of value that task.toml holds."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

MAX_SEED = 2**63 - 1


class Table(BaseModel):
    """A TOML table that takes no unknown key and converts no type."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, allow_inf_nan=False, defer_build=True
    )


def rule(holds: Callable[[str], object], message: str) -> AfterValidator:
    def validate(value: str) -> str:
        if "\0" in value or not holds(value):
            raise ValueError(f"{message}, not {value[:80]!r}")
        return value

    return AfterValidator(validate)


def _is_path(value: str, *, absolute: bool) -> bool:
    path = PurePosixPath(value)
    return (
        path.is_absolute() == absolute
        and ".." not in path.parts
        and value.isprintable()
        and not value.startswith("//")
    )


Text = Annotated[str, rule(lambda _: True, "must be text without NUL")]
Name = Annotated[
    str,
    rule(
        re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}").fullmatch,
        "must be up to 64 letters, digits, - and _",
    ),
]
AbsolutePath = Annotated[
    str, rule(lambda v: _is_path(v, absolute=True), "must be an absolute path without ..")
]
RelativePath = Annotated[
    str, rule(lambda v: _is_path(v, absolute=False), "must be a relative path without ..")
]
Env = dict[Annotated[str, rule(lambda v: v and "=" not in v, "must be a variable's name")], Text]
Positive = Annotated[float, Field(gt=0)]
Seconds = Annotated[float, Field(gt=0, le=2_000_000)]
