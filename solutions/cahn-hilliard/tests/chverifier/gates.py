"""Hold the runs against the gates."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import replace

from chverifier.submission import SolverRun
from solvable.kit import Check, Verifier


def with_time_for_own_instances(verifier: Verifier) -> Verifier:
    """The limits suit the hidden mix, and a user's instances may all be harder than its hardest."""
    factor = verifier.parameters["own_instances_time_factor"] if verifier.data_dir else 1
    gates = {
        name: replace(gate, limit=gate.limit * factor) if gate.unit == "s" else gate
        for name, gate in verifier.gates.items()
    }
    return replace(verifier, gates=gates)


def judge(verifier: Verifier, runs: Sequence[SolverRun]) -> Iterator[Check]:
    def worst(gate: str, values: Sequence[tuple[float, SolverRun]]) -> Check:
        value, run = max(values, key=lambda pair: pair[0])
        return verifier.measure(gate, value, input=run.question.instance.name)

    yield from (run.fault for run in runs if run.fault)
    if errors := [(run.question.error(run.answer), run) for run in runs if run.answer]:
        yield worst("error", errors)
    times = [
        worst("cpu-time", [(run.cpu_s, run) for run in runs]),
        worst("wall-time", [(run.wall_s, run) for run in runs]),
    ]
    yield from times
    yield verifier.measure("mean-cpu", statistics.fmean(run.cpu_s for run in runs))
    last = runs[-1]
    if not last.answer and not last.fault and all(check.passed for check in times):
        # The last reading of a meter can be a hair below the one that stopped the run.
        name = last.question.instance.name
        yield Check("answer", False, input=name, detail="the solver was stopped at a time limit")
