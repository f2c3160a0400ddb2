"""Holds what a compiler does with a case against what the unpatched one does with its twin."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mzverifier import flatzinc
from mzverifier.case import CHECKER, DATA, MODEL, Case, Files
from mzverifier.compiler import Answer, Compiler, Folder

_COMPLETE = "=========="
_EMBEDDED_CHECKER = re.compile(r'_mzn_solution_checker = "(@[^"]*)"')
_CHECKED_SOLUTION = "x = 1; y = 2; q = true;\n"
_FAILED_ENDINGS = ("=====UNSATISFIABLE=====", "an error at run time")


@dataclass(frozen=True)
class Truth:
    answer: Answer
    flatzinc: str = ""
    # The unpatched compiler cannot read every output model that it writes.
    can_replay: bool = False


@dataclass(frozen=True)
class Problem:
    """`aspect` names the check that it fails, unless that is the family's own."""

    text: str
    aspect: str | None = None


def solved_truth(unpatched: Compiler, case: Case) -> Truth | str:
    """Or why the twin cannot give one."""
    with unpatched.on(case.twin) as folder:
        answer = folder.solve(*case.options)
        if answer.ending != _COMPLETE and not (case.may_fail and answer.ending in _FAILED_ENDINGS):
            return answer.ending
        can_replay = bool(answer.solutions) and folder.replay() == answer
        return Truth(answer, folder.read("out.fzn"), can_replay)


def solved_problems(compiler: Compiler, case: Case, truth: Truth) -> Iterator[Problem]:
    with compiler.on(case.files) as folder:
        if problem := _difference(folder.solve(*case.options), truth.answer):
            yield Problem(problem)
        elif truth.answer.solutions:
            if truth.can_replay and (problem := _difference(folder.replay(), truth.answer)):
                yield Problem(problem, "output-models")
            if problem := flatzinc.difference(folder.read("out.fzn"), truth.flatzinc):
                yield Problem(problem, "flatzinc")


def twin_problems(compiler: Compiler, case: Case, truth: Truth) -> Iterator[Problem]:
    """A twin is a model that is valid today."""
    with compiler.on(case.twin) as folder:
        problem = _difference(folder.solve(*case.options), truth.answer)
        if problem := problem or flatzinc.difference(folder.read("out.fzn"), truth.flatzinc):
            yield Problem(f"on the twin itself: {problem}")


def printed_truth(unpatched: Compiler, case: Case) -> Truth | str:
    with unpatched.on(case.twin) as folder:
        answer = folder.solve()
    printed = _solve_printed(unpatched, case.twin)
    is_usable = printed == answer and answer.ending == _COMPLETE
    return Truth(answer) if is_usable else f"printed, it gives {printed.ending}"


def printed_problems(compiler: Compiler, case: Case, truth: Truth) -> Iterator[Problem]:
    if problem := _difference(_solve_printed(compiler, case.files), truth.answer):
        yield Problem(problem)


def checker_truth(unpatched: Compiler, case: Case) -> Truth | str:
    plain, compiled = _check(unpatched, case.twin, case.options)
    return Truth(plain) if plain == compiled and plain.ending == _COMPLETE else compiled.ending


def checker_problems(compiler: Compiler, case: Case, truth: Truth) -> Iterator[Problem]:
    answers = _check(compiler, case.files, case.options)
    for how, answer in zip(("as source", "compiled"), answers, strict=True):
        if problem := _difference(answer, truth.answer):
            yield Problem(f"with the checker {how}: {problem}")


def rejected_problems(compiler: Compiler, case: Case) -> Iterator[Problem]:
    with compiler.on(case.files) as folder:
        line, said = folder.first_error(case.fault_file)
    if line not in case.fault_lines:
        lines = " or ".join(map(str, sorted(case.fault_lines)))
        expected = f"a syntax or type error on line {lines} of {case.fault_file}"
        yield Problem(f"expected {expected}, and got: {said[:500]}")


def _solve_printed(compiler: Compiler, files: Files) -> Answer:
    with compiler.on(files) as folder:
        printed = folder.minizinc("--no-typecheck", "-c")
    if printed.status != 0:
        return Answer.of(printed)
    with compiler.on({MODEL: printed.stdout}) as folder:
        return folder.solve()


def _check(compiler: Compiler, files: Files, options: Sequence[str]) -> list[Answer]:
    """With the checker as source, and compiled."""
    with compiler.on(files) as folder:
        folder.run("minizinc", "--solver", "gecode", "--compile-solution-checker", CHECKER)
        checkers = (CHECKER, CHECKER.removesuffix(".mzn"))
        return [_run_checker(compiler, folder, checker, options) for checker in checkers]


def _run_checker(
    compiler: Compiler, folder: Folder, checker: str, options: Sequence[str]
) -> Answer:
    """A build without Gecode inside only puts it into the output model. So it is run from there."""
    finished = folder.minizinc("-c", "--ozn", f"{checker}.ozn", checker, *options)
    if not (embedded := _EMBEDDED_CHECKER.search(folder.read(f"{checker}.ozn"))):
        return Answer(frozenset(), f"no checker in the output model. It {finished.describe()}")
    with compiler.on({MODEL: embedded[1].replace("\\n", ""), DATA: _CHECKED_SOLUTION}) as apart:
        return apart.solve()


def _difference(answer: Answer, expected: Answer) -> str | None:
    if answer == expected:
        return None
    if answer.ending != expected.ending:
        return f"expected {expected.ending}, and got: {answer.ending[:500]}"
    lines, true_lines = ({*"".join(a.solutions).splitlines()} for a in (answer, expected))
    return (
        f"{len(answer.solutions)} solutions for the twin's {len(expected.solutions)}. "
        f"It prints {sorted(lines - true_lines)[:2]}, and not {sorted(true_lines - lines)[:2]}"
    )[:500]
