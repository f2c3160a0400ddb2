"""`x @ x.T` under Numba, by BLAS's `syrk`, in half the work of a general product.

NumPy does the same by itself. Only the Numba backend imports this module.
"""

from typing import Any

import numba
import numpy as np
from numba.core import types
from numba.core.extending import get_cython_function_address
from pytensor.graph.basic import Apply
from pytensor.link.numba.cache import _call_cached_ptr
from pytensor.link.numba.dispatch.basic import numba_njit
from pytensor.link.numba.dispatch.linalg._LAPACK import val_to_int_ptr
from pytensor.tensor.elemwise import DimShuffle

_ROUTINES = {"float32": "ssyrk", "float64": "dsyrk"}


def is_gram(node: Apply) -> bool:
    """Whether a `Dot` multiplies a real matrix by its own transpose."""
    return node.inputs[0].type.dtype in _ROUTINES and any(
        isinstance(x.owner_op, DimShuffle)
        and x.owner_op.is_matrix_transpose
        and x.owner.inputs[0] is y
        for x, y in (node.inputs, node.inputs[::-1])
    )


def gram_function(dtype: str) -> Any:
    routine = _ROUTINES[dtype]
    unique_name = f"scipy.blas.{routine}"
    integer, real = types.CPointer(types.int32), types.CPointer(getattr(types, dtype))
    signature = types.FunctionType(
        types.void(*[integer] * 4, real, real, integer, real, real, integer)
    )

    @numba_njit
    def address() -> Any:
        with numba.objmode(pointer=types.intp):
            pointer = get_cython_function_address("scipy.linalg.cython_blas", routine)
        return pointer

    @numba_njit
    def gram(x: Any, _: Any) -> Any:
        order, inner = x.shape
        result = np.zeros((order, order), x.dtype)
        if x.size == 0:
            return result
        # BLAS reads by columns, so to it an array that is stored by rows is its own transpose.
        by_columns = x.flags.f_contiguous
        stored = np.ascontiguousarray(x.T if by_columns else x)
        one = np.ones(1, x.dtype)
        syrk = _call_cached_ptr(
            get_ptr_func=address, func_type_ref=signature, unique_func_name_lit=unique_name
        )
        syrk(
            val_to_int_ptr(ord("U")),
            val_to_int_ptr(ord("N") if by_columns else ord("T")),
            val_to_int_ptr(order),
            val_to_int_ptr(inner),
            one.ctypes,
            stored.ctypes,
            val_to_int_ptr(stored.shape[1]),
            one.ctypes,
            result.ctypes,
            val_to_int_ptr(order),
        )
        for row in range(order):
            for column in range(row):
                result[column, row] = result[row, column]
        return result

    return gram
