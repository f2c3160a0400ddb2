"""Hold the runs against the gates."""

import statistics
from collections.abc import Iterator, Sequence

from chverifier.submission import SolverRun
from solvable.kit import Check, Verifier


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
