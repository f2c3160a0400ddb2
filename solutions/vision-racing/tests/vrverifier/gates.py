"""The grading rules."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import replace

from solvable.kit import Check, Verifier
from vrverifier.racing import Outcome


def judge(verifier: Verifier, outcomes: list[Outcome], frame_cpu_s: float) -> Iterator[Check]:
    if broken := next((it for it in outcomes if it.fault), None):
        yield Check("protocol", False, input=broken.circuit.name, detail=broken.fault)
        return
    yield Check("protocol", True)
    generated = [it for it in outcomes if it.circuit.generated]
    yield _slowest(verifier, generated)
    yield verifier.measure("median-time", statistics.median(it.percent for it in generated))
    yield verifier.measure("frame-cpu", frame_cpu_s)
    if own := [it for it in outcomes if not it.circuit.generated]:
        yield replace(_slowest(verifier, own), name="your-tracks")


def _slowest(verifier: Verifier, outcomes: list[Outcome]) -> Check:
    slowest = max(outcomes, key=lambda it: it.percent)
    lost = [it for it in outcomes if it.lost]
    lines = [f"won {len(outcomes) - len(lost)} of {len(outcomes)}", *map(_describe, lost)]
    name, detail = slowest.circuit.name, "\n".join(lines)
    return verifier.measure("race-time", slowest.percent, input=name, detail=detail)


def _describe(outcome: Outcome) -> str:
    assert outcome.race
    last, oracle_s = outcome.race.states[-1], outcome.circuit.oracle.time_s
    ours = f"{outcome.race.time_s:.2f} s"
    if math.isinf(outcome.race.time_s):
        ours = f"not finished, at {last['raced_m']:.0f} m after {last['time_s']:.0f} s"
    return f"{outcome.circuit.name}: {ours}; the oracle took {oracle_s:.2f} s"
