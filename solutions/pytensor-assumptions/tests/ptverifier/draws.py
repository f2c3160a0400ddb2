"""Draws the values of inputs: one regular draw, and then adversarial ones."""

import numpy as np
from numpy.random import Generator
from scipy.linalg import expm

from ptprobe.program import Input
from ptverifier.language import Drawing, Graph
from ptverifier.properties import Array

_ADVERSARIAL = (
    "regular",
    "singular",
    "singular",
    "zero",
    "identity",
    "negative",
    "integer",
    "holes",
)
_LEAKS = 0.05  # How often a stated fact is left out, to find a statement that reaches other uses.


def draw_inputs(graph: Graph, rng: Generator, adversarial: bool) -> dict[str, Array]:
    # With one style for all, two operands can cancel or be singular together.
    common = rng.choice(_ADVERSARIAL) if rng.random() < 0.3 else None
    draws = {}
    for given in graph.program.inputs:
        drawing = graph.drawings[given.name]
        style = str(common or rng.choice(_ADVERSARIAL)) if adversarial else "regular"
        left_out = adversarial and rng.random() < (_LEAKS if drawing.always else 0.5)
        draws[given.name] = _draw(given, drawing, None if left_out else drawing.has, style, rng)
    return draws


def _draw(given: Input, drawing: Drawing, has: str | None, style: str, rng: Generator) -> Array:
    if drawing.below:
        return np.asarray(rng.integers(-drawing.below, drawing.below, given.shape))
    shape = (1, 1, *given.shape)[-max(2, len(given.shape)) :]
    batch = np.empty(shape, complex if given.dtype == "complex128" else float)
    for index in np.ndindex(shape[:-2]):
        batch[index] = matrix(given.tag or has, shape[-2:], style, given.dtype, rng)
    if drawing.but_one:
        index = tuple(rng.integers(n) for n in shape[:-2])
        batch[index] = matrix(None, shape[-2:], "regular", given.dtype, rng)
    batch = batch.reshape(given.shape) * drawing.scale
    return np.asarray(batch.astype(int) if given.dtype == "int64" else batch)


def matrix(
    has: str | None, shape: tuple[int, ...], style: str, dtype: str, rng: Generator
) -> Array:
    rows, columns = shape
    whole = style == "integer" or dtype == "int64"

    def entries(low: float, high: float) -> Array:
        sizes = rng.integers(1, 3, shape) if whole else rng.uniform(low, high, shape)
        signs = rng.choice([1, -1, 1j, -1j] if dtype == "complex128" else [1, -1], shape)
        return np.asarray(sizes * signs * 1.0)

    eye = np.eye(rows, columns)
    if style == "identity":
        return eye
    x = entries(0.2, 1.0) / (1 if whole else max(1.0, max(shape) / 3))
    if has == "orthogonal":
        signed = rng.permutation(eye) * rng.choice([1, -1], rows)
        return np.asarray(signed if whole or style == "holes" else signed @ expm(x - x.T))
    if has == "positive_definite":
        x = x * (rng.random(shape) < 0.5) if style == "holes" else x
        return np.asarray(x @ x.conj().T + eye)

    x = np.where(eye, entries(1.2, 2.5), x)
    if style == "negative":
        x = -np.abs(x)
    elif style == "holes":
        x = x * (rng.random(shape) < 0.6)
    elif style == "zero":
        x = 0 * x
    elif style == "singular" and min(shape) > 1 and has is None:
        x = entries(0.2, 1.0)[:, :1] * x[:1]
    elif style == "singular":
        x[rng.integers(rows) if rows > 1 else 0, rng.integers(columns) if rows == 1 else ...] = 0
        if has == "symmetric":
            x = x * x.any(axis=1)
    elif has is None and rows == columns:
        x = rng.permutation(x)  # So that factorisations pivot.
    match has:
        case "lower_triangular":
            return np.tril(x)
        case "upper_triangular":
            return np.triu(x)
        case "diagonal":
            return np.asarray(x * eye)
        case "symmetric":
            return np.tril(x) + np.tril(x, -1).T
    return x
