"""Tells a fault elsewhere in PyTensor, which is not the submission's, from one that is.

The control is the unpatched PyTensor with no statements and none of its linear-algebra rewrites.
"""

import inspect
import json
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from pytensor.graph.rewriting.basic import FromFunctionNodeRewriter
from pytensor.tensor.rewriting import linalg

from ptprobe.__main__ import answer
from ptprobe.jobs import ValuesJob
from ptprobe.tensors import without_statements
from ptverifier.cases import FactsCase, ValuesCase
from ptverifier.judge import Problem, problems_of

_EXCUSABLE = frozenset({"values", "gradients"})


@cache
def _disable_linalg_rewrites() -> None:
    """Not by a mode's `excluding`, which the inner graph of a `Scan` would not get."""
    logging.getLogger("pytensor").setLevel(logging.CRITICAL)
    for _, module in inspect.getmembers(linalg, inspect.ismodule):
        for rewriter in vars(module).values():
            if isinstance(rewriter, FromFunctionNodeRewriter):
                rewriter.fn = lambda fgraph, node: None


def unexcused(case: FactsCase | ValuesCase, problems: Sequence[Problem]) -> list[Problem]:
    if isinstance(case, FactsCase):
        return list(problems) if problems and not _broadcasts_at_run_time(case) else []
    needs_control = case.is_excusable and any(problem.check in _EXCUSABLE for problem in problems)
    excused = _excused_checks(case) if needs_control else frozenset()
    return [problem for problem in problems if problem.check not in excused]


def _broadcasts_at_run_time(case: FactsCase) -> bool:
    """NumPy broadcasts any length of 1. PyTensor refuses to, unless that length is static."""
    stage = case.stages["states"]
    program = replace(case.graph.program, outputs=tuple(stage.terms), differentiated=())
    job = ValuesJob(program, [list(stage.evaluations[0].draw.values())], "None")
    return "Runtime broadcasting" in answer(job, without_statements).get("error", "")


def _excused_checks(case: ValuesCase) -> frozenset[str]:
    """The checks that the control fails too, with the case's own mode or with no rewriting."""
    _disable_linalg_rewrites()
    failed = set()
    for mode in {case.mode, "None"}:
        control = json.loads(json.dumps(answer(replace(case.job, mode=mode), without_statements)))
        failed |= {problem.check for problem in problems_of(case, control)}
    return _EXCUSABLE & failed
