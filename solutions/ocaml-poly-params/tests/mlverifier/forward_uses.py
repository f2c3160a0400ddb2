"""Recursive definitions and methods that are used before they are checked.

Their annotations are spread over name, parameters and body, and spelled in many ways. The twin
has each whole type on the name, so it needs no look ahead.
"""

import contextlib
from dataclasses import replace
from random import Random

from mlverifier import ml_types
from mlverifier.case import MAIN, Case, Way, pair
from mlverifier.ml_types import Arrow, Poly, Type
from mlverifier.programs import MOST_CHARACTERS_A_LINE, PRELUDE
from mlverifier.terms import Binding, Context, StuckError, Terms, has_polytype

_GROUPS = 3
_SPELLINGS = ("{ty}", "({ty} as '{name})", "List.({ty})", "{ty} same", "(({ty}, _) first)")
_ABBREVIATIONS = "type 'a same = 'a type ('a, 'b) first = 'a"
# OCaml looks ahead through each of these.
_WRAPPERS = (
    "(let () = note 1 in {})",
    "(note 2; {})",
    "(if !checksum >= 0 then {} else exit 1)",
    "(match !checksum with n when n >= 0 -> {} | _ -> exit 1)",
    "(try {} with Exit -> exit 1)",
)
_FORMS = {
    "let rec": "let rec early () = {uses}() and {f} {definition} let () = early ()",
    "local": "let () = let rec early () = {uses}() and {f} {definition} in early ()",
    "object": "let () = (object (self) method early = {uses}() method {f} {definition} end)#early",
    "class": "class {f} = object (self) method early = {uses}() method private {f} {definition} end"
    " let () = (new {f})#early",
}


def program(seed: int, number: int) -> Case:
    name = f"forward-{seed}-{number}"
    # As for polymorphic methods, -principal does not count what is known of `self`.
    way: Way = "bytecode" if number % 3 else "principal"
    forms = list(_FORMS) if way == "bytecode" else ["let rec", "local"]
    terms, groups = _SpelledTerms(Random(name)), list[str]()
    while len(groups) < _GROUPS:
        with contextlib.suppress(StuckError):
            if len(group := terms.group(terms.rng.choice(forms))) < MOST_CHARACTERS_A_LINE:
                groups.append(f"{group} let () = report ()")
    declarations = pair(" ".join(terms.abbreviations), terms.records.declarations())
    return Case.twinned(name, {MAIN: "\n".join([f"{declarations} {PRELUDE}", *groups])}, (way,))


class _SpelledTerms(Terms):
    def __init__(self, rng: Random) -> None:
        super().__init__(rng, fault_rate=0)
        self.abbreviations = [_ABBREVIATIONS]

    def annotation(self, ty: Type) -> str:
        if isinstance(ty, Poly) or not has_polytype(ty) or ml_types.free_variables(ty):
            return super().annotation(ty)
        text, name = ml_types.show(ty), self.types.fresh("s")
        if self.rng.random() < 0.4:
            self.abbreviations.append(f"type {name} = {text}")
            text = name
        spelled = self.rng.choice(_SPELLINGS).format(ty=text, name=name)
        return pair(f"({spelled})", ml_types.show(self.records.encode(ty)))

    def group(self, form: str) -> str:
        f, ty = self.types.fresh("f"), self.types.function((), rank=self.rng.choice((2, 3, 3)))
        callee = f"self#{f}" if form in ("object", "class") else f
        context = Context(scope=(), depth=2)
        uses = self.use(Binding(f"({callee} ())", ty, is_exact=False), context)
        whole = Arrow("", ml_types.Con("unit"), ty)
        if self.rng.random() < 0.25:
            context = replace(context, is_expected=True)
            on_name = f": {self.annotation(whole)}"
        else:
            on_name = pair("", f": {ml_types.show(self.records.encode(whole))}")
        definition = f"{on_name} = fun () -> {self._revealing(ty, context)}"
        return _FORMS[form].format(uses=uses, f=f, definition=definition)

    def _revealing(self, ty: Type, context: Context) -> str:
        """An expression whose annotations give all the parameters of `ty` that have a polytype."""
        rng, expected = self.rng, replace(context, is_expected=True)
        if not isinstance(ty, Arrow):
            return self.term(ty, context)
        ways = ["parameters", "parameters", "wrapped", "wildcard"]
        match rng.choice(ways + ["annotated", "coerced"] * has_polytype(ty)):
            case "wrapped":
                return rng.choice(_WRAPPERS).format(self._revealing(ty, context))
            case "wildcard":
                return f"({self._revealing(ty, replace(context, is_expected=False))} : _)"
            case "annotated":
                value = rng.choice((self._revealing, self.term))(ty, expected)
                return f"({value} : {self.annotation(ty)})"
            case "coerced":
                source, target = self.annotation(ty), self.annotation(ty)
                return f"({self._revealing(ty, expected)} : {source} :> {target})"
        # An optional parameter is never the last of its `fun`.
        count = rng.randint(1 + ty.label.startswith("?"), 3)
        parameters, result, inner = self.parameters(ty, context, count)
        if not isinstance(result, Arrow):
            return f"(fun {parameters} -> {self.body(result, inner, context)})"
        inner = replace(inner, depth=context.depth)
        uses = "".join(self.use(it, inner) for it in inner.scope[len(context.scope) :])
        if has_polytype(result) and rng.random() < 0.4:
            parameters += f" : ({self.annotation(result)})"
            inner = replace(inner, is_expected=True)
        return f"(fun {parameters} -> {uses}{self._revealing(result, inner)})"
