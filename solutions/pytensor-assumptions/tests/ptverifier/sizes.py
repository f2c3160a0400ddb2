"""Refuses a graph that is too large to evaluate, before any memory is taken for it."""

import contextlib
import math
from typing import Any

import numpy as np

from ptprobe.program import leaves_of

MAX_ENTRIES = 100_000
MAX_OPERATIONS = 20_000


def check_entries(entries: float) -> None:
    if entries > MAX_ENTRIES:
        raise ValueError(f"a tensor may have {MAX_ENTRIES:,} entries. Use smaller lengths")


def entries_of_result(op: str, args: list[Any], options: dict[str, Any]) -> float:
    """Roughly, for each operation whose result can be far larger than its operands."""
    given = [*args, *options.values()]
    shapes = [array.shape for array in leaves_of(np.ndarray, given)]
    numbers = [abs(float(x)) for x in map(np.asarray, leaves_of(object, given)) if _is_integer(x)]
    match op:
        case "eye" | "tri":
            return max(numbers, default=0.0) ** 2
        case "arange" | "broadcast_to":
            return math.prod(number or 1.0 for number in numbers)
        case "kron":
            return math.prod(map(math.prod, shapes))
        case "alloc_diag":
            return sum(math.prod((*shape, *shape[-1:])) for shape in shapes)
        case "diag" | "block_diag" | "qr" | "svd" | "lu" | "pinv":
            return float(sum(max(shape, default=0) for shape in shapes) + sum(numbers)) ** 2
        case "matmul" | "dot" if len(shapes) == 2 and all(shapes):
            left, right = (*shapes[0][:-1], 1), (*shapes[1][:-2], 1, shapes[1][-1])
            if op == "dot":
                return math.prod(left) * math.prod(right)
            shapes = [left, right]
        case "index":
            shapes = shapes[1:]
    with contextlib.suppress(ValueError):
        return math.prod(np.broadcast_shapes(*shapes))
    return 0


def _is_integer(x: Any) -> bool:
    return bool(x.ndim == 0 and x.dtype.kind == "i")
