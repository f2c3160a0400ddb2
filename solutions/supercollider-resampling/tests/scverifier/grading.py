"""Puts the submission's servers and language to each kind of test."""

import statistics
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np

from scverifier import fuzz
from scverifier.cases import Case, play
from scverifier.costs import ORDINARY, Baseline
from scverifier.language import Sclang, reading_problems, writing_problems
from scverifier.real_time import check_real_time
from scverifier.score import KINDS, Kind
from scverifier.servers import UNPATCHED, Failure, Server
from solvable.kit import Check, Verifier
from solvable.kit.upstream import Project, Runner, TimeAccount
from solvable.kit.upstream.suites import list_problems

COMMAND_LIMIT_S = 60
_TRUSTED = Runner()


@dataclass(frozen=True)
class Grader:
    verifier: Verifier
    project: Project
    build: Path
    native: Path
    account: TimeAccount
    pool: Executor

    def renderings(self, name: str, cases: Sequence[Case]) -> Check:
        """Raises Failure if the unpatched server cannot give a case's truth."""
        runs = [(case, kind) for case in cases for kind in KINDS]
        truths = list(self.pool.map(lambda run: run[0].truth(self._unpatched(run[1])), runs))
        with self.account.turn(COMMAND_LIMIT_S) as runner:
            servers = [self._submitted(kind, runner) for _, kind in runs]
            outcomes = list(self.pool.map(play, (case for case, _ in runs), servers, truths))
        for outcome in outcomes:
            if outcome.problem:
                outcome.save(self.verifier.logs_dir / "failures" / outcome.name)
            if outcome.name == "fuzz-scsynth" and outcome.actual is not None:
                np.save(self.verifier.logs_dir / fuzz.FILE, outcome.actual)
        problems = [it.problem for it in outcomes if it.problem]
        return _check(name, problems, f"{len(cases)} scores on each server")

    def language(self) -> Check:
        rng, unpatched = self._rng("language"), Sclang(self.project.pristine, _TRUSTED)
        with self.account.turn(COMMAND_LIMIT_S) as runner:
            sclang = Sclang(self.project.tree, runner)
            try:
                problems = [
                    *writing_problems(sclang, unpatched, rng),
                    *reading_problems(sclang, rng),
                ]
            except Failure as failure:
                problems = [str(failure)]
        return _check("language", problems)

    def real_time(self) -> Check:
        problems = []
        for kind in KINDS:
            with self.account.turn() as runner:
                try:
                    check_real_time(self._submitted(kind, runner), self._rng(f"real-time {kind}"))
                except Failure as failure:
                    problems.append(f"{kind}: {failure}")
        return _check("real-time", problems)

    def costs(self) -> Iterator[Check]:
        ordinary, converted = dict[str, float](), dict[str, float]()
        for kind in KINDS:
            baseline = Baseline.measure(self.pool, self._unpatched(kind), self._rng("costs"))
            with self.account.turn(4 * COMMAND_LIMIT_S) as runner:
                try:
                    costs = baseline.costs_of(self.pool, self._submitted(kind, runner))
                except Failure as failure:
                    yield Check("workloads", False, detail=f"{kind}: {failure}")
                    return
            ordinary[kind] = costs.pop(ORDINARY).ratio
            converted |= {f"{kind}, {timing}": it.ratio for timing, it in costs.items()}
        for gate, ratios in {"ordinary-cost": ordinary, "converted-cost": converted}.items():
            worst = max(ratios, key=ratios.__getitem__)
            detail = "; ".join(f"{name}: {ratio:.3f}" for name, ratio in ratios.items())
            yield self.verifier.measure(gate, round(ratios[worst], 4), input=worst, detail=detail)
        mean = statistics.geometric_mean(converted.values())
        yield self.verifier.measure("mean-cost", round(mean, 4))

    def _unpatched(self, kind: Kind) -> Server:
        return Server(kind, UNPATCHED, self.native, _TRUSTED)

    def _submitted(self, kind: Kind, runner: Runner) -> Server:
        return Server(kind, self.build, self.native, runner)

    def _rng(self, purpose: str) -> Random:
        return Random(f"{self.verifier.seed} {purpose}")


def _check(name: str, problems: Sequence[str], otherwise: str = "") -> Check:
    return Check(name, not problems, detail=list_problems(problems) or otherwise)
