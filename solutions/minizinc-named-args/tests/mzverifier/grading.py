"""Runs families of cases on a compiler, saves those that fail, and makes checks of them."""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from mzverifier import families, judge
from mzverifier.case import Case
from mzverifier.compiler import UNPATCHED, Compiler
from mzverifier.documentation import documentation_problems, documented_case
from mzverifier.judge import Problem, Truth
from solvable.kit import Check
from solvable.kit.upstream import Runner
from solvable.kit.upstream.suites import list_problems

COMMAND_LIMIT_S = 30
ASPECTS = ("output-models", "flatzinc")
_LEAST_USABLE_SHARE = 0.6
_LEAST_REPLAYED_SHARE = 0.4
_DOCUMENTED_COUNT = 2
_TWINS_STRIDE = 6

_T = TypeVar("_T")
Truths = list[tuple[Case, Truth]]


@dataclass
class Grader:
    """`turn` gives the compiler under test. Twins run outside it, and so cost it no time."""

    turn: Callable[[], contextlib.AbstractContextManager[Compiler]]
    failures_dir: Path
    cpus: int
    case_count: int = 0
    unusable: dict[str, str] = field(default_factory=dict)
    problems: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def generated(self, seed: int) -> Iterator[Check]:
        """The quickest first."""
        for family in families.REJECTED:
            yield self.rejected(family.name, family.cases(seed))
        documented = [documented_case(seed, number) for number in range(_DOCUMENTED_COUNT)]
        yield self._judge("documentation", [(case, None) for case in documented], _documented)
        solved: Truths = []
        for family in families.SOLVED:
            truths = self.truths(family.cases(seed), judge.solved_truth)
            solved += truths
            yield self._judge(family.name, truths, judge.solved_problems)
        if sum(truth.can_replay for _, truth in solved) < _LEAST_REPLAYED_SHARE * len(solved):
            raise RuntimeError("the unpatched compiler can read too few of its output models")
        yield from map(self._check, ASPECTS)
        truths = self.truths(families.PRINTED.cases(seed), judge.printed_truth)
        yield self._judge("printed", truths, judge.printed_problems)
        truths = self.truths(families.CHECKERS.cases(seed), judge.checker_truth)
        yield self._judge("checkers", truths, judge.checker_problems)
        yield self._judge("old-models", solved[::_TWINS_STRIDE], judge.twin_problems)

    def rejected(self, name: str, cases: Sequence[Case]) -> Check:
        return self._judge(name, [(case, None) for case in cases], _rejected)

    def own_models(self, name: str, cases: Sequence[Case]) -> Check:
        """A user's, whose twins were seen to be usable when the folder was checked."""

        def problems(compiler: Compiler, case: Case, truth: Truth) -> Iterator[Problem]:
            return (Problem(it.text) for it in judge.solved_problems(compiler, case, truth))

        self.rejected(name, [case for case in cases if case.fault_lines])
        truths = self.truths([case for case in cases if case.twin], judge.solved_truth)
        return self._judge(name, truths, problems)

    def truths(
        self, cases: Sequence[Case], truth_of: Callable[[Compiler, Case], Truth | str]
    ) -> Truths:
        unpatched = Compiler(Runner(command_limit_s=10 * COMMAND_LIMIT_S), UNPATCHED)
        with ThreadPoolExecutor(self.cpus) as pool:
            found = list(
                zip(cases, pool.map(lambda it: truth_of(unpatched, it), cases), strict=True)
            )
        unusable = {case.name: why for case, why in found if isinstance(why, str)}
        if len(cases) - len(unusable) < int(_LEAST_USABLE_SHARE * len(cases)):
            raise RuntimeError(f"the unpatched compiler fails on too many twins: {unusable}")
        self.unusable |= unusable
        return [(case, truth) for case, truth in found if isinstance(truth, Truth)]

    def _judge(
        self,
        name: str,
        truths: Sequence[tuple[Case, _T]],
        problems_of: Callable[[Compiler, Case, _T], Iterable[Problem]],
    ) -> Check:
        with self.turn() as compiler, ThreadPoolExecutor(self.cpus) as pool:
            found = list(pool.map(lambda it: list(problems_of(compiler, *it)), truths))
        self.case_count += len(truths)
        for (case, truth), problems in zip(truths, found, strict=True):
            for problem in problems:
                self.problems[problem.aspect or name].append(f"{case.name}: {problem.text}")
            if problems:
                _save(self.failures_dir / case.name, case, truth, problems)
        return self._check(name)

    def _check(self, name: str) -> Check:
        return Check(name, not self.problems[name], detail=list_problems(self.problems[name]))


def _rejected(compiler: Compiler, case: Case, _: None) -> Iterator[Problem]:
    return judge.rejected_problems(compiler, case)


def _documented(compiler: Compiler, case: Case, _: None) -> Iterator[Problem]:
    return documentation_problems(compiler, case)


def _save(folder: Path, case: Case, truth: object, problems: Sequence[Problem]) -> None:
    lines = [f"options: {' '.join(case.options)}", *(problem.text for problem in problems), ""]
    files = {**case.files, **{f"twin/{name}": text for name, text in case.twin.items()}}
    files["problems.txt"] = "\n".join(lines)
    if isinstance(truth, Truth):
        files |= {"twin/expected.txt": str(truth.answer), "twin/expected.fzn": truth.flatzinc}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
