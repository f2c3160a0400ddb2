"""Counts the true and the unsound claims of the reference and of the peer, on the same graphs."""

import itertools
import os
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ptverifier.cases import FactsCase
from ptverifier.control import unexcused
from ptverifier.fact_families import FACT_FAMILIES
from ptverifier.judge import claims, refutation
from ptverifier.submission import ask, install_probe
from solvable.kit.bench import Figure
from solvable.kit.upstream import Runner

_LEAST_GRAPHS = 10_000


def _tally(case: FactsCase, answer: Mapping[str, Any]) -> Counter[str]:
    if "error" in answer:
        return Counter(errors=1)
    true, refutations = 0, []
    for key, stage in case.stages.items():
        for name, fact, state in claims(stage, answer[key]):
            if problem := refutation(stage, name, fact, state):
                refutations.append(problem)
            elif state == "TRUE":
                true += any(drawn.values[name].counts for drawn in stage.evaluations)
    return Counter(true=true, unsound=len(unexcused(case, refutations)))


def fact_figures(reference: str, peer: str, seed: int) -> Iterator[Figure]:
    ours, theirs, graphs = Counter[str](), Counter[str](), 0
    with tempfile.TemporaryDirectory() as folder:
        install_probe(probe := Path(folder))
        # Other seeds than the verifier's.
        for other_seed in itertools.count(1000 * seed + 1):
            if graphs >= _LEAST_GRAPHS:
                break
            cases = [
                case
                for family in FACT_FAMILIES
                for case in family.cases(other_seed)
                if isinstance(case, FactsCase)
            ]
            answers = [
                ask(Runner({**os.environ, "PYTHONPATH": tree}), probe, [c.job for c in cases])
                for tree in (reference, peer)
            ]
            for case, our_answer, their_answer in zip(cases, *answers, strict=True):
                our, their = _tally(case, our_answer), _tally(case, their_answer)
                if their["errors"]:  # True facts count only where both have answered.
                    del our["true"]
                ours, theirs = ours + our, theirs + their
            graphs += len(cases)
            print(f"{graphs} graphs", flush=True)
    yield Figure("generated graphs", graphs, target=_LEAST_GRAPHS, bound="lower")
    yield Figure("unsound facts", ours["unsound"], peer=theirs["unsound"], target=0)
    yield Figure(
        "true facts", ours["true"], peer=theirs["true"], target=theirs["true"], bound="lower"
    )
    yield Figure("graphs that raise an error", ours["errors"], peer=theirs["errors"], target=0)
