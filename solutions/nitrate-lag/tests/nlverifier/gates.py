"""Holds the forecasts' measures against the gates."""

from collections.abc import Iterator, Sequence

from nitratesite.measures import summarise

from nlverifier.submission import Run
from solvable.kit import Check, Verifier


def judge_simulated(verifier: Verifier, runs: Sequence[Run]) -> Iterator[Check]:
    """Each check names the site that did worst on it."""
    programs = runs[0].case.site.programs
    alone = {run.case.name: summarise([run.measures], programs) for run in runs}
    for name, value in summarise([run.measures for run in runs], programs).items():
        worst = min if verifier.gates[name].bound == "lower" else max
        _, site = worst((values[name], site) for site, values in alone.items())
        yield verifier.measure(name, value, input=site)


def judge_users(verifier: Verifier, runs: Sequence[Run]) -> Iterator[Check]:
    """The other gates are for means over many sites, so only that for one site applies."""
    if runs:
        error, site = max((float(it.measures["trajectory"].mean()), it.case.name) for it in runs)
        gate = verifier.gates["worst-site"]
        yield Check("your-sites", error <= gate.limit, error, gate.limit, gate.unit, site)
