"""Reads the text of a graph, in the subset of Python that ../../graphs.md describes.

The text is parsed and never run.
"""

import ast
import math
from dataclasses import dataclass, field, replace
from typing import Any

from ptprobe.jobs import FACTS
from ptprobe.program import Call, Function, Input, Name, Program, Step
from ptprobe.tensors import OPERATIONS
from ptverifier.sizes import MAX_ENTRIES

MAX_NESTING = 30
_MAX_AXES = 8
DTYPES = ("float64", "float32", "complex128", "int64")
TAGS = ("lower_triangular", "upper_triangular", "symmetric")

_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.Pow: "pow",
    ast.MatMult: "matmul",
}
_WITH_FUNCTION = ("op_from_graph", "vectorize", "scan")
_CALLABLE = set(OPERATIONS) - {*_OPERATORS.values(), "mT", "index"}


class GraphError(Exception):
    pass


@dataclass(frozen=True)
class Drawing:
    """How an input's values are drawn. The submission is not told."""

    has: str | None = None
    always: bool = True  # If not, half of the draws lack the fact.
    but_one: bool = False  # One matrix of the batch lacks it.
    scale: float = 1.0
    below: int | None = None  # It is an index into an axis of this length.


@dataclass(frozen=True)
class Limits:
    factorisations: int | None = None
    order: int | None = None
    entries: int | None = None


@dataclass(frozen=True)
class Graph:
    text: str
    program: Program
    drawings: dict[str, Drawing]
    limits: Limits
    has_float32: bool


def parse(text: str) -> Graph:
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line, why = getattr(error, "lineno", None) or 1, getattr(error, "msg", "nested too deeply")
        raise GraphError(f"line {line}: {why}. Write the graph in Python's syntax") from None
    reader = _Reader()
    for statement in tree.body:
        reader.read_top(statement)
    if not reader.steps:
        raise GraphError("line 1: it computes nothing. Add a line such as `y = inv(x)`")
    program = replace(reader.program, inputs=tuple(reader.inputs), steps=tuple(reader.steps))
    if not set(program.differentiated) <= reader.drawings.keys():
        raise GraphError(f"line {tree.body[-1].lineno}: `differentiate` takes names of `tensor`s")
    if not program.outputs and (program.differentiated or reader.limits != Limits()):
        raise GraphError(f"line {tree.body[-1].lineno}: nothing is compiled. Add `output(…)`")
    literals = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return Graph(text, program, reader.drawings, reader.limits, "float32" in literals)


def _refuse(node: ast.AST, why: str) -> GraphError:
    return GraphError(f"line {getattr(node, 'lineno', 1)}: {why}")


