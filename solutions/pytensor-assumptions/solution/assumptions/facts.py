"""The facts, and what follows from them of one and the same matrix."""

from dataclasses import dataclass
from enum import Flag, IntEnum, auto
from functools import cache


class Fact(Flag):
    """What holds of every matrix of a batch. `a in b` says that `b` includes all of `a`."""

    NONE = 0

    LOWER = auto()
    UPPER = auto()
    SQUARE = auto()
    SYMMETRIC = auto()
    SEMIDEFINITE = auto()  # Hermitian, with no negative eigenvalue.
    NONSINGULAR = auto()
    ORTHOGONAL = auto()
    POSITIVE_DIAGONAL = auto()

    # Of every entry, so these hold of vectors and scalars too.
    NONNEGATIVE = auto()
    NONZERO = auto()
    ZERO = auto()

    TRIANGLES = LOWER | UPPER
    DIAGONAL = TRIANGLES | SQUARE
    DEFINITE = SEMIDEFINITE | NONSINGULAR
    POSITIVE = NONNEGATIVE | NONZERO
    ENTRYWISE = POSITIVE | ZERO

    def given(self, condition: object) -> "Fact":
        return self if condition else Fact.NONE

    def transposed(self) -> "Fact":
        swapped = Fact.LOWER.given(Fact.UPPER in self) | Fact.UPPER.given(Fact.LOWER in self)
        return self & ~Fact.TRIANGLES | swapped


@dataclass(frozen=True)
class AssumptionKey:
    """A fact that a user can state and ask for."""

    name: str
    facts: Fact

    def __repr__(self) -> str:
        return self.name


DIAGONAL = AssumptionKey("diagonal", Fact.DIAGONAL)
LOWER_TRIANGULAR = AssumptionKey("lower_triangular", Fact.LOWER)
UPPER_TRIANGULAR = AssumptionKey("upper_triangular", Fact.UPPER)
SYMMETRIC = AssumptionKey("symmetric", Fact.SYMMETRIC)
POSITIVE_DEFINITE = AssumptionKey("positive_definite", Fact.DEFINITE)
ORTHOGONAL = AssumptionKey("orthogonal", Fact.ORTHOGONAL)
KEYS = (DIAGONAL, LOWER_TRIANGULAR, UPPER_TRIANGULAR, SYMMETRIC, POSITIVE_DEFINITE, ORTHOGONAL)


class FactState(IntEnum):
    """Whether a fact holds of every matrix of a batch, or some matrix lacks it, or both follow."""

    UNKNOWN = 0
    TRUE = 1
    FALSE = 2
    CONFLICT = 3


# PyTensor's rewriters log every error and go on, except an AssertionError.
class ConflictingAssumptionsError(ValueError, AssertionError):
    """A fact and its opposite both follow, so some statement is wrong."""


_IMPLICATIONS = (
    (Fact.ZERO, Fact.TRIANGLES | Fact.NONNEGATIVE),
    (Fact.POSITIVE, Fact.POSITIVE_DIAGONAL),
    (Fact.DEFINITE, Fact.POSITIVE_DIAGONAL),
    (Fact.ORTHOGONAL, Fact.NONSINGULAR),
    (Fact.DIAGONAL, Fact.SYMMETRIC),
    (Fact.DIAGONAL | Fact.NONNEGATIVE, Fact.SEMIDEFINITE),
    (Fact.DIAGONAL | Fact.SEMIDEFINITE, Fact.NONNEGATIVE),
    (Fact.TRIANGLES | Fact.POSITIVE_DIAGONAL, Fact.NONNEGATIVE),
    *((fact, Fact.SQUARE) for fact in Fact.SYMMETRIC | Fact.DEFINITE),
    *(
        (triangle | Fact.SQUARE | Fact.POSITIVE_DIAGONAL, Fact.NONSINGULAR)
        for triangle in Fact.TRIANGLES
    ),
    # The transpose of each of these has the same triangle: it is the matrix, or its inverse.
    *(
        (triangle | fact, Fact.DIAGONAL)
        for triangle in Fact.TRIANGLES
        for fact in Fact.SYMMETRIC | Fact.SEMIDEFINITE | Fact.ORTHOGONAL
    ),
)
_REAL_IMPLICATIONS = (
    *_IMPLICATIONS,
    (Fact.SEMIDEFINITE, Fact.SYMMETRIC),
    (Fact.SEMIDEFINITE | Fact.ORTHOGONAL, Fact.DIAGONAL),  # Only the identity is both.
)


@cache
def closure(facts: Fact, real: bool) -> Fact:
    """`facts`, with all that follows from them."""
    more = facts
    for premises, conclusion in _REAL_IMPLICATIONS if real else _IMPLICATIONS:
        if premises in more:
            more |= conclusion
    return facts if more == facts else closure(more, real)
