"""A program to grade, and where its truth comes from."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

LIBRARY, MAIN = "lib.ml", "main.ml"
Files = Mapping[str, str]
Way = Literal["typing", "bytecode", "native", "principal", "toplevel", "interface", "reprinted"]
FIRST_STAGE_WAYS: tuple[Way, ...] = ("typing", "bytecode", "principal", "interface", "reprinted")
BOOTSTRAPPED_WAYS: tuple[Way, ...] = ("native", "toplevel")

_PAIR = re.compile("«([^«‖»]*)‖([^«‖»]*)»")


@dataclass(frozen=True)
class Outcome:
    """`summary` is compared. `log` only explains it."""

    summary: str
    log: str = field(default="", compare=False)
    is_crash: bool = False

    @classmethod
    def prints(cls, output: str) -> "Outcome":
        return cls(f"prints {output!r}")

    @classmethod
    def rejected(cls, file: str, line: int, log: str = "") -> "Outcome":
        return cls(f"is rejected at {file}:{line}", log)

    @property
    def is_rejection(self) -> bool:
        return self.summary.startswith("is rejected")


@dataclass(frozen=True)
class Case:
    """`truth` is an outcome, or a twin that the unpatched compiler is given in the same ways."""

    name: str
    files: Files
    truth: Outcome | Files
    ways: tuple[Way, ...]
    options: tuple[str, ...] = ()

    @classmethod
    def twinned(
        cls, name: str, marked: Files, ways: tuple[Way, ...], options: tuple[str, ...] = ()
    ) -> "Case":
        """`marked` has both texts, as `pair` joins them."""
        files, twin = (
            {file: _PAIR.sub(side, text) for file, text in marked.items()}
            for side in (r"\1", r"\2")
        )
        return cls(name, files, twin, ways, options)


def in_ways(cases: Iterable[Case], ways: Collection[Way]) -> list[Case]:
    """Those that have any of these ways, with no other."""
    narrowed = (replace(it, ways=tuple(way for way in it.ways if way in ways)) for it in cases)
    return [case for case in narrowed if case.ways]


def pair(with_feature: str, in_twin: str) -> str:
    return with_feature if with_feature == in_twin else f"«{with_feature}‖{in_twin}»"
