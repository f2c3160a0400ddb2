"""A Haxe program with the output that it must give, and the ways to compile it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Program:
    """`modules` are sources by module name, and `entry` is the static function to call."""

    name: str
    modules: Mapping[str, str]
    entry: str
    expected: str = ""


@dataclass(frozen=True)
class Setup:
    name: str
    is_js: bool
    flags: tuple[str, ...]


_PLAIN = ("-dce", "no")
_OPTIMIZED = ("-dce", "full", "-D", "analyzer-optimize")
SETUPS = (
    Setup("eval", False, _PLAIN),
    Setup("js", True, _PLAIN),
    Setup("eval-optimized", False, _OPTIMIZED),
    Setup("js-optimized", True, (*_OPTIMIZED, "-D", "js-es=6")),
)


def read_support(*names: str) -> dict[str, str]:
    """Modules of tests/support, by name."""
    paths = [TESTS / "support" / f"{name}.hx" for name in names]
    return {path.stem: path.read_text(encoding="utf-8") for path in paths}
