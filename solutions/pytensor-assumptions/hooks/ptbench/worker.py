"""Times one job for each line of its input, in whichever PyTensor it imports."""

import gc
import json
import sys
import time
from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
import pytensor
from pytensor.compile.mode import get_mode, optdb
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.rewriting.db import RewriteDatabaseQuery

from ptbench import models, rewriting
from ptprobe.tensors import without_statements

_FEATURE = "pytensor.assumptions"
assume = import_module(_FEATURE).assume if find_spec(_FEATURE) else without_statements

_LEAST_RUN_S = 0.05


def _seconds(work: Callable[[], object]) -> float:
    gc.collect()
    gc.disable()
    start = time.process_time()
    work()
    elapsed_s = time.process_time() - start
    gc.enable()
    return elapsed_s


def _mean_seconds(work: Callable[[], object]) -> float:
    calls = 1 + int(_LEAST_RUN_S / _seconds(work))
    return _seconds(lambda: [work() for _ in range(calls)]) / calls


def _rewrite(outputs: list[Any], rewriter: Any) -> float:
    fgraph = FunctionGraph(outputs=outputs, clone=True, clone_inner_graphs=True)
    return _seconds(lambda: rewriter.rewrite(fgraph))


@cache
def _compiled(name: str) -> Callable[[], Any]:
    model = models.MODELS[name]
    values = model.values()
    inputs = [pytensor.tensor.tensor(shape=(None,) * value.ndim) for value in values]
    function = pytensor.function(inputs, model.graph(assume, *inputs), mode="NUMBA")
    return lambda: function(*values)


def run(kind: str, name: str, steps: int = 0) -> float:
    everything = get_mode("NUMBA").excluding("inplace").optimizer
    if kind == "rewrite":
        return _rewrite(rewriting.WITHOUT_FACTS[name](), everything)
    if kind == "grow":
        new_pass = optdb["assumptions"].query(RewriteDatabaseQuery(include=["fast_run"]))
        return _rewrite(
            rewriting.filter_steps(assume, steps), new_pass if name == "pass" else everything
        )
    if kind == "model":
        return _mean_seconds(_compiled(name))
    # Only the reference is held to this. The others overflow in the Kronecker determinant.
    model = models.MODELS[name]
    values = model.values()
    for got, expected in zip(_compiled(name)(), model.by_hand(*values), strict=True):
        np.testing.assert_allclose(got, expected, rtol=1e-6, atol=1e-8)
    return _mean_seconds(lambda: model.by_hand(*values))


if __name__ == "__main__":
    for line in sys.stdin:
        print(run(*json.loads(line)), flush=True)
