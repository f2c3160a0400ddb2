"""Writes a set of overloads, and calls to it.

In the twin, overloads share an identifier only if they are versions of one function. So the
unpatched compiler chooses among versions, and `overloading` makes every other choice.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from random import Random

from mzverifier.markup import pair
from mzverifier.overloading import (
    Argument,
    Fit,
    Overload,
    Parameter,
    best_fits,
    have_same_types,
    is_generic,
    names,
    namesake_names,
    offers_bool_to_enum,
)
from mzverifier.sorts import COLOUR, GENERIC, INT, RECORD, SORTS, Sort

# Some are also the names of globals that defaults use.
_NAMES = ("a", "b", "c", "n", "m", "x", "rate")
_QUOTED_NAMES = ("'odd name'", "'if'")
_WEIGHTS = (1, 7, 31, 101, 211, 401)
_OVERLOAD_CHANGES = {"type": 6, "name": 3, "order": 1, "more": 2, "less": 1}
_VERSION_CHANGES = {"version": 4, "name": 1}


@dataclass(frozen=True)
class Style:
    overloads: int = 1
    has_only_versions: bool = False  # The overloads differ in `var`, `opt`, enums and names alone.
    has_vars: bool = False
    is_in_type_inst: bool = False  # Where the unpatched compiler cannot use `any` or a record.
    is_printable: bool = False  # With nothing that `--no-typecheck` prints wrongly today.


@dataclass
class Function:
    """`items` are the declarations that it and its calls need."""

    rng: Random
    name: str
    style: Style
    depth: int = 0
    overloads: list[Overload] = field(default_factory=list)
    items: list[str] = field(default_factory=list)
    helper_count: int = 0

    def __post_init__(self) -> None:
        chosen = self.rng.sample(self._names, self.rng.randint(1 + self.style.has_only_versions, 4))
        self.overloads.append(self._with_defaults([Parameter(n, self._sort()) for n in chosen]))
        while len(self.overloads) < self.style.overloads:
            new = self._with_defaults(self._varied(self.rng.choice(self.overloads)))
            if not any(_clash(new, other) for other in self.overloads):
                self.overloads.append(new)
        self.items += [self._declaration(overload) for overload in self.overloads]

    def call(self) -> str | None:
        """A call that the instruction gives one meaning. It is var if the style has vars."""
        for _ in range(50):
            arguments = self._arguments()
            if offers_bool_to_enum(self.overloads, arguments):
                continue
            fits = best_fits(self.overloads, arguments)
            if len(fits) != 1 or self._may_go_elsewhere(fits[0], arguments):
                continue
            if not self.style.has_only_versions or self._leaves_a_choice(fits[0], arguments):
                return pair(self._written(arguments), self._positional(fits[0], arguments))
        return None

    def wrong_call(self) -> str | None:
        """A call that no overload fits, or that is ambiguous."""
        wants_ambiguity = self.style.overloads > 1
        for _ in range(50):
            arguments = self._arguments()
            if not wants_ambiguity:
                arguments = self._spoiled(arguments)
            if offers_bool_to_enum(self.overloads, arguments):
                continue
            fits = best_fits(self.overloads, arguments)
            if self._is_ambiguous(fits) if wants_ambiguity else not fits:
                return self._written(arguments)
        return None

    @property
    def _names(self) -> tuple[str, ...]:
        return _NAMES if self.style.is_printable else _NAMES + _QUOTED_NAMES

    @property
    def _sorts(self) -> list[Sort]:
        return [
            sort
            for sort in SORTS
            if (self.style.has_vars or not sort.is_var)
            and not (self.style.is_printable and sort in (COLOUR, RECORD))
            and not (self.style.is_in_type_inst and sort == RECORD)
        ]

    def _sort(self) -> Sort:
        if self.style.has_only_versions:
            return self.rng.choice(self._versions_of(self.rng.choice([INT, INT, *self._sorts])))
        likely = [sort for sort in self._sorts if sort.is_var or sort == INT]
        return self.rng.choice(self.rng.choice([likely, self._sorts]))

    def _versions_of(self, sort: Sort) -> list[Sort]:
        return [it for it in self._sorts if it.fixed == sort.fixed]

    def _value(self, sort: Sort) -> tuple[Sort, str]:
        subsorts = [it for it in self._sorts if it.is_subtype_of(sort)]
        sort = self.rng.choice(subsorts if sort == GENERIC else [sort, self.rng.choice(subsorts)])
        if sort == INT and self.depth < 2 and self.rng.random() < 0.25:
            self.helper_count += 1
            style = replace(self.style, overloads=min(2, self.style.overloads), has_vars=False)
            style = replace(style, has_only_versions=False)
            helper = Function(self.rng, f"{self.name}_{self.helper_count}", style, self.depth + 1)
            if call := helper.call():
                self.items += helper.items
                return sort, f"{call} mod 5"
        text = self.rng.choice(sort.values)
        return sort, text.replace("@m", "@n") if self.style.is_in_type_inst else text

    def _with_defaults(self, parameters: Sequence[Parameter]) -> Overload:
        required = self.rng.randint(0, len(parameters))
        return tuple(
            replace(p, default=None if place < required else self._default(p.sort))
            for place, p in enumerate(parameters)
        )

    def _default(self, sort: Sort) -> str:
        if sort.is_opt and self.rng.random() < 0.5:
            return "<>"
        return self._value(sort)[1].replace("@", "")

    def _varied(self, overload: Overload) -> list[Parameter]:
        rng, parameters = self.rng, list(overload)
        weights = _VERSION_CHANGES if self.style.has_only_versions else _OVERLOAD_CHANGES
        for change in rng.choices([*weights], [*weights.values()], k=2):
            place = rng.randrange(len(parameters))
            old = parameters[place]
            unused = [name for name in self._names if name not in names((*parameters,))]
            if change == "version":
                parameters[place] = replace(old, sort=rng.choice(self._versions_of(old.sort)))
            elif change == "type":
                related = [
                    s for s in self._sorts if s.is_subtype_of(old.sort) or old.sort.is_subtype_of(s)
                ]
                if not is_generic((*parameters,)):
                    related.append(GENERIC)
                parameters[place] = replace(old, sort=rng.choice(related))
            elif change == "name":
                parameters[place] = replace(old, name=rng.choice(unused))
            elif change == "order":
                rng.shuffle(parameters)
            elif change == "more" and len(parameters) < len(_WEIGHTS):
                parameters.append(Parameter(rng.choice(unused), self._sort()))
            elif change == "less" and len(parameters) > 1:
                parameters.pop()
        return parameters

    def _twin_name(self, overload: Overload) -> str:
        def identity(it: Overload) -> object:
            return [p.sort.fixed for p in it], namesake_names(it, self.overloads)

        return f"{self.name}_v{[*map(identity, self.overloads)].index(identity(overload))}"

    def _declaration(self, overload: Overload) -> str:
        """The result tells which overload ran, and with what."""
        parameters = ", ".join(
            f"{p.sort}: {p.name}" + pair(f" = {p.default}" if p.default else "", "")
            for p in overload
        )
        terms = [
            f"{weight} * ({p.sort.digest.replace('P', p.name)})"
            for weight, p in zip(_WEIGHTS, overload, strict=False)
        ]
        result = "var int" if any(p.sort.is_var for p in overload) else "int"
        body = " + ".join([str(1009 * self.overloads.index(overload)), *terms])
        name = pair(self.name, self._twin_name(overload))
        return f"function {result}: {name}({parameters}) =⏎{body};"

    def _arguments(self) -> list[Argument]:
        rng, overload = self.rng, self.rng.choice(self.overloads)
        positional_count = rng.randint(0, rng.randint(0, len(overload)))
        named = [p for p in overload[positional_count:] if p.default is None or rng.random() < 0.4]
        rng.shuffle(named)
        return [
            *(Argument(None, *self._value(p.sort)) for p in overload[:positional_count]),
            *(Argument(p.name, *self._value(p.sort)) for p in named),
        ]

    def _spoiled(self, arguments: list[Argument]) -> list[Argument]:
        rng, extra = self.rng, self._value(self._sort())
        unused = [name for name in self._names if name not in [a.name for a in arguments]]
        if not arguments or rng.random() < 0.4:
            return [*arguments, Argument(rng.choice(unused), *extra)]
        place = rng.randrange(len(arguments))
        retyped = [Argument(arguments[place].name, *extra)] if rng.random() < 0.5 else []
        return [*arguments[:place], *retyped, *arguments[place + 1 :]]

    def _is_ambiguous(self, fits: Sequence[Fit]) -> bool:
        if len(fits) < 2:
            return False
        is_tie = len({fit.sorts for fit in fits}) == 1
        has_namesake = any(namesake_names(fit.overload, self.overloads) for fit in fits)
        is_in_one_order = len({fit.places for fit in fits}) == 1
        return fits[0].needs_default or not is_in_one_order or (is_tie and has_namesake)

    def _leaves_a_choice(self, fit: Fit, arguments: Sequence[Argument]) -> bool:
        """Whether another version could take the written arguments, once they are fixed."""
        return any(
            other != fit.overload
            and self._twin_name(other) == self._twin_name(fit.overload)
            and all(
                replace(argument.sort, is_var=False).is_subtype_of(other[place].sort)
                for place, argument in zip(fit.places, arguments, strict=True)
            )
            for other in self.overloads
        )

    def _may_go_elsewhere(self, fit: Fit, arguments: Sequence[Argument]) -> bool:
        """Whether the call may run another overload than it does in the twin."""
        chosen = fit.overload
        is_as_today = not fit.needs_default and not any(a.name for a in arguments)
        is_fixed = all(p.sort.without_enum == p.sort.fixed for p in chosen)
        for other in self.overloads:
            if self._twin_name(other) == self._twin_name(chosen):
                # Whether a version for an enum takes other integers depends on the phase today.
                if any(p.sort != o.sort == COLOUR for p, o in zip(chosen, other, strict=True)):
                    return True
                continue
            is_apart = namesake_names(other, self.overloads) != namesake_names(
                chosen, self.overloads
            )
            if len(other) != len(chosen) or is_apart:
                continue
            sorts = [(p.sort.fixed, o.sort) for p, o in zip(chosen, other, strict=True)]
            is_concrete_version = all(a in (GENERIC, b.fixed) for a, b in sorts)
            if is_generic(chosen) and (is_as_today or is_concrete_version):
                return True
            takes_fixed_values = all(a.is_subtype_of(b.without_enum) for a, b in sorts)
            if is_as_today and not is_fixed and takes_fixed_values:
                return True
        return False

    def _written(self, arguments: Sequence[Argument]) -> str:
        texts = [
            a.text if a.name is None else f"{self._spelled(a.name)}: {a.text}" for a in arguments
        ]
        trailing_comma = "," if texts and self.rng.random() < 0.1 else ""
        return f"{self.name}({', '.join(texts)}{trailing_comma})"

    def _spelled(self, name: str) -> str:
        return f"'{name}'" if name.isalpha() and self.rng.random() < 0.1 else name

    def _positional(self, fit: Fit, arguments: Sequence[Argument]) -> str:
        given = {place: a.text for place, a in zip(fit.places, arguments, strict=True)}
        texts = [given.get(place) or str(p.default) for place, p in enumerate(fit.overload)]
        return f"{self._twin_name(fit.overload)}({', '.join(texts)})"


def _clash(first: Overload, second: Overload) -> bool:
    return have_same_types(first, second) and (names(first) == names(second) or is_generic(first))
