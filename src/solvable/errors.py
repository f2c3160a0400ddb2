"""The errors that library code raises. Each message says what to do next."""

import difflib
import errno
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_UNSUPPORTED = "solvable does not support"


class UsageError(Exception):
    """The user's input is wrong; running again cannot help."""


class InfrastructureError(Exception):
    """The engine, an image or the verifier broke; never the submission's fault."""


class OutageError(InfrastructureError):
    """No trial can run until the user mends the machine, so none is tried again."""


class SilentEngineError(OutageError):
    """The engine has stopped answering."""


def is_full_disk(error: OSError) -> bool:
    return error.errno in (errno.ENOSPC, errno.EDQUOT)


def full_disk(detail: object) -> OutageError:
    return OutageError(f"the disk is full ({detail}); make room, as with `solvable clean`")


@dataclass(frozen=True)
class Problem:
    """One thing wrong with a task. `place` is a key or a line, or empty for the whole file."""

    file: Path
    place: str
    message: str

    def __str__(self) -> str:
        return ": ".join(part for part in (str(self.file), self.place, self.message) if part)


def unsupported(feature: str, remedy: str = "run this task with Harbor") -> str:
    """The message of a problem that is ours, not the task's."""
    return f"{_UNSUPPORTED} {feature}; {remedy}"


class InvalidTaskError(UsageError):
    def __init__(self, problems: Sequence[Problem]) -> None:
        self.problems = tuple(problems)
        count = "1 problem" if len(problems) == 1 else f"{len(problems)} problems"
        super().__init__("\n  ".join([f"the task has {count}:", *map(str, problems)]))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.problems,)


class UnsupportedTaskError(InvalidTaskError):
    """The task may be sound, but it asks for something that solvable cannot give."""


def refusal(problems: Sequence[Problem]) -> InvalidTaskError:
    is_sound = all(problem.message.startswith(_UNSUPPORTED) for problem in problems)
    return (UnsupportedTaskError if is_sound else InvalidTaskError)(list(dict.fromkeys(problems)))


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown `word`: the nearest choice, or all of them."""
    known = sorted(choices)
    if nearest := difflib.get_close_matches(word[:100].lower(), known, n=1):
        return f"did you mean {nearest[0]}?"
    return f"choose from: {', '.join(known)}" if known else "there are none"
