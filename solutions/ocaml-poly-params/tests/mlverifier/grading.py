"""Runs families of cases on a compiler, saves those that fail, and makes checks of them."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from mlverifier import corners, forward_uses, programs, relations
from mlverifier.case import Case, Outcome, Way
from mlverifier.compiler import UNPATCHED, Compiler
from solvable.kit import Check
from solvable.kit.upstream import Runner
from solvable.kit.upstream.suites import list_problems

COMMAND_LIMIT_S = 30
_GENERATED = {
    "relations": (relations.relation, 900),
    "printed-types": (relations.printed_type, 100),
    "faults": (programs.faulty_program, 150),
    "programs": (programs.program, 75),
    "forward-uses": (forward_uses.program, 75),
}
_PRINTED = ("interface", "reprinted")
_LEAST_USABLE_SHARE = 0.8
_SAVED_A_CHECK = 20

Truths = dict[Way, Outcome]


def families(seed: int) -> Iterator[tuple[str, list[Case]]]:
    for topic in corners.topics():
        yield topic, list(corners.corners(topic, seed))
    for name, (generate, count) in _GENERATED.items():
        yield name, [generate(seed, number) for number in range(count)]


def truths(case: Case) -> Truths:
    """Leaves out a way in which the unpatched compiler has no answer for the twin.

    If that compiler crashes as it checks types, the truth is the crash, which must not happen.
    """
    if isinstance(case.truth, Outcome):
        return dict.fromkeys(case.ways, case.truth)
    unpatched = Compiler(Runner(command_limit_s=COMMAND_LIMIT_S), UNPATCHED)
    # A printed text must mean what the program means, but its lines are the compiler's affair.
    plain: dict[Way, Way] = {way: "bytecode" if way in _PRINTED else way for way in case.ways}
    found = {way: unpatched.outcome(case.truth, case.options, way) for way in {*plain.values()}}
    outcomes = {way: found[plain[way]] for way in case.ways}
    return {
        way: it
        for way, it in outcomes.items()
        if way == "typing" or not (it.is_crash or (it.is_rejection and way in _PRINTED))
    }


def first_problem(compiler: Compiler, case: Case, expected: Truths) -> str | None:
    for way, truth in expected.items():
        found = compiler.outcome(case.files, case.options, way)
        if found.is_crash or not (truth.is_crash or found == truth):
            wanted = "is accepted or rejected" if truth.is_crash else truth.summary[:200]
            title = f"{case.name} ({' '.join([way, *case.options])}): it {found.summary[:200]}"
            return f"{title}\nexpected: it {wanted}\n{found.log[:600]}".strip()
    return None


@dataclass
class Grader:
    """`turn` gives the compiler under test. Twins run outside it, and so cost it no time."""

    turn: Callable[[], contextlib.AbstractContextManager[Compiler]]
    failures_dir: Path
    cpus: int
    counts: Counter[str] = field(default_factory=Counter)

    def check(self, name: str, cases: Sequence[Case]) -> Check:
        with ThreadPoolExecutor(self.cpus) as pool:
            usable = [it for it in zip(cases, pool.map(truths, cases), strict=True) if it[1]]
            if len(usable) < _LEAST_USABLE_SHARE * len(cases):
                raise RuntimeError(f"the unpatched compiler fails on too many twins of {name}")
            with self.turn() as compiler:
                problems = list(pool.map(lambda it: first_problem(compiler, *it), usable))
        failed = [(case, it) for (case, _), it in zip(usable, problems, strict=True) if it]
        for case, problem in failed[:_SAVED_A_CHECK]:
            _save(self.failures_dir / case.name, case, problem)
        rejected = sum(any(it.is_rejection for it in found.values()) for _, found in usable)
        self.counts.update(
            graded=len(usable), left_out=len(cases) - len(usable), mismatches=len(failed)
        )
        counts = f"{len(usable)} cases, {rejected} rejected, {len(cases) - len(usable)} left out"
        return Check(name, not failed, detail=list_problems([it for _, it in failed]) or counts)


def _save(folder: Path, case: Case, problem: str) -> None:
    twin = {} if isinstance(case.truth, Outcome) else case.truth
    files = {**case.files, **{f"twin/{name}": text for name, text in twin.items()}}
    for name, text in {**files, "problem.txt": f"{problem}\n"}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
