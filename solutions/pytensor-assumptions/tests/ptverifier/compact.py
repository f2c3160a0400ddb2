"""Writes graphs on compact matrices, which must never be built."""

from dataclasses import dataclass, field
from random import Random

from ptverifier.writer import Style, Writer

_ORDERS = (48, 60, 64, 72)
_LARGEST_DENSE_ORDER = 8
_ENTRIES_ALLOWED = 8  # As many times those of the largest thing that is needed.
_USES = (
    "solve({X}, {{b:input:n}|{b:input:n,2}})",
    "slogdet({X})[1]",
    "{X} @ {{b:input:n}|{b:input:n,2}}",
    "{{b:input:n}|{b:input:2,n}} @ {X}",
    "solve({X}.mT, {b:input:n}) @ {b}",
    "solve({X}, tanh({X}.mT @ {{b:input:n}|{b:input:n,2}}))",
    "tanh(slogdet({X})[1] * 0.01) * ({b:input:n} @ {X} @ {b})",
)
_KINDS = ("kron", "block_diag", "diagonal")


@dataclass
class _Matrices:
    writer: Writer
    is_differentiated: bool
    largest_part: int = 0
    _dense: dict[int, str] = field(default_factory=dict)

    def compact(self, order: int, is_definite: bool, depth: int, kind: str | None = None) -> str:
        writer, rng = self.writer, self.writer.rng
        divisors = [d for d in range(2, order) if order % d == 0]
        kind = kind or rng.choice(_KINDS if depth and divisors else ["diagonal"])
        if kind == "kron":
            first = rng.choice(divisors)
            orders = [first, order // first]
        else:
            small = (
                [rng.randint(1, min(4, order // 3)) for _ in range(rng.randint(1, 2))]
                if order > 2
                else [1]
            )
            orders = rng.sample([*small, order - sum(small)], len(small) + 1)
        if kind == "diagonal":
            matrix = self._diagonal(order, is_definite)
        else:
            parts = [self._part(n, is_definite, depth - 1) for n in orders]
            matrix = writer.name(f"{kind}({', '.join(parts)})")
        while rng.random() < 0.4:
            matrix = writer.name(self._wrapped(matrix, is_definite))
        return matrix

    def _part(self, order: int, is_definite: bool, depth: int) -> str:
        writer, rng = self.writer, self.writer.rng
        if order > _LARGEST_DENSE_ORDER or (order > 1 and rng.random() < 0.15):
            return self.compact(order, is_definite, depth)
        self.largest_part = max(self.largest_part, order)
        if order in self._dense and rng.random() < 0.5:  # One variable is two parts.
            return self._dense[order]
        goals = ["positive_definite", "lower_triangular", "symmetric", "input", "input"]
        goal = goals[0] if is_definite else rng.choice(goals)
        self._dense[order] = writer.leaf(goal, (order, order))
        return self._dense[order]

    def _diagonal(self, order: int, is_definite: bool) -> str:
        terms = ["diag(exp(tanh({v:input:n})))", "eye({N}) * exp(tanh({s:input:0}))", "eye({N})"]
        terms += [] if is_definite else ["diag(tanh({v:input:n}) - 4)"]
        chosen = self.writer.rng.sample(terms, self.writer.rng.choice([1, 1, 2]))
        sign = " + " if is_definite or self.writer.rng.random() < 0.7 else " - 4 * "
        return self.writer.fill(sign.join(chosen), "any", (order, order), 0)

    def _wrapped(self, matrix: str, is_definite: bool) -> str:
        rng = self.writer.rng
        forms = ["{X}.mT", "{X} {*|/} exp(tanh({s:input:0}))", "exp(tanh({s:input:0})) * {X}"]
        forms += (
            ["assume({X}, positive_definite=True)"]
            if is_definite
            else ["-{X}", "{X} {*|/} (tanh({s:input:0}) - 2)"]
        )
        forms += [] if self.is_differentiated else ["inv({X})"]
        return self.writer.expression(rng.choice(forms), "any", (), 0, X=matrix)


def write_compact(rng: Random, number: int) -> Writer:
    order, is_definite = rng.choice(_ORDERS), rng.random() < 0.5
    # With no static lengths, only a fact says that a part is square.
    writer = Writer(Style(rng, static=rng.choice([0, 1]) if is_definite else 1))
    matrices = _Matrices(writer, is_differentiated=number % 3 > 0)
    depth = 1 if number < 18 else rng.choice([1, 2, 2])
    matrix = matrices.compact(order, is_definite, depth, _KINDS[number // 3 % len(_KINDS)])
    uses = [*_USES, *["log_det({X})"] * is_definite]
    if not matrices.is_differentiated:
        uses.append("diagonal({X})")
        if is_definite and rng.random() < 0.5:
            matrix = writer.name(f"cholesky({matrix}, lower={rng.random() < 0.7})")
    expressions = [
        writer.expression(use, "any", (order, order), 0, X=matrix)
        for use in rng.sample(uses, rng.choice([1, 2, 3]))
    ]
    writer.finish(expressions, gradients=matrices.is_differentiated, most_inputs=6)
    entries = _ENTRIES_ALLOWED * max(2 * order, matrices.largest_part**2)
    writer.lines.append(f"limit(entries={entries})")
    return writer
