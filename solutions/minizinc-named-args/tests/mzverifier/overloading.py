"""The instruction's rules for choosing an overload, on the generator's own types."""

from collections.abc import Sequence
from dataclasses import dataclass

from mzverifier.sorts import COLOUR, GENERIC, Sort


@dataclass(frozen=True)
class Parameter:
    name: str
    sort: Sort
    default: str | None = None


@dataclass(frozen=True)
class Argument:
    name: str | None
    sort: Sort
    text: str


Overload = tuple[Parameter, ...]


@dataclass(frozen=True)
class Fit:
    """`places` holds, for each written argument, the index of its parameter."""

    overload: Overload
    places: tuple[int, ...]
    sorts: tuple[Sort, ...]

    @property
    def needs_default(self) -> bool:
        return len(self.places) < len(self.overload)

    def is_more_specific_than(self, other: "Fit") -> bool:
        if self.sorts == other.sorts:
            return is_generic(other.overload) and not is_generic(self.overload)
        return all(map(Sort.is_subtype_of, self.sorts, other.sorts))


def names(overload: Overload) -> tuple[str, ...]:
    return tuple(parameter.name for parameter in overload)


def is_generic(overload: Overload) -> bool:
    return any(parameter.sort == GENERIC for parameter in overload)


def have_same_types(first: Overload, second: Overload) -> bool:
    return [p.sort.without_enum for p in first] == [p.sort.without_enum for p in second]


def namesake_names(overload: Overload, overloads: Sequence[Overload]) -> tuple[str, ...] | None:
    """The names that set this overload apart, if it is a namesake or a version of one."""
    is_apart = not is_generic(overload) and any(
        names(version) == names(overload) != names(other) and have_same_types(version, other)
        for version in overloads
        for other in overloads
    )
    return names(overload) if is_apart else None


def best_fits(overloads: Sequence[Overload], arguments: Sequence[Argument]) -> list[Fit]:
    """What is left after the instruction's third step."""
    fits = [fit for overload in overloads if (fit := _fit(overload, arguments))]
    fits = [fit for fit in fits if not fit.needs_default] or fits
    return [fit for fit in fits if not any(other.is_more_specific_than(fit) for other in fits)]


def offers_bool_to_enum(overloads: Sequence[Overload], arguments: Sequence[Argument]) -> bool:
    """MiniZinc 2.9.2 accepts that, though its language does not. So no case may rest on it."""
    return any(
        argument.sort.base == "bool" and place < len(overload) and overload[place].sort == COLOUR
        for overload in overloads
        for argument, place in zip(arguments, _places(overload, arguments), strict=True)
    )


def _places(overload: Overload, arguments: Sequence[Argument]) -> list[int]:
    places = {name: place for place, name in enumerate(names(overload))}
    return [
        place if argument.name is None else places.get(argument.name, len(overload))
        for place, argument in enumerate(arguments)
    ]


def _fit(overload: Overload, arguments: Sequence[Argument]) -> Fit | None:
    taken = _places(overload, arguments)
    required = {place for place, parameter in enumerate(overload) if parameter.default is None}
    if len(set(taken)) < len(taken) or not required <= set(taken) <= set(range(len(overload))):
        return None
    given = [argument.sort for argument in arguments]
    declared = [overload[place].sort for place in taken]
    if not all(map(Sort.is_subtype_of, given, declared)):
        return None
    sorts = [g.without_enum if d == GENERIC else d for g, d in zip(given, declared, strict=True)]
    return Fit(overload, tuple(taken), tuple(sorts))
