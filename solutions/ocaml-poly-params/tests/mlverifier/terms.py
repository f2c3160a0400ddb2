"""Draws an expression of a given type, together with its twin, whose polytypes are records.

The twin needs no inference of polymorphism. So that the two agree, a parameter goes without its
annotation only where the instruction says that the expected type is known.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

from mlverifier import ml_types
from mlverifier.case import pair
from mlverifier.ml_types import (
    ARRAY,
    BOOL,
    FLOAT,
    INT,
    LIST,
    OPTION,
    PAIR,
    Arrow,
    Con,
    Poly,
    Records,
    Type,
    Var,
    free_variables,
    substitute,
)
from mlverifier.signatures import Signatures

# Each spoils an argument that was general enough, unless the relaxed value restriction saves it.
_SPOILERS = (
    "(Fun.id {})",
    "(let cell = ref 0 in incr cell; {})",
    "(Lazy.force (lazy {}))",
    "(let kept = {} in leak := [kept]; kept)",
)
_FIRST_ITEM = {LIST: "{} :: _", OPTION: "Some {}", ARRAY: "[| {} |]"}


class StuckError(Exception):
    """No expression was found. Draw again."""


@dataclass(frozen=True)
class Binding:
    """Unless `is_exact`, the checker knows only those parameters that have a polytype in them."""

    text: str
    type: Type
    flexible: tuple[str, ...] = ()
    is_exact: bool = True


@dataclass(frozen=True)
class Context:
    """`is_expected` says that the checker knows the type. `is_value` rules out applications."""

    scope: tuple[Binding, ...]
    depth: int
    is_expected: bool = False
    is_value: bool = False

    def deeper(self, *bindings: Binding) -> "Context":
        return replace(self, scope=(*self.scope, *bindings), depth=self.depth - 1)


def has_polytype(ty: Type) -> bool:
    return any(isinstance(it, Poly) for it in ml_types.walk(ty))


def needs_annotation(ty: Type) -> bool:
    return any(
        isinstance(it, Poly) or (isinstance(it, Arrow) and it.label) for it in ml_types.walk(ty)
    )


class Terms:
    """`fault_rate` is the share of polymorphic arguments that it spoils."""

    def __init__(self, rng: Random, fault_rate: float) -> None:
        self.rng, self.types, self.records = rng, Signatures(rng), Records()
        self.fault_rate = fault_rate

    def show(self, ty: Type) -> str:
        return pair(ml_types.show(ty), ml_types.show(self.records.encode(ty)))

    def annotation(self, ty: Type) -> str:
        return self.show(_with_wildcards(ty))

    def term(self, ty: Type, context: Context) -> str:
        if context.depth < -4:
            raise StuckError
        ways: list[Callable[[Type, Context], str]] = [self._call, self._built]
        if context.depth > 0:
            ways += [self._call, self._wrapped]
        self.rng.shuffle(ways)
        for way in dict.fromkeys(ways):
            try:
                return way(ty, context)
            except StuckError:
                pass
        raise StuckError

    def parameters(
        self, ty: Type, context: Context, most: float = math.inf
    ) -> tuple[str, Type, Context]:
        """Takes a function type's. Returns them, the result, and the body's context."""
        texts, bindings = list[str](), list[Binding]()
        while isinstance(ty, Arrow) and len(texts) < most:
            texts.append(self._parameter(ty, context.is_expected, bindings))
            ty = ty.result
        return " ".join(texts), ty, replace(context.deeper(*bindings), is_value=False)

    def body(self, ty: Type, context: Context, outer: Context) -> str:
        """First uses each parameter that `outer` lacks, and a polymorphic one at two types."""
        new = context.scope[len(outer.scope) :]
        uses = [self.use(it, context) for it in new for _ in range(1 + bool(it.flexible))]
        return "".join(uses) + self.term(ty, context)

    def use(self, binding: Binding, context: Context) -> str:
        """A statement that calls it, and adds the result to the checksum if it can."""
        arrows = _arrows(binding.type)
        if not arrows and not binding.flexible:
            return self._unpacked(binding, context)
        found = {name: self.types.data() for name in binding.flexible}
        result = substitute(arrows[-1].result if arrows else binding.type, found)
        call = self._applied(binding, arrows, found, context.deeper())
        is_data = all(isinstance(it, Con) for it in ml_types.walk(result))
        return f"{'note' if is_data else 'ignore'} ({call} : {self.annotation(result)}); "

    def _unpacked(self, binding: Binding, context: Context) -> str:
        match binding.type:
            case Con(form, (Arrow() as function,)):
                inner = Binding(self.types.fresh("v"), function)
                pattern = _FIRST_ITEM[form].format(inner.text)
                use = self.use(inner, context)
                return f"(match {binding.text} with {pattern} -> {use}() | _ -> ()); "
        return ""

    def _parameter(self, arrow: Arrow, is_expected: bool, bindings: list[Binding]) -> str:
        rng, ty = self.rng, arrow.parameter
        if arrow.label.startswith("?"):
            bindings.append(Binding(name := self.types.fresh("v"), ty))
            return f"{arrow.label}:({name} = {rng.randrange(9)})"
        is_needed = needs_annotation(ty) and not is_expected
        annotation = self.annotation(ty) if is_needed or rng.random() < 0.4 else ""
        if isinstance(ty, Poly):
            pattern = self._pattern(ty.body, ty.variables, bindings)
            record = self.records.field_of(ty)
            pattern = f"{pair('', f'{{ {record} = ')}{pattern}{pair('', ' }')}"
        else:
            pattern = self._pattern(ty, (), bindings)
        text = f"({pattern} : {annotation})" if annotation else pattern
        return f"~{arrow.label}:{text}" if arrow.label else text

    def _pattern(self, ty: Type, flexible: tuple[str, ...], bindings: list[Binding]) -> str:
        if isinstance(ty, Con) and ty.form == PAIR and self.rng.random() < 0.7:
            return f"({', '.join(self._pattern(it, flexible, bindings) for it in ty.arguments)})"
        bindings.append(Binding(name := self.types.fresh("v"), ty, flexible))
        return self.rng.choice((name, name, name, f"(_ as {name})"))

    def _built(self, ty: Type, context: Context) -> str:
        rng = self.rng
        match ty:
            case Arrow():
                parameters, result, inner = self.parameters(ty, context)
                return f"(fun {parameters} -> {self.body(result, inner, context)})"
            case Con(form, (item,)):
                # An array is no value, and a variable's items may be out of reach.
                count = 0 if context.is_value and form == ARRAY else rng.choice((0, 1, 1, 2))
                items = "; ".join(self.term(item, context.deeper()) for _ in range(count))
                if form == OPTION:
                    return f"(Some {self.term(item, context.deeper())})" if count else "None"
                return f"[{items}]" if form == LIST else f"[|{items}|]"
            case Con(_, (left, right)):
                return (
                    f"({self.term(left, context.deeper())}, {self.term(right, context.deeper())})"
                )
            case Con():
                number = rng.randrange(100)
                texts = {INT: f"{number}", BOOL: f"{number < 50}".lower(), FLOAT: f"{number}.5"}
                return texts.get(ty, f'"s{number}"')
        raise StuckError

    def _wrapped(self, ty: Type, context: Context) -> str:
        inner, rng = context.deeper(), self.rng
        match rng.choice(("if", "effect", "annotated", "let")):
            case "if":
                condition = self.term(BOOL, replace(inner, is_value=False))
                return f"(if {condition} then {self.term(ty, inner)} else {self.term(ty, inner)})"
            case "effect":
                return f"(note {rng.randrange(100)}; {self.term(ty, inner)})"
            case "annotated":
                term = self.term(ty, replace(inner, is_expected=True))
                return f"({term} : {self.annotation(ty)})"
        binding = Binding(self.types.fresh("v"), ty)
        value = self.term(ty, replace(inner, is_expected=needs_annotation(ty)))
        annotation = f" : {self.annotation(ty)}" if needs_annotation(ty) else ""
        body = self.term(ty, context.deeper(binding))
        return f"(let {binding.text}{annotation} = {value} in {body})"

    def _call(self, ty: Type, context: Context) -> str:
        """A name in scope, applied to as many arguments as make it a `ty`."""
        candidates = []
        for binding in context.scope:
            arrows = _arrows(binding.type)
            most = 0 if context.is_value or context.depth < 0 else len(arrows)
            for count in range(most + 1):
                result = arrows[count - 1].result if count else binding.type
                found: dict[str, Type] = {}
                if ml_types.matches(result, ty, binding.flexible, found):
                    candidates.append((binding, arrows[:count], found))
        if not candidates:
            raise StuckError
        binding, arrows, found = self.rng.choice(candidates)
        found = {name: self.types.data() for name in binding.flexible} | found
        return self._applied(binding, arrows, found, context.deeper())

    def _applied(
        self, binding: Binding, arrows: Sequence[Arrow], found: dict[str, Type], context: Context
    ) -> str:
        rng = self.rng
        is_plain = not any(map(needs_annotation, found.values()))
        if len(arrows) > 1 and arrows[0].label.startswith("?") and rng.random() < 0.5:
            arrows = arrows[1:]
        arguments = []
        for arrow in arrows:
            is_expected = is_plain and (binding.is_exact or has_polytype(arrow.parameter))
            ty, inner = (
                substitute(arrow.parameter, found),
                replace(context, is_expected=is_expected),
            )
            arguments.append((arrow.label.lstrip("?"), self._argument(ty, inner)))
        # Labelled arguments go anywhere, and an optional one before what would eliminate it.
        texts = [text for label, text in arguments if not label]
        for label, text in (it for it in arguments if it[0]):
            texts.insert(0 if label == "o" else rng.randint(0, len(texts)), f"~{label}:{text}")
        texts.sort(key=lambda text: not text.startswith("~o:"))
        return self._spelled(binding.text, texts)

    def _spelled(self, function: str, arguments: list[str]) -> str:
        if not arguments:
            return function
        split = self.rng.randrange(len(arguments))
        first, rest = " ".join([function, *arguments[:split]]), " ".join(arguments[split:])
        name = self.types.fresh("v")
        spellings = [f"{first} {rest}"] * 3 + [f"({first}) {rest}"]
        if split:
            spellings.append(f"let {name} = {first} in {name} {rest}")
        if split == len(arguments) - 1 and not rest.startswith("~"):
            spellings += [f"{first} @@ {rest}", f"{rest} |> {first}"]
        return f"({self.rng.choice(spellings)})"

    def _argument(self, ty: Type, context: Context) -> str:
        if not isinstance(ty, Poly):
            return self.term(ty, context)
        rng = self.rng
        rigid: dict[str, Type] = {name: Var(self.types.fresh("t")) for name in ty.variables}
        spoiler = "{}"
        if rng.random() < self.fault_rate:
            if rng.random() < 0.5:
                spoiler, context = rng.choice(_SPOILERS), replace(context, is_expected=False)
            else:
                rigid[ty.variables[0]] = rng.choice((self.types.data(), rigid[ty.variables[-1]]))
        term = self.term(substitute(ty.body, rigid), replace(context, is_value=True))
        record = self.records.field_of(ty)
        return f"{pair('', f'{{ {record} = ')}{spoiler.format(term)}{pair('', ' }')}"


def _arrows(ty: Type) -> list[Arrow]:
    return [ty, *_arrows(ty.result)] if isinstance(ty, Arrow) else []


def _with_wildcards(ty: Type) -> Type:
    return substitute(ty, dict.fromkeys(free_variables(ty), Con("_")))
