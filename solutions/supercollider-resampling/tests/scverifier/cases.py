"""A score with what it must sound like, and the comparison of the two."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from scverifier.score import Samples, Score, encode_sound
from scverifier.servers import Failure, Server


@dataclass(frozen=True)
class Case:
    """`truth` is given the unpatched server. `labels` say what each channel carries.

    The server must also print each of `printed` once.
    """

    name: str
    score: Score
    truth: Callable[[Server], Samples]
    labels: Sequence[str]
    printed: Sequence[str] = ()


@dataclass(frozen=True)
class Outcome:
    case: Case
    server: Server
    expected: Samples
    actual: Samples | None
    problem: str | None

    @property
    def name(self) -> str:
        return f"{self.case.name}-{self.server.kind}"

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        score, kind = self.case.score, self.server.kind
        score.write(folder, kind)
        for name, samples in {"expected": self.expected, "actual": self.actual}.items():
            if samples is not None:
                (folder / f"{name}.au").write_bytes(encode_sound(samples, score.rate_hz))
        lines = [
            str(self.problem),
            shlex.join([*self.server.command, *score.arguments(kind)]),
            *(f"channel {number}: {label}" for number, label in enumerate(self.case.labels)),
            *(
                f"block {it.block} + {it.offset}: {str(it.message)[:200]}"
                for it in score.ordered_commands()
            ),
        ]
        (folder / "problem.txt").write_text("\n".join([*lines, ""]), encoding="utf-8")


def difference(case: Case, expected: Samples, actual: Samples) -> str | None:
    """The first sample that differs. Zeros of either sign are alike, and so are all NaNs."""
    differs = (expected != actual) & ~(np.isnan(expected) & np.isnan(actual))
    if not differs.any():
        return None
    frame, channel = np.argwhere(differs)[0]
    block, sample = divmod(frame, case.score.block_size)
    return (
        f"sample {sample} of block {block} is {actual[frame, channel]:.9g}, not "
        f"{expected[frame, channel]:.9g}, in channel {channel} ({case.labels[channel]}); "
        f"B = {case.score.block_size}"
    )


def play(case: Case, server: Server, expected: Samples) -> Outcome:
    try:
        rendering = server.render(case.score)
    except Failure as failure:
        actual, problems = None, [str(failure)]
    else:
        actual = rendering.samples
        problems = [
            *filter(None, [difference(case, expected, actual)]),
            *(
                f"printed {text!r} {rendering.stdout.count(text)} times, not once"
                for text in case.printed
                if rendering.stdout.count(text) != 1
            ),
        ]
    problem = f"{case.name} on {server.kind}: {problems[0]}" if problems else None
    return Outcome(case, server, expected, actual, problem)
