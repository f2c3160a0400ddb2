"""Compile a formula for c(x, y, t) into a list of elementary operations."""

import ast
import math
import operator
import re
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

MAX_CHARACTERS = 4000
MAX_OPERATIONS = 1000
VARIABLES = ("x", "y", "t")
# By number of arguments.
FUNCTIONS = {
    **dict.fromkeys(("sqrt", "exp", "log", "sin", "cos", "tan", "atan", "sinh", "cosh", "tanh"), 1),
    **dict.fromkeys(("hypot", "atan2"), 2),
}
_UNARY: Mapping[str, Callable[[float], float]] = {
    name: getattr(math, name) for name in ("exp", "log", "sin", "cos", "tanh", "atan")
}
_BINARY: Mapping[str, Callable[[float, float], float]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "atan2": math.atan2,
}


class FormulaError(Exception):
    """`key` names the formula at fault."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


class Operation(NamedTuple):
    """`left` and `right` index earlier operations. `number` is a constant or an exponent."""

    name: str
    left: int = 0
    right: int = 0
    number: float = 0.0

    def apply(self, left: float, right: float) -> float:
        if self.name == "pow":
            return math.pow(left, self.number)
        return _UNARY[self.name](left) if self.name in _UNARY else _BINARY[self.name](left, right)


@dataclass(frozen=True)
class Formula:
    """The last operation is the result."""

    operations: tuple[Operation, ...]

    def __call__(self, x: float, y: float, t: float) -> float:
        leaves = {"x": x, "y": y, "t": t}
        values: list[float] = []
        for step in self.operations:
            if step.name == "number" or step.name in leaves:
                values.append(leaves.get(step.name, step.number))
            else:
                values.append(step.apply(values[step.left], values[step.right]))
        return values[-1]

    def text(self) -> str:
        """As the oracle reads it."""
        lines = (" ".join(map(str, step)) for step in self.operations)
        return "\n".join((str(len(self.operations)), *lines)) + "\n"


def compile_formula(
    solution: str, definitions: Mapping[str, str], constants: Mapping[str, float]
) -> Formula:
    """Definitions may use one another, in any order. Letter case does not matter."""
    compiler = _Compiler(definitions, {"pi": math.pi, **constants})
    result = compiler.formula("solution", solution)
    return Formula((*compiler.index, Operation("add", result, compiler.zero)))


class _Compiler:
    """Every method returns the index of the operation that gives its result."""

    def __init__(self, definitions: Mapping[str, str], constants: Mapping[str, float]) -> None:
        self.index: dict[Operation, int] = {}
        self.zero = self.number(0)
        self._definitions = definitions
        self._constants = constants
        self._defined: dict[str, int] = {}
        self._open: list[str] = []

    def formula(self, key: str, text: str) -> int:
        self._open.append(key)
        if len(text) > MAX_CHARACTERS:
            raise self._error(f"is over {MAX_CHARACTERS} characters; split it under [define]")
        source = " ".join(text.lower().replace("^", "**").split())
        if not source:
            raise self._error("is empty; write a formula")
        if odd := re.search(r"[^ -~]", source):
            name = unicodedata.name(odd[0], "a control character").lower()
            raise self._error(f"holds {odd[0]!r} ({name}); retype it in plain ASCII")
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(re.sub(r"\blambda\b", "lambda_", source), mode="eval")
            result = self._node(tree.body)
        except SyntaxError as error:
            near = source[max(0, (error.offset or len(source)) - 12) :][:30]
            hint = "check the brackets, and write products with *"
            raise self._error(f"cannot be read near {near!r}; {hint}") from None
        except (ArithmeticError, ValueError):
            raise self._error("has a constant part with no finite value; mend it") from None
        except (RecursionError, MemoryError):
            raise self._error("is nested too deeply; split it under [define]") from None
        self._open.pop()
        return result

    def number(self, value: float) -> int:
        if not math.isfinite(value):
            raise OverflowError
        return self._emit(Operation("number", number=float(value)))

    def _node(self, node: ast.expr) -> int:
        match node:
            case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
                return self.number(value)
            case ast.Name(id=name):
                return self._name("lambda" if name == "lambda_" else name)
            case ast.UnaryOp(op=ast.UAdd(), operand=operand):
                return self._node(operand)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return self._apply("sub", self.zero, self._node(operand))
            case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() as op, left=left, right=right):
                name = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul"}[type(op)]
                return self._apply(name, self._node(left), self._node(right))
            case ast.BinOp(op=ast.Div(), left=left, right=right):
                return self._divide(self._node(left), self._node(right))
            case ast.BinOp(op=ast.Pow(), left=left, right=right):
                base, exponent = self._node(left), self._node(right)
                if (constant := self._constant(exponent)) is not None:
                    return self._power(base, constant)
                return self._apply("exp", self._apply("mul", exponent, self._apply("log", base)))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                if name not in FUNCTIONS:
                    raise self._error(f"calls {name}; use one of {', '.join(FUNCTIONS)}")
                if len(arguments) != FUNCTIONS[name]:
                    raise self._error(f"gives {name} the wrong count; it takes {FUNCTIONS[name]}")
                return self._call(name, *map(self._node, arguments))
        allowed = "use numbers with a decimal point, names, + - * / ^ and functions"
        raise self._error(f"holds {ast.unparse(node)[:40]!r}; {allowed}")

    def _name(self, name: str) -> int:
        if name in VARIABLES:
            return self._emit(Operation(name))
        if name in self._constants:
            return self.number(self._constants[name])
        if name not in self._definitions:
            known = ", ".join((*VARIABLES, *self._constants, *self._definitions))
            raise self._error(f"uses {name}; add it under [define], or use one of {known}")
        if (key := f"define.{name}") in self._open:
            raise self._error(f"uses {name}, which depends on itself; break the circle")
        if name not in self._defined:
            self._defined[name] = self.formula(key, self._definitions[name])
        return self._defined[name]

    def _call(self, name: str, u: int, v: int | None = None) -> int:
        if name == "sqrt":
            return self._power(u, 0.5)
        if name == "hypot" and v is not None:
            return self._power(self._apply("add", self._power(u, 2), self._power(v, 2)), 0.5)
        if name == "tan":
            return self._divide(self._apply("sin", u), self._apply("cos", u))
        if name in ("sinh", "cosh"):
            up, down = self._apply("exp", u), self._apply("exp", self._apply("sub", self.zero, u))
            twice = self._apply("sub" if name == "sinh" else "add", up, down)
            return self._apply("mul", self.number(0.5), twice)
        return self._apply(name, u, v)

    def _divide(self, u: int, v: int) -> int:
        return self._apply("mul", u, self._power(v, -1))

    def _power(self, u: int, exponent: float) -> int:
        if not (float(exponent).is_integer() and exponent >= 0):
            return self._apply("pow", u, exponent=float(exponent))
        # By squaring, which stays smooth where u is zero.
        if exponent < 2:
            return u if exponent else self.number(1)
        half = self._power(u, exponent // 2)
        square = self._apply("mul", half, half)
        return self._apply("mul", square, u) if exponent % 2 else square

    def _apply(self, name: str, u: int, v: int | None = None, exponent: float = 0.0) -> int:
        step = Operation(name, u, u if v is None else v, exponent)
        left, right = self._constant(step.left), self._constant(step.right)
        if left is not None and right is not None:
            return self.number(step.apply(left, right))
        return self._emit(step)

    def _constant(self, index: int) -> float | None:
        step = list(self.index)[index]
        return step.number if step.name == "number" else None

    def _emit(self, step: Operation) -> int:
        if step not in self.index and len(self.index) >= MAX_OPERATIONS:
            raise self._error(f"brings the operations over {MAX_OPERATIONS}; simplify it")
        return self.index.setdefault(step, len(self.index))

    def _error(self, message: str) -> FormulaError:
        return FormulaError(self._open[-1], message)
