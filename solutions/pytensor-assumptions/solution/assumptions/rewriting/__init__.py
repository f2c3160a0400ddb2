"""Importing this package registers the rewrites."""

from pytensor.assumptions.rewriting import (
    determinants,
    diagonals,
    factors,
    products,
    solvers,
    terms,
)

__all__ = ["determinants", "diagonals", "factors", "products", "solvers", "terms"]
