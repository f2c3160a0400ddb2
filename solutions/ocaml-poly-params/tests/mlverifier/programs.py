"""Whole programs: functions with polymorphic parameters, kept in all kinds of places, and calls.

Each definition and each call is one line, so that any fair place for an error is the same line.
"""

import contextlib
from dataclasses import replace
from random import Random

from mlverifier.case import LIBRARY, MAIN, Case, Way, pair
from mlverifier.ml_types import Con, Type, substitute
from mlverifier.terms import Binding, Context, StuckError, Terms

_DEFINITIONS = 4
MOST_CHARACTERS_A_LINE = 6000
_WAYS_IN_TURN: tuple[Way, ...] = ("principal", "interface", "reprinted")
PRELUDE = (
    "let checksum = ref 0 "
    "let note x = checksum := !checksum + Hashtbl.hash_param 100 100 x "
    'let report () = Printf.printf "%d\\n" !checksum'
)


def program(seed: int, number: int) -> Case:
    """In two files. All get the first two ways, and the others take turns."""
    name = f"program-{seed}-{number}"
    way = _WAYS_IN_TURN[number % len(_WAYS_IN_TURN)]
    definitions, calls = _Writer(Random(name), is_principal=way == "principal").lines()
    files = {LIBRARY: "\n".join(definitions), MAIN: "\n".join(["open Lib", *calls])}
    return Case.twinned(name, files, ("bytecode", "native", way))


def faulty_program(seed: int, number: int) -> Case:
    """Some of its arguments are spoiled. The twin says whether that is an error, and where."""
    name = f"faulty-{seed}-{number}"
    (prelude, *definitions), calls = _Writer(Random(name), fault_rate=0.1).lines()
    # After the twin's records, which would otherwise escape their scope through it.
    text = "\n".join([prelude, "let leak = ref []", *definitions, *calls])
    return Case.twinned(name, {MAIN: text}, ("bytecode",))


class _Writer:
    def __init__(self, rng: Random, fault_rate: float = 0, is_principal: bool = False) -> None:
        self._rng, self._terms, self._is_principal = rng, Terms(rng, fault_rate), is_principal
        self._context = Context(scope=(), depth=2)

    def lines(self) -> tuple[list[str], list[str]]:
        definitions, calls = list[str](), list[str]()
        while len(definitions) < _DEFINITIONS:
            with contextlib.suppress(StuckError):
                definition, binding = self._definition()
                uses = [self._terms.use(binding, self._context) for _ in range(2)]
                if max(map(len, (definition, *uses))) < MOST_CHARACTERS_A_LINE:
                    definitions.append(definition)
                    calls += [f"let () = {use}report ()" for use in uses]
                    self._context = replace(self._context, scope=(*self._context.scope, binding))
        return [f"{pair('', self._terms.records.declarations())} {PRELUDE}", *definitions], calls

    def _definition(self) -> tuple[str, Binding]:
        rng, terms = self._rng, self._terms
        variables = tuple(terms.types.fresh("t") for _ in range(rng.choice((0, 0, 1, 2))))
        ty = terms.types.function(variables, rank=rng.choice((2, 2, 3)))
        name = terms.types.fresh("f")
        forms = ["let", "let", "rec", "annotated", "signature", "functor"]
        forms += ["abstract"] if variables else ["abbreviated", "field", "object", "class"]
        text, access = self._in_form(rng.choice(forms), name, ty, variables)
        return text, Binding(access, ty, variables)

    def _in_form(self, form: str, f: str, ty: Type, variables: tuple[str, ...]) -> tuple[str, str]:
        """Returns the definition of `f`, and how to name it."""
        shown, module = self._terms.show(ty), f.upper()
        match form:
            case "let":
                return f"let {f} {self._header_and_body(ty)}", f
            case "rec":
                return self._recursive(f, ty), f"({f} 1)"
            case "signature":
                body = f"struct let {f} {self._header_and_body(ty)} end"
                return f"module {module} : sig val {f} : {shown} end = {body}", f"{module}.{f}"
            case "functor":
                functor = (
                    f"module Make{module} (X : sig val {f} : {shown} end) = struct include X end"
                )
                argument = f"struct let {f} {self._header_and_body(ty)} end"
                return f"{functor} module {module} = Make{module} ({argument})", f"{module}.{f}"
            case "object":
                return f"let {f} = object method call {self._header_and_body(ty)} end", f"{f}#call"
        # Under a quantifier, -principal does not count the expected type as known.
        is_expected = not (self._is_principal and variables and form == "annotated")
        value = self._terms.term(ty, replace(self._context, is_expected=is_expected, is_value=True))
        match form:
            case "abstract":
                named = self._terms.show(substitute(ty, {it: Con(it) for it in variables}))
                return f"let {f} : type {' '.join(variables)}. {named} = {value}", f
            case "abbreviated":
                return f"type {f} = {shown} let {f} : {f} = {value}", f
            case "field":
                return f"type {f} = {{ {f} : {shown} }} let {f} = {{ {f} = {value} }}", f"{f}.{f}"
            case "class":
                return f"class {f} = object method call : {shown} = {value} end", f"(new {f})#call"
        quantifier = "".join(f"'{it} " for it in variables) + "." * bool(variables)
        return f"let {f} : {quantifier} {shown} = {value}", f

    def _header_and_body(self, ty: Type) -> str:
        parameters, result, inner = self._terms.parameters(ty, self._context)
        return f"{parameters} = {self._terms.body(result, inner, self._context)}"

    def _recursive(self, f: str, ty: Type) -> str:
        parameters, result, inner = self._terms.parameters(ty, self._context)
        again = self._terms.use(Binding(f"({f} (fuel - 1))", ty, is_exact=False), inner)
        body = self._terms.body(result, inner, self._context)
        return f"let rec {f} fuel {parameters} = if fuel > 0 then ({again}()); {body}"
