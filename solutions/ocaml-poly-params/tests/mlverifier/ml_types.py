"""OCaml's types with polymorphic parameters, and their two encodings without them."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Var:
    name: str


@dataclass(frozen=True)
class Con:
    """`form` is its text, with `{}` for each argument."""

    form: str
    arguments: tuple["Type", ...] = ()


@dataclass(frozen=True)
class Arrow:
    """`label` is empty, a name, or `?` and a name."""

    label: str
    parameter: "Type"
    result: "Type"


@dataclass(frozen=True)
class Poly:
    variables: tuple[str, ...]
    body: "Type"


Type = Var | Con | Arrow | Poly
INT, BOOL, STRING, FLOAT = Con("int"), Con("bool"), Con("string"), Con("float")
LIST, OPTION, ARRAY, PAIR = "{} list", "{} option", "{} array", "({} * {})"


def parts(ty: Type) -> tuple[Type, ...]:
    match ty:
        case Con():
            return ty.arguments
        case Arrow():
            return ty.parameter, ty.result
        case Poly():
            return (ty.body,)
    return ()


def map_parts(change: Callable[[Type], Type], ty: Type) -> Type:
    match ty:
        case Con():
            return replace(ty, arguments=tuple(map(change, ty.arguments)))
        case Arrow():
            return Arrow(ty.label, change(ty.parameter), change(ty.result))
        case Poly():
            return Poly(ty.variables, change(ty.body))
    return ty


def walk(ty: Type) -> Iterator[Type]:
    yield ty
    for part in parts(ty):
        yield from walk(part)


def free_variables(ty: Type) -> list[str]:
    """In the order in which they first occur."""
    if isinstance(ty, Var):
        return [ty.name]
    bound = ty.variables if isinstance(ty, Poly) else ()
    names = (name for part in parts(ty) for name in free_variables(part) if name not in bound)
    return list(dict.fromkeys(names))


def substitute(ty: Type, types: Mapping[str, Type]) -> Type:
    if isinstance(ty, Var):
        return types.get(ty.name, ty)
    if isinstance(ty, Poly):
        types = {name: it for name, it in types.items() if name not in ty.variables}
    return map_parts(lambda part: substitute(part, types), ty)


def matches(general: Type, target: Type, flexible: Collection[str], found: dict[str, Type]) -> bool:
    """Whether the `flexible` variables of `general` can make it `target`. Adds them to `found`."""
    match general, target:
        case Var(), Poly():
            return False
        case Var(name), _ if name in flexible:
            return matches(found.setdefault(name, target), target, (), {})
        case Poly(), Poly() if len(general.variables) == len(target.variables):
            renaming = dict(zip(general.variables, map(Var, target.variables), strict=True))
            return matches(
                substitute(general.body, renaming), target.body, flexible, found
            ) and all(
                name not in target.variables for it in found.values() for name in free_variables(it)
            )
        case (Con(ours), Con(theirs)) | (Arrow(ours), Arrow(theirs)) if ours == theirs:
            pairs = zip(parts(general), parts(target), strict=True)
            return all(matches(*it, flexible, found) for it in pairs)
    return isinstance(general, Var) and general == target


def show(ty: Type) -> str:
    """A polytype comes without its parentheses."""
    match ty:
        case Var(name):
            return f"'{name}"
        case Con(form, arguments):
            return form.format(*map(show, arguments))
        case Poly(variables, body):
            return " ".join(f"'{name}" for name in variables) + f". {show(body)}"
        case Arrow(label, parameter, result):
            left = f"({show(parameter)})" if isinstance(parameter, Poly) else show(parameter)
            return f"({label and f'{label}:'}{left} -> {show(result)})"


def with_methods(ty: Type) -> Type:
    """Each parameter becomes an object with one method, so that types relate as they should."""
    ty = map_parts(with_methods, ty)
    if isinstance(ty, Arrow):
        return replace(ty, parameter=Con("< m : {} >", (ty.parameter,)))
    return ty


@dataclass
class Records:
    """Turns polytypes into records with one field, so that programs run as they should.

    A record's parameters are the largest parts of the polytype that have none of its variables.
    So two polytypes that could unify get the same record.
    """

    _names: dict[tuple[int, Type], str] = field(default_factory=dict)

    def encode(self, ty: Type) -> Type:
        if isinstance(ty, Poly):
            return self._record(ty)[1]
        return map_parts(self.encode, ty)

    def field_of(self, poly: Poly) -> str:
        return self._record(poly)[0]

    def declarations(self) -> str:
        declarations = []
        for (count, poly), name in self._names.items():
            head = Con(_applied(name, count), tuple(Var(f"x{n}") for n in range(count)))
            declarations.append(f"type {show(head)} = {{ {name} : {show(poly)} }}")
        return " ".join(declarations)

    def _record(self, poly: Poly) -> tuple[str, Type]:
        body, arguments = self.encode(poly.body), list[Type]()
        used = [name for name in free_variables(body) if name in poly.variables]

        def shape(ty: Type) -> Type:
            if isinstance(ty, Var) and ty.name in used:
                return Var(f"a{used.index(ty.name)}")
            if set(used) & set(free_variables(ty)):
                return map_parts(shape, ty)
            arguments.append(ty)
            return Var(f"x{len(arguments) - 1}")

        shaped = Poly(tuple(f"a{n}" for n in range(len(used))), shape(body))
        name = self._names.setdefault((len(arguments), shaped), f"p{len(self._names)}")
        return name, Con(_applied(name, len(arguments)), tuple(arguments))


def _applied(name: str, count: int) -> str:
    return f"({', '.join(['{}'] * count)}) {name}" if count else name
