"""The reference's and the peer's wrong answers on the verifier's models, by the instruction."""

from collections.abc import Callable, Iterator

from mzbench.tools import PEER, REFERENCE, UNPATCHED, on_all_cores
from mzverifier import families
from mzverifier.case import Case
from mzverifier.compiler import Answer, Compiler
from mzverifier.judge import Truth, rejected_problems, solved_truth
from solvable.kit.bench import Figure


def measure(seed: int) -> Iterator[Figure]:
    valid = [case for family in families.SOLVED for case in family.cases(seed)]
    found = on_all_cores(lambda case: solved_truth(UNPATCHED, case), valid)
    truths = {c.name: t.answer for c, t in zip(valid, found, strict=True) if isinstance(t, Truth)}
    valid = [case for case in valid if case.name in truths]

    def is_wrong(compiler: Compiler, case: Case) -> bool:
        with compiler.on(case.files) as folder:
            return Answer.of(folder.minizinc("-a", *case.options)) != truths[case.name]

    def is_missed(compiler: Compiler, case: Case) -> bool:
        return any(rejected_problems(compiler, case))

    invalid = [case for family in families.REJECTED for case in family.cases(seed)]
    yield _count("valid models with a wrong answer, or none", is_wrong, valid)
    yield _count("wrong models not rejected on the right line", is_missed, invalid)


def _count(name: str, fails: Callable[[Compiler, Case], bool], cases: list[Case]) -> Figure:
    def count(compiler: Compiler) -> int:
        return sum(on_all_cores(lambda case: fails(compiler, case), cases))

    has_peer = PEER.programs.exists()
    note = f"of {len(cases)}" + ("" if has_peer else "; the image could not get MiniZinc 2.10.0")
    return Figure(
        name, count(REFERENCE), peer=count(PEER) if has_peer else None, target=0, note=note
    )
