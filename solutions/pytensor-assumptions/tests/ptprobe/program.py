"""A graph as data, and the one walk over it that PyTensor, NumPy and the contract all use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Input:
    name: str
    shape: tuple[int, ...]
    dtype: str = "float64"
    static: bool = True  # If not, PyTensor is told only the lengths that are 1.
    tag: str | None = None


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Call:
    """An argument is a `Call`, a `Name`, a `Function`, a literal, or a list or slice of them."""

    op: str
    args: tuple[Any, ...]
    options: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Step:
    names: tuple[str, ...]
    value: Any
    line: int


@dataclass(frozen=True)
class Function:
    parameters: tuple[str, ...]
    steps: tuple[Step, ...]
    results: tuple[Any, ...]


@dataclass(frozen=True)
class Program:
    inputs: tuple[Input, ...]
    steps: tuple[Step, ...]
    outputs: tuple[str, ...] = ()
    differentiated: tuple[str, ...] = ()
    replacement: tuple[str, str] | None = None


class Semantics(Protocol):
    def apply(self, op: str, args: list[Any], options: dict[str, Any]) -> Any:
        """One value, or a tuple of them."""


class StepError(Exception):
    def __init__(self, line: int, cause: Exception) -> None:
        super().__init__(f"line {line}: {type(cause).__name__}: {cause}")


def run(steps: Sequence[Step], semantics: Semantics, given: Mapping[str, Any]) -> dict[str, Any]:
    values = dict(given)
    for step in steps:
        try:
            value = _evaluate(step.value, semantics, values)
            if isinstance(value, tuple) != (len(step.names) > 1):
                raise ValueError("give one name to each result")
            values.update(zip(step.names, as_tuple(value), strict=True))
        except StepError:
            raise
        except Exception as error:
            raise StepError(step.line, error) from error
    return values


def call(function: Function, semantics: Semantics, args: Sequence[Any]) -> list[Any]:
    if len(args) != len(function.parameters):
        raise ValueError(f"the function takes {len(function.parameters)} values, not {len(args)}")
    values = run(function.steps, semantics, dict(zip(function.parameters, args, strict=True)))
    return [_evaluate(result, semantics, values) for result in function.results]


def as_tuple(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def one_or_tuple(values: Sequence[Any]) -> Any:
    return values[0] if len(values) == 1 else tuple(values)


def map_leaves(function: Any, value: Any) -> Any:
    if isinstance(value, list):
        return [map_leaves(function, item) for item in value]
    if isinstance(value, dict):
        return {key: map_leaves(function, item) for key, item in value.items()}
    if isinstance(value, slice):
        return slice(*map_leaves(function, [value.start, value.stop, value.step]))
    return function(value)


def leaves_of(kind: type[T], value: Any) -> list[T]:
    found: list[Any] = []
    map_leaves(found.append, value)
    return [leaf for leaf in found if isinstance(leaf, kind)]


def _evaluate(expression: Any, semantics: Semantics, values: Mapping[str, Any]) -> Any:
    def leaf(item: Any) -> Any:
        if isinstance(item, Name):
            return values[item.name]
        if not isinstance(item, Call):
            return item
        args, options = map_leaves(leaf, [list(item.args), dict(item.options)])
        if item.op == "index" and isinstance(args[0], tuple):  # As in `qr(x)[0]`.
            return args[0][args[1][0]]
        return semantics.apply(item.op, args, options)

    return map_leaves(leaf, expression)
