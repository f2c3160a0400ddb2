"""Importing this package registers the rules for PyTensor's own classes of `Op`."""

from pytensor.assumptions.rules import axes, constructors, elemwise, indexing, inner, linalg

__all__ = ["axes", "constructors", "elemwise", "indexing", "inner", "linalg"]
