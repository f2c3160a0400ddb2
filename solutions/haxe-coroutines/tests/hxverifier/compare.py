"""Holds programs against their expected output in every setup, and saves those that differ."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from hxverifier.batch import Output, run_batch
from hxverifier.program import SETUPS, Program, Setup
from solvable.kit.upstream import Runner

ProgramRunner = Callable[[Runner, Sequence[Program], Setup], Iterator[tuple[Program, Output]]]

_MAX_SAVED_CHARACTERS = 200_000


@dataclass(frozen=True)
class Mismatch:
    program: Program
    setup: Setup
    output: Output

    def describe(self) -> str:
        return f"{self.program.name} on {self.setup.name}: {self.output.problem or self._line()}"

    def save(self, folder: Path) -> None:
        folder = folder / self.program.name
        folder.mkdir(parents=True, exist_ok=True)
        for name, source in self.program.modules.items():
            (folder / f"{name}.hx").write_text(source, encoding="utf-8")
        (folder / "expected.txt").write_text(self.program.expected, encoding="utf-8")
        actual = self.output.text[:_MAX_SAVED_CHARACTERS] + self.output.problem
        (folder / f"actual-{self.setup.name}.txt").write_text(actual, encoding="utf-8")

    def _line(self) -> str:
        pairs = zip_longest(self.output.text.split("\n"), self.program.expected.split("\n"))
        for number, (actual, expected) in enumerate(pairs, start=1):
            if actual != expected:
                return f"line {number} is {_quote(actual)}, not {_quote(expected)}"
        return "the output differs"


def find_mismatches(
    runner: Runner,
    programs: Sequence[Program],
    jobs: int,
    tolerated: int,
    run: ProgramRunner = run_batch,
) -> list[Mismatch]:
    """A crash or a hang costs a new run, so a setup stops at one once it is past `tolerated`."""

    def in_setup(setup: Setup) -> list[Mismatch]:
        mismatches = []
        for program, output in run(runner, programs, setup):
            if output.problem or output.text != program.expected:
                mismatches.append(Mismatch(program, setup, output))
            if output.problem and len(mismatches) > tolerated:
                break
        return mismatches

    with ThreadPoolExecutor(jobs) as pool:
        return [mismatch for found in pool.map(in_setup, SETUPS) for mismatch in found]


def first_of_each(mismatches: Sequence[Mismatch]) -> list[Mismatch]:
    firsts: dict[str, Mismatch] = {}
    for mismatch in mismatches:
        firsts.setdefault(mismatch.program.name, mismatch)
    return list(firsts.values())


def _quote(line: str | None) -> str:
    return "absent" if line is None else repr(line[:200])
