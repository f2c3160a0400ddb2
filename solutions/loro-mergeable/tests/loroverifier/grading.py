"""Runs histories on the model and on a submission, saves those that differ, and makes checks."""

import contextlib
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path

from loroverifier import judge
from loroverifier.driver import Driver, Profile
from loroverifier.judge import Mismatch, Truth
from loroverifier.steps import History
from solvable.kit import Check

COMMAND_LIMIT_S = 60
CONTRACTS = (
    *("errors", "one-op", "ids", "long-keys", "depth", "garbage", "copies", "redaction"),
    *("subscribers", "queries", "excluded-origin", "undo-group", "undo-among-peers"),
    *("recreated-parent", "recreated-hidden", "recreated-untouched", "recreated-late-edit"),
    *("recreated-shared", "reserved-values", "diff-for-hidden"),
)
_HISTORIES_A_COMMAND = 20
_SAVED_A_CHECK = 5
_LEAST_USABLE_SHARE = 0.7

Turn = Callable[[Profile], contextlib.AbstractContextManager[Driver]]


@dataclass
class Grader:
    """`turn` gives the submission. The model runs outside it, and so costs it no time."""

    model: Driver
    turn: Turn
    failures_dir: Path
    cpus: int
    counts: Counter[str] = field(default_factory=Counter)

    def contracts(self, seed: int) -> Check:
        problems = []
        with self.turn("release") as submission:
            for name in CONTRACTS:
                finished = submission.run("contract", name, str(seed % 10**9))
                if finished.stdout != f"kept {name} {seed % 10**9}\n":
                    problems.append(f"{name}: {finished.describe()[:600]}")
        return Check("contracts", not problems, detail="\n".join(problems))

    def truths(self, histories: Sequence[History]) -> list[Truth]:
        with ThreadPoolExecutor(self.cpus) as pool:
            batches = batched(histories, _HISTORIES_A_COMMAND)
            truths = [it for found in pool.map(self._truths, batches) for it in found]
        self.counts.update(histories=len(truths), cut=sum(bool(it.fault) for it in truths))
        self.counts.update(steps=sum(len(it.history.steps) for it in truths))
        return truths

    def generated(self, name: str, histories: Sequence[History], profile: Profile) -> Check:
        truths = self.truths(histories)
        usable_steps = sum(len(truth.history.steps) for truth in truths)
        if usable_steps < _LEAST_USABLE_SHARE * sum(len(it.steps) for it in histories):
            faults = [truth.fault for truth in truths if truth.fault][:3]
            raise RuntimeError(f"the model cuts too many histories of {name} short: {faults}")
        return self.judge(name, truths, profile)

    def judge(self, name: str, truths: Sequence[Truth], profile: Profile) -> Check:
        """Stops after the batches in which a history first differs."""
        found: list[Mismatch] = []

        def run(batch: Sequence[Truth]) -> None:
            if not found:
                found.extend(judge.mismatches(submission, batch))

        with self.turn(profile) as submission:
            with ThreadPoolExecutor(self.cpus) as pool:
                list(pool.map(run, batched(truths, _HISTORIES_A_COMMAND)))
            found.sort(key=lambda mismatch: len(mismatch.history.steps))
            found[:1] = [judge.shrink(self.model, submission, first) for first in found[:1]]
        for mismatch in found[:_SAVED_A_CHECK]:
            mismatch.save(self.failures_dir)
        if not found:
            return Check(name, True, detail=f"{len(truths)} histories")
        return Check(name, False, detail=f"{found[0].describe()}\n{found[0].history.text()}")

    def _truths(self, batch: Sequence[History]) -> list[Truth]:
        return judge.truths(self.model, batch)
