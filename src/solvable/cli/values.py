"""The kinds of value that options take."""

import math
import re
from argparse import ArgumentTypeError
from collections.abc import Callable


def seed(text: str) -> int:
    if not re.fullmatch("[0-9]{1,19}", text) or int(text) >= 2**63:
        raise ArgumentTypeError(f"{text!r} is not a whole number from 0 to 2^63 - 1")
    return int(text)


def image(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._/:@-]*", text):
        raise ArgumentTypeError(f"{text!r} is not an image's name, such as debian:12")
    return text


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


def factor(text: str) -> tuple[str, float]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=NUMBER, such as headroom=3")
    return name.strip().replace("-", "_"), number(above=0)(value)
