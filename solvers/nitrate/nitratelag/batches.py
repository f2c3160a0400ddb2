"""Saves work on a batch whose members differ in only a few unknowns."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from nitratesite.forecasts import Array


def once_each[T: np.generic](function: Callable[..., NDArray[T]], *inputs: Array) -> NDArray[T]:
    """`function(*inputs)`, all by member, without repeating it for members with equal inputs."""
    firsts: dict[bytes, int] = {}
    keys = (b"".join(part.tobytes() for part in member) for member in zip(*inputs, strict=True))
    equal_to = [firsts.setdefault(key, number) for number, key in enumerate(keys)]
    distinct, places = np.unique(equal_to, return_inverse=True)
    return function(*(it[distinct] for it in inputs))[places]
