"""Counts the Python calls that inference makes on a graph, and on one eight times as large."""

import contextlib
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pytensor.tensor as pt

from ptprobe.scenarios import expect, expect_state, graph_of

NODES = (2_500, 20_000)
# Counting stops here, so that quadratic work fails at once.
_MOST_GROWTH = 4

Work = Callable[[], None]


def _chain(api: Any, nodes: int) -> Work:
    steps = (pt.sin, pt.neg, lambda x: x.mT, lambda x: x + x, pt.tanh, lambda x: x * x)
    x = api.assume(pt.matrix(), diagonal=True)
    for number in range(nodes):
        x = steps[number % len(steps)](x)
    _, feature = graph_of(api, x)
    return lambda: expect_state(feature, x, api.DIAGONAL, "TRUE", "the end of a chain")


def _signs(api: Any, nodes: int) -> Work:
    """Each scale is the last one and more, and each congruence is of the last matrix."""
    scale, factor = pt.exp(pt.scalar()), api.assume(pt.matrix(), orthogonal=True)
    x = api.assume(pt.matrix(), positive_definite=True)
    for _ in range(nodes // 6):
        scale = pt.sqrt(scale + scale)
        x = pt.dot(pt.dot(factor, x), factor.mT) * scale
    _, feature = graph_of(api, x)
    return lambda: expect_state(feature, x, api.POSITIVE_DEFINITE, "TRUE", "the last congruence")


def _every_node(api: Any, nodes: int) -> Work:
    chain = [pt.matrix()]
    for _ in range(nodes):
        chain.append(pt.sin(chain[-1]))
    _, feature = graph_of(api, chain[-1])

    def work() -> None:
        for var in reversed(chain):
            expect_state(feature, var, api.SYMMETRIC, "UNKNOWN", "a node of a chain")

    return work


def _replacements(api: Any, nodes: int) -> Work:
    x = api.assume(pt.matrix(), lower_triangular=True)
    for _ in range(nodes):
        x = pt.sin(x)
    fgraph, _ = graph_of(api, end := -pt.tanh(x))
    others = [(pt.cos if n % 2 else pt.tanh)(x) for n in range(nodes // 10)]

    def work() -> None:
        for number, other in enumerate(others):
            fgraph.replace(end.owner.inputs[0], other)
            holds = api.check_assumption(fgraph, end, api.LOWER_TRIANGULAR)
            expect(holds != bool(number % 2), f"the fact is {holds} after replacement {number}")

    return work


WORKLOADS = {
    "chain": _chain,
    "signs": _signs,
    "every-node": _every_node,
    "replacements": _replacements,
}


class _TooManyCalls(BaseException):
    pass


def _count_calls(work: Work, most: float) -> int:
    calls = 0

    def count(frame: Any, event: str, argument: Any) -> None:
        nonlocal calls
        calls += event in ("call", "c_call")
        if calls > most:
            raise _TooManyCalls

    sys.setprofile(count)
    try:
        with contextlib.suppress(_TooManyCalls):
            work()
    finally:
        sys.setprofile(None)
    return calls


@dataclass(frozen=True)
class GrowthJob:
    name: str

    def answer(self, assume: Callable[..., Any]) -> dict[str, Any]:
        import pytensor.assumptions

        small, large = NODES
        build = WORKLOADS[self.name]
        few = _count_calls(build(pytensor.assumptions, small), most=small**2 * 10) / small
        many = _count_calls(build(pytensor.assumptions, large), most=few * large * _MOST_GROWTH)
        return {"growth": many / large / few}
