"""The kinds of value that options take."""

import contextlib
import math
import os
import re
from argparse import Action, ArgumentError, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable


def seed(text: str) -> int:
    if not re.fullmatch("[0-9]{1,19}", text) or int(text) >= 2**63:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to 2^63 - 1")
    return int(text)


def image(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/:@-]*", text):
        raise ArgumentTypeError(f"{text!r} is not an image's name, such as debian:12")
    return text


class BaseChoice(Action):
    """`NEW` goes to `base`, and each `OLD=NEW` to `bases`."""

    def __call__(
        self, parser: ArgumentParser, arguments: Namespace, text: object, option: str | None = None
    ) -> None:
        old, equals, new = str(text).rpartition("=")
        try:
            image(new)
        except ArgumentTypeError as error:
            raise ArgumentError(self, str(error)) from error
        if not equals:
            arguments.base = new
        elif not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/:@*-]*", old):
            raise ArgumentError(self, f"{text!r} is not OLD=NEW, such as ubuntu:24.04=debian:13")
        elif arguments.bases.get(old, new) != new:
            raise ArgumentError(self, f"{old} is given two replacements; keep one")
        else:
            arguments.bases = {**arguments.bases, old: new}


def job_name(text: str) -> tuple[str, str]:
    """Either half may hold an `=`, so the path is the longest start that exists."""
    splits = [(text[:at], text[at + 1 :]) for at in range(len(text))[::-1] if text[at] == "="]
    found = [split for split in splits if os.path.exists(split[0])]
    path, name = [*found, *splits, ("", "")][0]
    if not path or not name.strip():
        raise ArgumentTypeError(f"{text!r} is not PATH=NAME, such as jobs/monday=baseline")
    return path, name.strip()


def count(least: int, most: int = 100_000) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch("[0-9]{1,9}", text) or not least <= int(text) <= most:
            raise ArgumentTypeError(f"{text!r} is not a whole number from {least} to {most}")
        return int(text)

    return parse


def number(above: float = -math.inf, below: float = math.inf) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if above < float(text) < below:
                return float(text)
        except ValueError:
            pass
        bounds = [f"{w} {x:g}" for w, x in (("over", above), ("under", below)) if math.isfinite(x)]
        raise ArgumentTypeError(f"{text!r} is not a number {' and '.join(bounds)}".strip())

    return parse


def minutes(text: str) -> float:
    with contextlib.suppress(ValueError):
        if 0 <= float(text) < math.inf:
            return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number of minutes, 0 or more")


def factor(text: str) -> tuple[str, float]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=NUMBER, such as headroom=3")
    return name.strip().replace("-", "_"), number(above=0)(value)
