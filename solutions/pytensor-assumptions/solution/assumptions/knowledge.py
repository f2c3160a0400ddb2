"""What is known of one variable.

Rules see these records and never walk the graph. So each takes constant time, and sees through
markers and into inner graphs without knowing of them.
"""

from dataclasses import dataclass, replace
from functools import reduce
from operator import and_

from pytensor.assumptions.facts import AssumptionKey, Fact, FactState, closure
from pytensor.graph.basic import Variable
from pytensor.tensor.type import TensorType


@dataclass(frozen=True)
class Number:
    """Every entry is this real number."""

    value: float


@dataclass(frozen=True)
class Ramp:
    """Counts up from `start` along `axis`, which is negative, and is the same along the others."""

    axis: int
    start: float


@dataclass(frozen=True)
class Mask:
    """One on and below the diagonal `offset`, and zero above it, as from `tri`."""

    offset: float


@dataclass(frozen=True)
class Product:
    left: "Knowledge"
    right: "Knowledge"


@dataclass(frozen=True)
class Buffer:
    """Memory for a state of a `Scan`. Its first rows have the facts `start`; the rest are unset."""

    start: Fact | None = None


@dataclass(frozen=True, eq=False, slots=True)
class Knowledge:
    has: Fact = Fact.NONE
    # Some matrix of the batch lacks some part of each of these.
    lacks: frozenset[Fact] = frozenset()
    # Variables with one `value` are equal, but for leading axes of length 1 and for `transposed`.
    value: int | None = None
    transposed: bool = False
    form: Number | Ramp | Mask | Product | Buffer | None = None

    @property
    def number(self) -> float | None:
        return self.form.value if isinstance(self.form, Number) else None

    def equals(self, other: "Knowledge") -> bool:
        if self.number is not None and self.number == other.number:
            return True
        return self.value == other.value and self.transposed == other.transposed

    def is_transpose_of(self, other: "Knowledge") -> bool:
        return self.value == other.value and (
            self.transposed != other.transposed or Fact.SYMMETRIC in self.has | other.has
        )

    def transpose(self) -> "Knowledge":
        return Knowledge(
            has=self.has.transposed(),
            lacks=frozenset(facts.transposed() for facts in self.lacks),
            value=self.value,
            transposed=not self.transposed,
            form=self.form if isinstance(self.form, Number) else None,
        )

    def told(self, key: AssumptionKey, state: FactState) -> "Knowledge":
        return replace(
            self,
            has=self.has | key.facts.given(state & FactState.TRUE),
            lacks=self.lacks | {key.facts} if state & FactState.FALSE else self.lacks,
        )

    def state(self, key: AssumptionKey, real: bool) -> FactState:
        with_key, key_alone = closure(self.has | key.facts, real), closure(key.facts, real)
        # A conflict over one fact would refute every other, so it counts only against its causes.
        refuted = any(
            facts in (key_alone if facts in self.has else with_key) for facts in self.lacks
        )
        return FactState(FactState.TRUE * (key.facts in self.has) + FactState.FALSE * refuted)


def is_matrix(var: Variable) -> bool:
    return isinstance(var.type, TensorType) and var.type.ndim >= 2


def is_real(var: Variable) -> bool:
    return not var.type.dtype.startswith("complex")


def is_scalar(var: Variable) -> bool:
    """Whether it varies along batch axes only."""
    return all(var.type.broadcastable[-2:])


def shared(*facts: Fact) -> Fact:
    return reduce(and_, facts)


def fit_to(var: Variable, known: Knowledge) -> Knowledge:
    """`known`, with what the type and the tags of `var` add to it, and all that follows."""
    has, lacks = known.has, known.lacks
    if is_matrix(var):
        rows, columns = var.type.shape[-2:]
        if rows is not None and rows == columns:
            has |= Fact.SQUARE
        elif rows is not None and columns is not None:
            lacks |= {Fact.SQUARE}
        for tag, fact in TAGS:
            if getattr(var.tag, tag, None) is True:
                has |= fact
        if rows == 1:
            has |= Fact.UPPER
        if columns == 1:
            has |= Fact.LOWER
        if rows == columns == 1 and has & (Fact.NONZERO | Fact.NONSINGULAR):
            has |= Fact.NONZERO | Fact.NONSINGULAR
        has = closure(has, is_real(var))
    else:
        has, lacks = has & Fact.ENTRYWISE, frozenset()
    return Knowledge(has, lacks, known.value, known.transposed, known.form)


TAGS = (
    ("lower_triangular", Fact.LOWER),
    ("upper_triangular", Fact.UPPER),
    ("symmetric", Fact.SYMMETRIC),
)
