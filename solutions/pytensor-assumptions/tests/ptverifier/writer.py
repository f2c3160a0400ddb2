"""Writes the text of a graph, by filling the holes of templates until only inputs are left."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Self

import numpy as np

from ptprobe.jobs import FACTS
from ptverifier import draws, templates
from ptverifier.language import TAGS

Shape = tuple[int, ...]

_MIRRORED = {"lower_triangular": "upper_triangular", "upper_triangular": "lower_triangular"}
_STEPS = 3
# PyTensor has no gradient of some of these, and of the others not one that differences could check.
_NO_GRADIENT = ("complex", "1j", "float32", "expm", "assume_a", "qr(", "lu(", "svd(", "eig")


@dataclass
class Style:
    """What holds for the whole of one graph."""

    rng: Random
    dtype: str = "float64"
    static: float = 0.5  # The share of inputs whose lengths PyTensor is told.
    misses: float = 0.0  # The share of holes that get a near miss or a corner.
    inner_graphs: float = 0.08
    numbers: Iterator[int] = field(default_factory=itertools.count)
    largest_order: int = 0


@dataclass
class Writer:
    """The lines of a graph. Those of a function have an `outside`, which gives each argument."""

    style: Style
    outside: Callable[[str, Shape], str] | None = None
    lines: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)

    @property
    def rng(self) -> Random:
        return self.style.rng

    def name(self, expression: str) -> str:
        if expression.isidentifier():
            return expression
        name = f"v{next(self.style.numbers)}"
        self.lines.append(f"{name} = {expression}")
        return name

    def value(self, goal: str, shape: Shape, depth: int) -> str:
        """The name of a new value of this shape, which has the goal unless it is a near miss."""
        rng, is_square = self.rng, len(shape) >= 2 and shape[-1] == shape[-2]
        self.style.largest_order = max(self.style.largest_order, *shape[-2:], 0)
        if len(shape) > 2 and shape[0] == 1:  # Only a static length of 1 broadcasts.
            return self.name(f"expand_dims({self.value(goal, shape[1:], depth)}, 0)")
        if goal in templates.NEAR_MISSES and rng.random() < self.style.misses:
            if is_square and depth > 0 and rng.random() < 0.5:
                return self.fill(rng.choice(templates.CORNERS), _fact(goal, rng), shape, depth - 1)
            goal = rng.choice(templates.NEAR_MISSES[goal])
        choices = (templates.SQUARE if is_square else templates.RECTANGULAR).get(goal, [])
        if goal in ("positive", "nonnegative") and depth <= 0:
            choices = choices[:1]
        elif goal in ("semidefinite", "nonsingular") and depth <= 0:
            choices = choices[:3]
        elif (
            depth <= 0 or not choices or (goal == "any" and (len(shape) < 2 or rng.random() < 0.7))
        ):
            return self.leaf(goal, shape)
        elif is_square and goal in FACTS:
            kind = rng.random()
            if kind < self.style.inner_graphs:
                return self.inner_graph(lambda w, s: w.value(goal, s, depth - 1), goal, shape)
            if kind < self.style.inner_graphs + 0.08 and shape[-1] > 1:
                return self.of_parts(lambda: goal, shape, depth - 1)
            if kind > 0.75:
                choices = templates.KEEPING
        name = self.fill(rng.choice(choices), goal, shape, depth - 1)
        may_broadcast = 1 in shape[-2:] and goal in (*FACTS, "any")
        return self.name(f"specify_shape({name}, {list(shape)})") if may_broadcast else name

    def fill(self, template: str, goal: str, shape: Shape, depth: int, **named: str) -> str:
        filling = _Filling(self, goal, shape, depth, named)
        name = self.name(filling.text(template))
        if len(shape) > 2 and not filling.has_batch:
            return self.name(f"broadcast_to({name}, {list(shape)})")
        return name

    def expression(self, template: str, goal: str, shape: Shape, depth: int, **named: str) -> str:
        """Like `fill`, for a result of any shape."""
        return _Filling(self, goal, shape, depth, named).text(template)

    def leaf(self, goal: str, shape: Shape) -> str:
        rng = self.rng
        if self.outside and (goal not in FACTS or rng.random() < 0.7):
            return self.outside(goal, shape)
        if goal in ("hidden_definite", "lopsided"):
            name = self.tensor(shape, has="positive_definite")
            if goal == "lopsided":  # Each triangle is that of another positive definite matrix.
                return self.name(f"{name} + triu(tanh({self.tensor(shape)}), 1) * 0.2")
            return name
        if goal in ("tagged_lower", "tagged_upper"):
            return self.tensor(shape, tag=f"{goal.removeprefix('tagged_')}_triangular")
        if goal not in FACTS:
            return self.tensor(shape)
        kind = rng.random()
        if kind < 0.1 and np.prod(shape) <= 40:
            return self.constant(goal, shape)
        if self.outside:
            return self.name(f"assume({self.outside('unstated ' + goal, shape)}, {goal}=True)")
        if kind < 0.16 and goal in TAGS:
            return self.tensor(shape, tag=goal)
        if kind > 1 - self.style.misses and shape[-1] > 1:
            return self.name(f"assume({self.tensor(shape, has=goal, but_one=True)}, {goal}=False)")
        return self.name(f"assume({self.tensor(shape, has=goal)}, {goal}=True)")

    def argument(self, goal: str, shape: Shape, depth: int) -> str:
        """What a function's `leaf` asked for."""
        kind, _, rest = goal.partition(" ")
        if kind in ("unstated", "index"):
            if self.outside:
                return self.outside(goal, shape)
            options = (
                {"has": rest} if kind == "unstated" else {"dtype": "int64", "below": int(rest)}
            )
            return self.tensor(shape, **options)
        return self.value(goal, shape, depth)

    def tensor(self, shape: Shape, **options: object) -> str:
        dtype = self.style.dtype if self.rng.random() < 0.85 else "float64"
        if dtype != "float64":
            options.setdefault("dtype", dtype)
        if self.rng.random() >= self.style.static:
            options["static"] = False
        arguments = [*map(str, shape), *(f"{key}={value!r}" for key, value in options.items())]
        name = self.name(f"tensor({', '.join(arguments)})")
        if options.get("dtype", "float64") == "float64":
            self.inputs.append(name)
        return name

    def constant(self, goal: str, shape: Shape) -> str:
        rng, misses = self.rng, self.style.misses
        generator = np.random.default_rng(rng.getrandbits(32))
        dtype = "complex128" if self.style.dtype == "complex128" else "float64"
        style = rng.choice(["integer", "regular", *["singular", "negative"] * bool(misses)])
        entries = np.array(
            [
                draws.matrix(goal, shape[-2:], style, dtype, generator)
                for _ in np.ndindex(shape[:-2])
            ]
        ).reshape(shape)
        if goal == "positive_definite":
            entries = (entries + entries.mT.conj()) / 2
        if rng.random() < 3 * misses:
            ones = np.ones(shape)
            spoiled = entries.copy()
            spoiled.flat[rng.randrange(entries.size)] += 0.5
            entries = rng.choice(
                [entries * 1e-10, spoiled * 1e-10, spoiled, -entries, ones, 0 * ones]
            )
        return self.name(f"constant({entries.tolist()}, {dtype!r})")

    def of_parts(
        self, goal: Callable[[], str], shape: Shape, depth: int, are_square: bool = False
    ) -> str:
        rng, (*batch, order, _) = self.rng, shape
        divisors = [d for d in range(2, order) if order % d == 0]
        if divisors and rng.random() < 0.6:
            first = rng.choice(divisors)
            op, orders = "kron", [first, order // first]
        else:
            cuts = sorted(rng.sample(range(1, order), rng.randint(1, min(2, order - 1))))
            op, orders = "block_diag", [b - a for a, b in itertools.pairwise([0, *cuts, order])]
        batched = rng.randrange(len(orders))
        parts = []
        for index, n in enumerate(orders):
            has_batch = index == batched or (op == "block_diag" and rng.random() < 0.5)
            part_goal, part_shape = goal(), [*batch * has_batch, n, n]
            parts.append(self.value(part_goal, tuple(part_shape), depth))
            if are_square and part_goal in ("any", *_MIRRORED):  # These do not say so themselves.
                parts[-1] = self.name(f"specify_shape({parts[-1]}, {part_shape})")
        return self.name(f"{op}({', '.join(parts)})")

    def inner_graph(self, body: Callable[["Writer", Shape], str], goal: str, shape: Shape) -> str:
        """An `OpFromGraph`, `vectorize_graph` or `scan` around what `body` writes for a shape."""
        rng = self.rng
        kind = rng.choice(["op_from_graph", "vectorize", "map", "recur" if goal else "map"])
        if kind == "op_from_graph":
            function = _Function(self, steps=None)
            name = function.define(body(function.writer, shape))
            return self.name(f"op_from_graph({', '.join([name, *function.fixed.values()])})")

        is_batch_axis = len(shape) > 2 and rng.random() < 0.7
        steps, core = (shape[0], shape[1:]) if is_batch_axis else (_STEPS, shape)
        function = _Function(self, steps, always_mapped=kind == "vectorize")
        states = {}
        if kind == "recur":
            initial = self.name(f"specify_shape({self.value(goal, core, 1)}, {list(core)})")
            states = {"state": initial}
            recurrences = [t for t in templates.SQUARE[goal] if "{X:=}" in t or "{S:=}" in t]
            template = rng.choice([*recurrences, "{X:=} * {Y:any}", "{X:=} @ {Y:=}", "{X:=}.mT"])
            if rng.random() < 0.3:  # The fact is lost only at the second step.
                states["later"] = initial
            source = [*states][-1]
            step = function.writer.fill(template, goal, core, 0, X=source, S=source)
            results = [f"specify_shape(astype({step}, {self._widest!r}), {list(core)})"]
            if len(states) > 1:
                results.append(
                    f"state + {function.writer.value(rng.choice([goal, 'any']), core, 0)}"
                )
                results[1] = f"specify_shape(astype({results[1]}, {self._widest!r}), {list(core)})"
            states = {s: f"astype({x}, {self._widest!r})" for s, x in states.items()}
            result = ", ".join(results)
        else:
            result = body(function.writer, core)
        name = function.define(result, states)
        mapped, fixed = (", ".join(given.values()) for given in (function.mapped, function.fixed))
        if kind == "vectorize" and mapped:
            whole = self.name(f"vectorize({name}, [{mapped}], [{fixed}])")
        else:
            initial = ", ".join(states.values())
            lists = f"sequences=[{mapped}], initial=[{initial}], fixed=[{fixed}]"
            whole = self.name(f"scan({name}, {steps}, {lists}){'[0]' * (len(states) > 1)}")
        return whole if is_batch_axis else self.name(f"{whole}[-1]")

    @property
    def _widest(self) -> str:
        return "complex128" if self.style.dtype == "complex128" else "float64"

    def finish(self, expressions: Sequence[str], gradients: float, most_inputs: int = 3) -> Self:
        """Make these the outputs. `gradients` is the chance that they are differentiated too."""
        names = []
        for expression in expressions:
            if expression.startswith("eig("):
                self.lines.append(f"w, v = {expression}")
                names += ["w", "v"]
            else:
                names.append(self.name(expression))
        self.lines.append(f"output({', '.join(names)})")
        lacks_gradient = any(word in line for word in _NO_GRADIENT for line in self.lines)
        if self.rng.random() < gradients and self.inputs and not lacks_gradient:
            wrt = self.rng.sample(self.inputs, min(most_inputs, len(self.inputs)))
            self.lines.append(f"differentiate({', '.join(wrt)})")
        return self

    def define(self, parameters: list[str], lines: list[str], result: str) -> str:
        name = f"f{next(self.style.numbers)}"
        self.lines.append(f"def {name}({', '.join(parameters)}):")
        self.lines += [f"    {line}" for line in [*lines, f"return {result}"]]
        return name


class _Function:
    """A function that is being written. Each of its leaves is a new parameter."""

    def __init__(self, outer: Writer, steps: int | None, always_mapped: bool = False) -> None:
        self._outer, self._steps, self._always_mapped = outer, steps, always_mapped
        self.writer = Writer(outer.style, self._parameter)
        self.mapped: dict[str, str] = {}
        self.fixed: dict[str, str] = {}

    def _parameter(self, goal: str, shape: Shape) -> str:
        rng, name = self._outer.rng, f"p{next(self._outer.style.numbers)}"
        depth = rng.choice([0, 0, 1])
        # The first is mapped, and so the result is, whatever is done with the others.
        is_mapped = (self._always_mapped and not self.mapped) or rng.random() < 0.4
        if self._steps and is_mapped and len(shape) >= 2:
            self.mapped[name] = self._outer.argument(goal, (self._steps, *shape), depth)
        else:
            self.fixed[name] = self._outer.argument(goal, shape, depth)
        return name

    def define(self, result: str, states: dict[str, str] | None = None) -> str:
        parameters = [*self.mapped, *(states or {}), *self.fixed]
        return self._outer.define(parameters, self.writer.lines, result)


def _fact(goal: str, rng: Random) -> str:
    return goal if goal in FACTS else rng.choice(FACTS)


def _split(text: str, separator: str) -> list[str]:
    """Split at each `separator` that is outside braces."""
    parts, level = [""], 0
    for character in text:
        level += (character == "{") - (character == "}")
        if character == separator and level == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def each_spelling(texts: Sequence[str]) -> Iterator[str]:
    """The templates, once for each way to decide their `{a|b}`."""
    for text in texts:
        holes = [(start, end, _split(text[start + 1 : end], "|")) for start, end in _holes(text)]
        if choice := next((hole for hole in holes if len(hole[2]) > 1), None):
            start, end, options = choice
            yield from each_spelling([text[:start] + it + text[end + 1 :] for it in options])
        else:
            yield text


def _holes(text: str) -> Iterator[tuple[int, int]]:
    """The places of each outermost pair of braces."""
    level = start = 0
    for position, character in enumerate(text):
        if character == "{":
            level, start = level + 1, position if level == 0 else start
        elif character == "}" and (level := level - 1) == 0:
            yield start, position


class _Filling:
    def __init__(
        self, writer: Writer, goal: str, shape: Shape, depth: int, named: dict[str, str]
    ) -> None:
        self._writer, self._goal, self._shape, self._depth = writer, goal, shape, depth
        self._named = dict(named)
        self.has_batch = bool(named)
        n, m = (1, 1, *shape)[-2:]
        self._lengths = {"n": n, "m": m, "k": writer.rng.choice([k for k in (2, 3, 4) if k != n])}

    def text(self, template: str) -> str:
        text, done = "", 0
        for start, end in _holes(template):
            text += template[done:start] + self._hole(template[start + 1 : end])
            done = end + 1
        return text + template[done:]

    def _hole(self, hole: str) -> str:
        writer, rng = self._writer, self._writer.rng
        if len(choices := _split(hole, "|")) > 1:
            return self.text(rng.choice(choices))
        name, *rest = hole.split(":")
        if name in self._named:
            return self._named[name]
        if not rest:
            return self._word(name)
        goal = {"=": self._goal, "~": _MIRRORED.get(self._goal, self._goal)}.get(rest[0], rest[0])
        if goal.startswith("index"):
            below = self._lengths["k" if goal == "index_k" else "n"]
            value = writer.argument(f"index {below}", self._shape_of(rest[1]), 0)
        else:
            shape = self._shape_of(rest[1] if rest[1:] else None)
            value = writer.value(goal, shape, rng.choice([self._depth, self._depth - 1]))
        self._named[name] = value
        return value

    def _word(self, word: str) -> str:
        writer = self._writer
        if word == "N":
            n = self._lengths["n"]
            symbolic = writer.rng.random() < 0.4 and n > 1
            return writer.name(f"length({writer.leaf('any', (n,))}, 0)") if symbolic else str(n)
        if word == "shape":
            return str(list(self._shape))
        if word in templates.FUNCTIONS:
            body = templates.FUNCTIONS[word]
            return writer.define(["x", *sorted(set(re.findall(r"\b[yz]\b", body)))], [], body)
        return str(self._length(word))

    def _length(self, text: str) -> int:
        match re.split("([-+*])", text):
            case [left, sign, right]:
                a, b = self._length(left), self._length(right)
                return {"+": a + b, "-": a - b, "*": a * b}[sign]
        return self._lengths.get(text) or int(text)

    def _shape_of(self, lengths: str | None) -> Shape:
        rng, batch = self._writer.rng, self._shape[:-2]
        if lengths == "0":
            return ()
        if lengths == "":
            return (*batch, 1, 1) if len(self._shape) >= 2 and rng.random() < 0.4 else ()
        words = [] if lengths is None else lengths.split(",")
        core = tuple(self._length(word) for word in words if word not in "*-")
        if "*" in words:
            self.has_batch = True
            return (*core[: words.index("*")], *batch, *core[words.index("*") :])
        if len(words) not in (0, 2):
            return core
        if self.has_batch and batch and rng.random() < 0.4:  # It is broadcast along the batch.
            batch = (1,) * rng.choice([0, len(batch)])
        self.has_batch = True
        return (*batch, *(core or self._shape[-2:]))
