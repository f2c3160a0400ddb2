"""Asks how two similar types relate. In the twin, each parameter is the method of an object."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from mlverifier.case import LIBRARY, MAIN, Case, pair
from mlverifier.ml_types import (
    BOOL,
    INT,
    LIST,
    PAIR,
    Arrow,
    Con,
    Poly,
    Type,
    Var,
    free_variables,
    map_parts,
    show,
    substitute,
    walk,
    with_methods,
)

# A cycle through a twin's object would be allowed in any case.
_OPTIONS = ("-rectypes",)
_FREE = ("x", "y")
# So few that one shadows another, or has the name that a printer would give to a free variable.
_BOUND = ("a", "b", "c")
_NARROW, _WIDE = Con("[ `A ]"), Con("[ `A | `B ]")
_DROPPED = "{} dropped"
_ABBREVIATIONS = ("{} same", _DROPPED)
_TAGGED, _MORE_TAGGED = "[ `A of {} ]", "[ `A of {} | `B of {} ]"
# `_named` puts a name of its own for each `@`.
_RECURSIVE = ("(< next : @; get : {} > as @)", "([ `Next of @ | `A of {} ] as @)")
_FORMS = (
    *(LIST, PAIR, "{} ref", "{} sealed", "< get : {} >", _TAGGED, _MORE_TAGGED),
    *(*_ABBREVIATIONS, *_RECURSIVE),
)
_PRELUDE = (
    "type 'a same = 'a type 'a dropped = int type (_, _) eq = Refl : ('a, 'a) eq "
    "module Sealed : sig type 'a t end = struct type 'a t = int end type 'a sealed = 'a Sealed.t"
)
_QUESTIONS = {
    "unified": "let f (v : {one}) : {other} = v",
    "included": "module F (X : sig val v : {one} end) : sig val v : {other} end = X",
    "equal": "module M : sig type ('x, 'y) t = {other} end = struct type ('x, 'y) t = {one} end",
    "coerced": "let f v = (v : {one} :> {other})",
    "coerced-in-a-list": "let f v = (v : {one} list :> {other} list)",
    "coerced-from-inferred": "let f (v : {one}) = (v :> {other})",
    "covariant": "type (+'x, 'y) t = {one}",
    "contravariant": "type (-'x, 'y) t = Wrapped of {one}",
    "refuted": "let f : ({one}, {other}) eq option -> unit = function None -> () | Some _ -> .",
    "refuted-by-declaration": "module P = struct type t = C of ({one}) end "
    "module Q = struct type t = C of ({other}) end "
    "let f : (P.t, Q.t) eq option -> unit = function None -> () | Some _ -> .",
    "cast": "let f : type x y. ({one}, {other}) eq -> {one} -> {other} = fun Refl v -> v",
}


def relation(seed: int, number: int) -> Case:
    question = list(_QUESTIONS)[number % len(_QUESTIONS)]
    name = f"{question}-{seed}-{number}"
    rng = Random(name)
    one = other = _function(rng, _FREE, depth=3)
    is_about_gadts = question.startswith(("refuted", "cast"))
    if is_about_gadts and rng.random() < 0.3:  # An abstract type may drop the variable.
        phantom = Poly(("a",), Con(PAIR, (Con("{} sealed", (Var("a"),)), _type(rng, _FREE, 1))))
        one = other = Arrow("", phantom, _type(rng, _FREE, 1))
    for _ in range(rng.choice((1, 1, 2))):
        other = _changed(rng, other)
    if is_about_gadts:
        names = _FREE if question == "cast" else ("int", "Buffer.t sealed")
        rigid = dict(zip(_FREE, map(Con, names), strict=True))
        one, other = substitute(one, rigid), substitute(other, rigid)
    one, other = rng.sample((one, other), 2)
    text = _QUESTIONS[question].format(one=_both(one, "s"), other=_both(other, "t"))
    return Case.twinned(name, {MAIN: f"{_PRELUDE}\n{text}\n"}, ("typing",), _OPTIONS)


def printed_type(seed: int, number: int) -> Case:
    """An interface matches its implementation only if their module types are the same."""
    name = f"printed-{seed}-{number}"
    rng = Random(name)
    function = _function(rng, _FREE, depth=4)
    if number % 5 == 0:  # An alias that holds a quantified variable is too rare to leave to chance.
        cycle = Con(rng.choice(_RECURSIVE), (Var("a"),))
        function = Arrow("", Poly(("a",), Arrow("", cycle, Var("a"))), function)
    ty = _both(function, "s")
    lines = (
        _PRELUDE,
        f"type ('x, 'y) t = {ty}",
        f"module type S = sig val v : {ty} end",
        f"module type Twice = sig val v : ({ty} as 'whole) * 'whole end",
        f"module Inferred () = struct let v x = (x : (_, _) t :> {ty}) end",
        "module type Of_inferred = module type of Inferred ()",
        f"module Shared () = struct let v (x : {ty}) = (x, [x]) end",
        "module type Of_shared = module type of Shared ()",
    )
    return Case.twinned(name, {LIBRARY: "\n".join(lines), MAIN: ""}, ("interface",))


def _both(ty: Type, alias_prefix: str) -> str:
    ty = _named(_without_dropped_variables(ty), (f"'{alias_prefix}{n}" for n in itertools.count()))
    return pair(show(ty), show(with_methods(ty)))


def _named(ty: Type, aliases: Iterator[str]) -> Type:
    if isinstance(ty, Con) and ty.form in _RECURSIVE:
        ty = replace(ty, form=ty.form.replace("@", next(aliases)))
    return map_parts(lambda part: _named(part, aliases), ty)


def _without_dropped_variables(ty: Type) -> Type:
    """OCaml 5.3.0 can lose track of a free variable that an abbreviation drops in a method."""
    if isinstance(ty, Con) and ty.form == _DROPPED:
        return substitute(ty, dict.fromkeys(_FREE, INT))
    return map_parts(_without_dropped_variables, ty)


def _type(rng: Random, variables: tuple[str, ...], depth: int) -> Type:
    if depth <= 0 or rng.random() < 0.3:
        leaves: list[Type] = [INT, BOOL, _NARROW, _WIDE, *map(Var, variables[-2:] * 3 + variables)]
        return rng.choice(leaves)
    if rng.random() < 0.55:
        return _function(rng, variables, depth - 1, chance=0.3)
    form = rng.choice(_FORMS)
    return Con(form, tuple(_type(rng, variables, depth - 1) for _ in range(form.count("{}"))))


def _function(rng: Random, variables: tuple[str, ...], depth: int, chance: float = 1) -> Type:
    """`chance` is that of a polymorphic parameter."""
    parameter = _type(rng, variables, depth)
    if rng.random() < chance:
        bound = tuple(rng.sample(_BOUND, rng.choice((1, 1, 2))))
        parameter = Poly(bound, _type(rng, (*variables, *bound), max(1, depth - 1)))
    if rng.random() < chance / 10:
        row = Con(rng.choice(("([> `A ] as {})", "(< get : int; .. > as {})")), (Var("r"),))
        nested = Poly(("c",), Arrow("", Var("c"), row))
        parameter = Poly(("r",), Arrow("", rng.choice((row, nested)), rng.choice((Var("r"), INT))))
    return Arrow(rng.choice(("", "", "", "l")), parameter, _type(rng, variables, depth - 1))


def _changed(rng: Random, ty: Type) -> Type:
    """One part of it is changed, and mostly a parameter."""
    places = [it for it in walk(ty) if not isinstance(it, Poly)]
    weights = [1 + 8 * (isinstance(it, Arrow) and isinstance(it.parameter, Poly)) for it in places]
    [place] = rng.choices(places, weights)

    def visit(part: Type) -> Type:
        return rng.choice(_variants(rng, part)) if part is place else map_parts(visit, part)

    return visit(ty)


def _variants(rng: Random, ty: Type) -> list[Type]:
    if ty == Var("r"):
        return [ty]  # After `as`, nothing else can stand.
    variants: list[Type] = [Var(rng.choice(_FREE)), Con(rng.choice(_ABBREVIATIONS), (ty,))]
    if ty in (_NARROW, _WIDE):
        variants += [_WIDE if ty == _NARROW else _NARROW] * 4
    if isinstance(ty, Con) and ty.form in (_TAGGED, _MORE_TAGGED):
        first, *rest = ty.arguments
        variants += [Con(_TAGGED, (first,)) if rest else Con(_MORE_TAGGED, (first, first))] * 6
    if isinstance(ty, Arrow):
        variants += [replace(ty, parameter=it) for it in _parameter_variants(rng, ty.parameter)]
    return variants


def _parameter_variants(rng: Random, parameter: Type) -> list[Type]:
    if not isinstance(parameter, Poly):
        return [Poly(("u",), parameter), Poly(("u",), substitute(parameter, {"x": Var("u")}))]
    variables, body = parameter.variables, parameter.body
    first, *rest = variables
    variants: list[Type] = [
        Poly((*variables[::-1], "unused"), body),
        Poly((*rest, "renamed"), substitute(body, {first: Var("renamed")})),
        Var(rng.choice(_FREE)),
    ]
    if first != "r":
        for stand_in in (INT, Var(rng.choice(_FREE)), Var(variables[-1])):
            instance = substitute(body, {first: stand_in})
            is_closed = not set(variables) & set(free_variables(instance))
            variants.append(instance if is_closed else Poly(variables, instance))
    return variants
