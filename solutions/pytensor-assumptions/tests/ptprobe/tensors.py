"""Builds a program's graph in PyTensor."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.replace import vectorize_graph
from pytensor.tensor.basic import alloc_diag

from ptprobe.program import Function, Input, Program, call, one_or_tuple, run

_SAME_NAME = [
    "abs",
    "sin",
    "cos",
    "tanh",
    "exp",
    "expm1",
    "log",
    "sqrt",
    "conj",
    "maximum",
    "switch",
    "dot",
    "diag",
    "tri",
    "tril",
    "triu",
    "arange",
    "expand_dims",
    "broadcast_to",
    "specify_shape",
    "stack",
    "concatenate",
    "sum",
]
_LINALG = [
    "inv",
    "pinv",
    "solve",
    "solve_triangular",
    "expm",
    "cholesky",
    "qr",
    "lu",
    "svd",
    "eigh",
    "eig",
    "det",
    "slogdet",
    "kron",
    "block_diag",
]
_OPERATORS = ["add", "sub", "mul", "truediv", "pow", "matmul", "neg", "gt", "ge"]

OPERATIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(pt, name) for name in _SAME_NAME},
    **{name: getattr(pt.linalg, name) for name in _LINALG},
    **{name: getattr(operator, name) for name in _OPERATORS},
    "mT": lambda x: x.mT,
    "index": lambda x, index: x[tuple(index)],
    "set_subtensor": lambda x, index, y: pt.set_subtensor(x[tuple(index)], y),
    "inc_subtensor": lambda x, index, y: pt.inc_subtensor(x[tuple(index)], y),
    "constant": lambda entries, dtype="float64": pt.constant(np.array(entries, dtype)),
    "eye": lambda n, m=None, k=0, dtype="float64": pt.eye(n, m, k, dtype),
    "length": lambda x, axis: x.shape[axis],
    "astype": lambda x, dtype: x.astype(dtype),
    "copy": lambda x: x.copy(),
    "transpose": lambda x, axes: x.transpose(axes),
    "diagonal": lambda x, k=0: x.diagonal(k, -2, -1),
    "alloc_diag": lambda x: alloc_diag(x, axis1=-2, axis2=-1),
    "ifelse": pytensor.ifelse,
    "cho_solve": lambda c, b, lower, b_ndim=None: pt.linalg.cho_solve((c, lower), b, b_ndim=b_ndim),
    "log_det": lambda x: pt.log(pt.linalg.det(x)),
}


def variable(given: Input) -> Any:
    shape = tuple(n if given.static or n == 1 else None for n in given.shape)
    var = pt.tensor(given.name, dtype=given.dtype, shape=shape)
    if given.tag:
        setattr(var.tag, given.tag, True)
    return var


def element_of(batch: Any) -> Any:
    return pt.tensor(dtype=batch.type.dtype, shape=batch.type.shape[1:])


class Tensors:
    def __init__(self, assume: Callable[..., Any]) -> None:
        self._operations: dict[str, Callable[..., Any]] = {
            **OPERATIONS,
            "assume": assume,
            "op_from_graph": self._op_from_graph,
            "vectorize": self._vectorize,
            "scan": self._scan,
        }

    def build(self, program: Program) -> dict[str, Any]:
        return run(program.steps, self, {given.name: variable(given) for given in program.inputs})

    def apply(self, op: str, args: list[Any], options: dict[str, Any]) -> Any:
        result = self._operations[op](*args, **options)
        return one_or_tuple(result) if isinstance(result, list) else result

    def _op_from_graph(self, function: Function, *args: Any) -> Any:
        inner = [arg.type() for arg in args]
        outputs = call(function, self, inner)
        return OpFromGraph(inner, outputs, on_unused_input="ignore")(*args)

    def _vectorize(self, function: Function, mapped: list[Any], fixed: Sequence[Any] = ()) -> Any:
        cores = [element_of(arg) for arg in mapped]
        outputs = call(function, self, [*cores, *fixed])
        return list(vectorize_graph(outputs, dict(zip(cores, mapped, strict=True))))

    def _scan(
        self,
        function: Function,
        n_steps: int,
        sequences: Sequence[Any] = (),
        initial: Sequence[Any] = (),
        fixed: Sequence[Any] = (),
    ) -> Any:
        return pytensor.scan(
            lambda *args: call(function, self, args),
            sequences=list(sequences),
            outputs_info=[*initial, *[None] * (len(function.results) - len(initial))],
            non_sequences=list(fixed),
            n_steps=n_steps,
            return_updates=False,
        )


def without_statements(x: Any, **statements: bool | None) -> Any:
    """Stands in for `assume` in a PyTensor that has none."""
    return pt.as_tensor_variable(x)
