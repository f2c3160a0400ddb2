"""Structural facts about the matrices of a graph, and the rewrites that use them."""

import pytensor.assumptions.rewriting
import pytensor.assumptions.rules  # noqa: F401
from pytensor.assumptions.facts import (
    DIAGONAL,
    LOWER_TRIANGULAR,
    ORTHOGONAL,
    POSITIVE_DEFINITE,
    SYMMETRIC,
    UPPER_TRIANGULAR,
    AssumptionKey,
    ConflictingAssumptionsError,
    FactState,
)
from pytensor.assumptions.feature import AssumptionFeature, check_assumption
from pytensor.assumptions.inference import register_assumption
from pytensor.assumptions.marker import SpecifyAssumptions, assume
from pytensor.assumptions.rewriting.driver import register_structured

__all__ = [
    "DIAGONAL",
    "LOWER_TRIANGULAR",
    "ORTHOGONAL",
    "POSITIVE_DEFINITE",
    "SYMMETRIC",
    "UPPER_TRIANGULAR",
    "AssumptionFeature",
    "AssumptionKey",
    "ConflictingAssumptionsError",
    "FactState",
    "SpecifyAssumptions",
    "assume",
    "check_assumption",
    "register_assumption",
    "register_structured",
]