@dataclass
class _Reader:
    functions: dict[str, Function] = field(default_factory=dict)
    names: set[str] = field(default_factory=set)
    steps: list[Step] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    drawings: dict[str, Drawing] = field(default_factory=dict)
    program: Program = field(default_factory=lambda: Program((), ()))
    limits: Limits = field(default_factory=Limits)

    def read_top(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([ast.Name(name) as target], ast.Call(ast.Name("tensor")) as call):
                self._define(target)
                self._read_input(name, call)
            case ast.Expr(ast.Call(ast.Name("limit"), []) as call):
                limits = self._options(call, 0)
                if not all(
                    k in vars(Limits()) and type(v) is int and v >= 0 for k, v in limits.items()
                ):
                    raise _refuse(
                        call, "give `limit` whole numbers for factorisations, order or entries"
                    )
                self.limits = replace(self.limits, **limits)
            case ast.Expr(
                ast.Call(ast.Name("output" | "differentiate" | "replace" as what)) as call
            ):
                self._read_directive(what, call)
            case _:
                self._read(statement)

    def _read(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([target], value):
                expression = self._expression(value, 0)
                if not isinstance(expression, Call | Name):
                    raise _refuse(value, "a name must be a tensor. Use `constant(…)`")
                targets = target.elts if isinstance(target, ast.Tuple) else [target]
                names = tuple(self._define(name) for name in targets)
                self.steps.append(Step(names, expression, statement.lineno))
            case ast.FunctionDef(name, arguments, [*body, ast.Return(ast.expr() as result)]):
                inner = _Reader(dict(self.functions), {arg.arg for arg in arguments.args})
                for line in body:
                    inner._read(line)
                results = result.elts if isinstance(result, ast.Tuple) else [result]
                self.functions[name] = Function(
                    tuple(arg.arg for arg in arguments.args),
                    tuple(inner.steps),
                    tuple(inner._expression(item, 0) for item in results),
                )
            case _:
                raise _refuse(
                    statement,
                    "expected `NAME = …`, a `def` that ends in `return`, or one of "
                    "`output`, `differentiate`, `replace` and `limit`",
                )

    def _define(self, target: ast.expr) -> str:
        if not isinstance(target, ast.Name) or target.id in self.names:
            raise _refuse(target, f"`{ast.unparse(target)}` is not a new name. Choose one")
        self.names.add(target.id)
        return target.id

    def _read_input(self, name: str, call: ast.Call) -> None:
        shape = tuple(self._expression(length, 0) for length in call.args)
        if not all(type(n) is int and n > 0 for n in shape) or math.prod(shape) > MAX_ENTRIES:
            raise _refuse(call, f"give whole lengths from 1, and {MAX_ENTRIES:,} entries at most")
        if len(shape) > _MAX_AXES:
            raise _refuse(call, f"a tensor may have {_MAX_AXES} axes")
        options = self._options(call, 0)
        if "below" in options and options.get("dtype") != "int64":
            raise _refuse(call, "an index must be an integer. Add dtype='int64'")
        square = len(shape) >= 2 and shape[-1] == shape[-2]
        facts = FACTS if square else TAGS[:2] * (len(shape) >= 2)
        allowed: dict[str, Any] = {
            "dtype": DTYPES,
            "has": facts,
            "tag": tuple(tag for tag in TAGS if tag in facts),
            "below": range(1, MAX_ENTRIES),
            **dict.fromkeys(("static", "always", "but_one"), (True, False)),
        }
        for key, value in options.items():
            if key == "scale":
                if type(value) not in (int, float) or not abs(value) <= 1000:
                    raise _refuse(call, "`scale` must be a number up to 1000")
                continue
            if key not in allowed or value not in allowed[key]:
                choices = f"one of {allowed[key]}" if key in allowed else f"one of {list(allowed)}"
                raise _refuse(call, f"this `tensor` cannot have {key}={value!r}. Use {choices}")
        drawn = {key: options.pop(key) for key in vars(Drawing()) if key in options}
        self.inputs.append(Input(name, shape, **options))
        self.drawings[name] = Drawing(**drawn)

    def _read_directive(self, what: str, call: ast.Call) -> None:
        args = [self._expression(arg, 0) for arg in call.args]
        names = tuple(arg.name for arg in args if isinstance(arg, Name))
        if len(names) != len(args) or call.keywords or (what == "replace" and len(args) != 2):
            raise _refuse(call, f"`{what}` takes only names, as in `{what}(a, b)`")
        if what == "output":
            self.program = replace(self.program, outputs=self.program.outputs + names)
        elif what == "differentiate":
            self.program = replace(self.program, differentiated=names)
        else:
            self.program = replace(self.program, replacement=(names[0], names[1]))

    def _options(self, call: ast.Call, depth: int) -> dict[str, Any]:
        return {str(option.arg): self._expression(option.value, depth) for option in call.keywords}

    def _expression(self, node: ast.expr | None, depth: int) -> Any:
        if depth > MAX_NESTING and node:
            raise _refuse(node, f"it nests over {MAX_NESTING} deep. Give a part of it a name")

        def each(*nodes: ast.expr | None) -> tuple[Any, ...]:
            return tuple(self._expression(part, depth + 1) for part in nodes)

        def index(node: ast.expr) -> list[Any]:
            return list(each(*node.elts) if isinstance(node, ast.Tuple) else each(node))

        match node:
            case None:
                return None
            case ast.Constant(value):
                return value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() | complex() as number)):
                return -number
            case ast.Name(name) if name in self.names:
                return Name(name)
            case ast.Name(name):
                raise _refuse(node, f"`{name}` has no value here. Define it above, or pass it in")
            case ast.List(items) | ast.Tuple(items):
                return list(each(*items))
            case ast.Slice(start, stop, step):
                return slice(*each(start, stop, step))
            case ast.UnaryOp(ast.USub(), operand):
                return Call("neg", each(operand))
            case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
                operands = each(left, right)
                match operands, operator:
                    case (int() | float() as real, complex() as imaginary), ast.Add() | ast.Sub():
                        return real + imaginary * (1 if isinstance(operator, ast.Add) else -1)
                if not any(isinstance(operand, Call | Name) for operand in operands):
                    raise _refuse(node, "neither operand is a tensor. Write the number itself")
                return Call(_OPERATORS[type(operator)], operands)
            case ast.Compare(left, [ast.Gt() | ast.GtE() as comparison], [right]):
                return Call("gt" if isinstance(comparison, ast.Gt) else "ge", each(left, right))
            case ast.Attribute(operand, "mT"):
                return Call("mT", each(operand))
            case ast.Subscript(operand, where):
                return Call("index", (*each(operand), index(where)))
            case ast.Call(ast.Name("set_subtensor" | "inc_subtensor" as op), args):
                match args:
                    case [ast.Subscript(operand, where), written]:
                        return Call(op, (*each(operand), index(where), *each(written)))
                raise _refuse(node, f"write `{op}(x[…], y)`")
            case ast.Call(ast.Name(op), args) if op in _WITH_FUNCTION:
                match args:
                    case [ast.Name(name), *rest] if name in self.functions:
                        given = (self.functions[name], *each(*rest))
                        return Call(op, given, self._options(node, depth + 1))
                raise _refuse(node, f"the first argument of `{op}` must name a `def` above it")
            case ast.Call(ast.Name("assume"), args):
                said = self._options(node, depth + 1)
                for fact, state in said.items():
                    if fact not in FACTS or not (state is None or isinstance(state, bool)):
                        raise _refuse(node, f"`{fact}` must be one of {FACTS}, and True or False")
                if len(args) != 1:
                    raise _refuse(node, "name each fact, as in `assume(x, diagonal=True)`")
                return Call("assume", each(*args), said)
            case ast.Call(ast.Name(op), args) if op in _CALLABLE:
                return Call(op, each(*args), self._options(node, depth + 1))
        raise _refuse(node, f"`{ast.unparse(node)[:60]}` is not among the operations in graphs.md")
