"""Holds a submission's transcripts against the model's, and shrinks a history that differs."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from loroverifier.driver import FAULT, Driver, Transcript
from loroverifier.steps import History

_SHRINKING_S = 20
_SHOWN_CHARACTERS = 400


@dataclass(frozen=True)
class Truth:
    """`history` ends before the step, if any, at which unpatched Loro contradicts itself."""

    history: History
    transcript: Transcript
    fault: str | None


@dataclass(frozen=True)
class Mismatch:
    """The last step of `history` shows it."""

    history: History
    expected: str
    found: str

    def describe(self) -> str:
        return (
            f"{self.history.name}, at `{self.history.steps[-1]}`\n"
            f"expected {self.expected[:_SHOWN_CHARACTERS]}\n"
            f"found    {self.found[:_SHOWN_CHARACTERS]}"
        )

    def save(self, folder: Path) -> None:
        """In the format of DATA=, so that it can be run again."""
        folder.mkdir(parents=True, exist_ok=True)
        text = f"{self.history.text()}; expected {self.expected}\n; found    {self.found}\n"
        (folder / f"{self.history.name}.history").write_text(text, encoding="utf-8")


def truths(model: Driver, histories: Sequence[History]) -> list[Truth]:
    found = []
    for history, transcript in zip(histories, model.transcripts(histories), strict=False):
        fault = transcript.pop() if transcript and transcript[-1].startswith(FAULT) else None
        truth = Truth(History(history.name, history.steps[: len(transcript)]), transcript, fault)
        if len(transcript) < len(history.steps):
            # The driver looks ahead, so the steps that are left may show something else alone.
            (alone,) = truths(model, [truth.history])
            truth = replace(alone, fault=alone.fault or fault)
        found.append(truth)
    return found


def mismatches(submission: Driver, expected: Sequence[Truth]) -> list[Mismatch]:
    transcripts = submission.transcripts([truth.history for truth in expected])
    found = (_compare(*pair) for pair in zip(expected, transcripts, strict=False))
    return [mismatch for mismatch in found if mismatch]


def _compare(truth: Truth, transcript: Transcript) -> Mismatch | None:
    name, steps = truth.history.name, truth.history.steps
    padded = [*transcript, *["nothing"] * len(steps)]
    for number, (expected, found) in enumerate(zip(truth.transcript, padded, strict=False)):
        if expected != found:
            return Mismatch(History(name, steps[: number + 1]), expected, found)
    if len(transcript) > len(steps):
        return Mismatch(History(name, (*steps, "end")), "nothing", transcript[len(steps)])
    return None


def shrink(model: Driver, submission: Driver, mismatch: Mismatch) -> Mismatch:
    """Leaves out ever shorter runs of steps, while some mismatch remains."""
    deadline = time.monotonic() + _SHRINKING_S
    length = len(mismatch.history.steps) // 2
    while length and time.monotonic() < deadline:
        name, steps = mismatch.history.name, mismatch.history.steps
        starts = range(0, len(steps), length)
        shorter = [History(name, steps[:start] + steps[start + length :]) for start in starts]
        found = mismatches(
            submission, truths(model, [it for it in shorter if "end" not in it.steps])
        )
        found.sort(key=lambda it: len(it.history.steps))
        # Each has lost its later steps, and must not depend on them.
        alone = (mismatches(submission, truths(model, [it.history])) for it in found)
        if repeated := next(filter(None, alone), None):
            mismatch = repeated[0]
        else:
            length //= 2
    return mismatch
